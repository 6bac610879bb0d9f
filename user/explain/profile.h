/* The profiler's records of one or more trials, added up by role. */
#pragma once

#include "explain/causes.h"
#include "explain/stack_owners.h"

struct profiled_stack {
	enum role role;
	struct frames frames;
	uint64_t samples;
};

/* The keys of `running`. */
enum {
	KEY_CAUSE,
	KEY_CALL,
	KEY_REQUEST
};

/* What is taken from a trial. */
enum profile_use {
	USE_ALL,	  /* its own cost is to be divided, and that includes the profiler's work */
	USE_WORKLOAD,	  /* all but the samples of that work */
	USE_ONLY_SAMPLES, /* likewise, of a trial without hooks */
	USE_ONLY_HOOKED,  /* calls and waits, since such a trial has truer samples */
};

struct profile_sums {
	struct causes *causes;
	/* Of the trial whose records are being added. Those of other spans are left out. */
	const struct stack_owners *owners;
	unsigned int first_span, span_count;
	enum profile_use use;
	GHashTable *thread_samples; /* by tid */
	GArray *thread_waits;

	GHashTable *stacks;  /* a set of struct profiled_stack */
	GHashTable *running; /* sums of samples, by cause, call and request */
	GHashTable *calls;   /* sums of the payload's calls, by name */
	GHashTable *waits;   /* sums of all waiting and its runnable part, by cause and function */
	GHashTable *idle_waits; /* the same, of threads that hardly ran */
	unsigned int trials;	/* those with hooks */
	uint64_t lost_samples;
	bool calls_lost;
	bool sentry_calls_counted; /* @calls has those that a Sentry served */
};

/* Borrows @causes. */
struct profile_sums *profile_new(struct causes *causes);
void profile_free(struct profile_sums *profile);
DEFINE_AUTO(profile_sums, profile_free)

/* Borrows @owners, which must know a record's process by the time that it is added. */
void profile_begin_trial(struct profile_sums *profile, const struct stack_owners *owners,
			 unsigned int first_span, unsigned int span_count, enum profile_use use);
/* A stack_sink. */
void profile_add(const struct stack_record *record, void *profile);
/* The same without asking the owners. */
void profile_add_as(struct profile_sums *profile, const struct stack_record *record,
		    struct stack_facts facts);
void profile_end_trial(struct profile_sums *profile);
