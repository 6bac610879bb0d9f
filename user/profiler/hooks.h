/* The profiler's BPF object: a timer on every CPU, and hooks on system calls and switches. */
#pragma once

#include "base/error.h"
#include "bpf/profile_records.h"

#include <stdint.h>

struct hooks_reader {
	void (*sample)(const struct stack_sample *sample, size_t size, void *context);
	void (*calls)(const struct call_count *calls, void *context);
	void *context;
};

struct losses {
	uint64_t samples;
	bool calls;
};

struct bpf_object;
struct hooks;

struct hooks *hooks_open(const struct bpf_object *ledger, bool only_samples,
			 const struct hooks_reader *reader, GError **error);
void hooks_close(struct hooks *hooks);

/* Turns readable when the ring fills. */
int hooks_fd(const struct hooks *hooks);
bool hooks_attach(struct hooks *hooks, bool calls, bool waits, GError **error);
void hooks_set_span(struct hooks *hooks, unsigned int span);
/* Saves the work of walking that process's stacks. */
void hooks_pass_over(struct hooks *hooks, uint64_t process);
void hooks_drain(struct hooks *hooks);
/* Hands over all that is left. */
struct losses hooks_detach(struct hooks *hooks);
