/* Samples the stacks of what the ledger books to sandboxes and to containerd. */
#pragma once

#include "ledger/ledger.h"
#include "model/stack_record.h"

struct profiler_options {
	bool calls; /* count every system call */
	bool waits;
	int64_t origin_ns;
	bool (*only)(uint32_t process, void *context); /* NULL, or which of them to sample */
	stack_sink sink;
	void *context;
};

struct profiler;

/*
 * It costs nothing until it is started, and keeps the functions that it reads from one start to the
 * next. With @only_samples it opens sooner, and can take neither calls nor waits.
 */
struct profiler *profiler_open(struct ledger *ledger, bool only_samples, GError **error);
void profiler_close(struct profiler *profiler);
DEFINE_AUTO(profiler, profiler_close)

/*
 * Starts in span 0, and drains through the default GLib context. This and the others are for the
 * time between ledger_begin() and ledger_end().
 */
bool profiler_start(struct profiler *profiler, const struct profiler_options *options,
		    GError **error);
/* What follows belongs to the next span. */
void profiler_mark(struct profiler *profiler);
/* Sends the last records to the sink. Also for a profiler that did not start. */
void profiler_stop(struct profiler *profiler);
/* After that: whether calls were so frequent that the hooks may have skewed the samples. */
bool profiler_hooks_were_busy(const struct profiler *profiler);
