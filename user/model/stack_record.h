/*
 * The profiler's raw records. Like the ledger's, they name a process and a span but no role, and
 * no cause. They hold names of functions and no addresses. Pointers last only for the call.
 */
#pragma once

#include "model/ledger_record.h"

enum stack_type {
	STACK_RUNNING,
	STACK_WAITING, /* where a thread stopped; only the kernel's frames, and none if preempted */
	STACK_CALLS,   /* a count of one system call; no frames */
	STACK_LOSSES,  /* names nobody */
};
#define STACK_TYPE_COUNT (STACK_LOSSES + 1)

enum stack_context {
	CONTEXT_THREAD,
	CONTEXT_SERVICE, /* a softirq or a work item that served the process */
	CONTEXT_GUEST,
};

/* On each CPU. It is prime, so as not to fall into step with a timer of the workload. */
#define SAMPLES_PER_S 1999

/* The most frames of either part, which is also the kernel's default limit. */
#define STACK_PART_DEPTH 127

/* Interned names, the root first. The kernel's follow the user's. */
struct frames {
	const char **names;
	unsigned int depth;
	unsigned int user_depth;
};

struct stack_record {
	enum stack_type type;
	enum stack_context context;
	unsigned int span;
	enum owner owner;
	uint32_t process; /* the ledger's number */
	int32_t tid;	  /* in the initial PID namespace */
	const char *thread;
	bool vcpu;
	const char *syscall; /* under way; this and the next are interned, or NULL */
	const char *exit;    /* the reason of the VM exit that KVM was handling */
	struct frames frames;

	uint64_t count;		 /* of samples, calls, or lost samples */
	const int64_t *times_ns; /* of each sample */
	uint64_t blocked_ns, runnable_ns;
	bool traced; /* the calls were counted as they stopped the process for its tracer */
	bool calls_lost;
};

typedef void (*stack_sink)(const struct stack_record *record, void *context);

/* A frame that has no function's name is a remark in brackets, like "[unknown in libc.so.6]". */
static inline bool frame_is_unnamed(const char *name)
{
	return *name == '[';
}
