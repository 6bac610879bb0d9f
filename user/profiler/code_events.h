/* The kernel's reports of what changes a process's code: forks, execs and executable mappings. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct mapped_code {
	uint64_t start, end, offset;
	uint64_t device, inode, generation;
	const char *path; /* as the process sees it; or "[vdso]" and the like */
};

struct code_event {
	enum {
		CODE_FORK,
		CODE_EXEC,
		CODE_MAP,
		CODE_EXIT,
		CODE_LOST, /* some of the others */
	} type;
	int64_t time_ns;
	pid_t pid;
	pid_t parent;
	struct mapped_code code;
};

typedef void (*code_event_reader)(const struct code_event *event, void *context);

struct code_events;

/*
 * The loop calls @drain at each event, so that a file can be opened while its process still lives.
 * While processes only come and go with known files, it does so on a timer.
 */
struct code_events *code_events_open(code_event_reader reader, GSourceFunc drain, void *context,
				     GError **error);
void code_events_close(struct code_events *events);
void code_events_note_new_file(struct code_events *events);
/* One CPU after another, so not in the order of time. */
void code_events_drain(struct code_events *events);

/* Gives a CODE_MAP for each mapping that a living process has. */
void code_events_of_process(pid_t pid, code_event_reader reader, void *context);
