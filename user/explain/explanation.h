/*
 * What one system's CPU went to in one case. The ordinary trials give each role's total, and the
 * profiled ones only divide it. Figures are for one trial's measured window; texts are interned.
 */
#pragma once

#include "explain/critical_path.h"
#include "model/auto.h"
#include "model/stack_record.h"

#define CAUSE_UNSAMPLED "not sampled"

struct stack_cost {
	enum role role;
	struct frames frames;
	double cpu_ns;
};

struct cause_cost {
	enum role role;
	const char *cause;
	bool named;
	double cpu_ns;
	double margin_ns; /* half of a 95% interval */
	double samples;	  /* of all profiled trials; a fraction where the Gofer's were divided */
};

/* A call that the payload makes. */
struct syscall_cost {
	const char *name;
	double cpu_ns; /* of all roles */
	double count;  /* in a profiled trial; NAN where the host does not see the calls */
};

struct function_cost {
	enum role role;
	const char *name;
	double cpu_ns; /* in the function itself */
};

/* Summed over threads, in a profiled trial. */
struct wait_cost {
	enum role role;
	const char *cause;
	const char *function; /* in which the thread stopped */
	double blocked_ns, runnable_ns;
	bool idle; /* of threads that hardly ran; these come after all the others */
};

struct role_cost {
	double cpu_ns;
	double margin_ns;  /* from the spread of the ordinary trials; 0 with only one */
	double divided_ns; /* the part that is a share of common kernel work, and has no stacks */
	uint64_t samples;
	uint64_t named_samples; /* whose innermost frame has a function's name */
};

/* The part of a role's time that its samples divide. */
double role_sampled_ns(const struct role_cost *role);
/* Half of the 95% interval of the time of a cause that has that many of the role's samples. */
double role_margin_ns(const struct role_cost *role, double samples);

struct explanation {
	const char *experiment, *case_name, *system;   /* NULL for a command */
	const struct cell *cell;		       /* the ordinary trials; NULL too */
	GPtrArray *profiled;			       /* of struct result: the ok ones */
	unsigned int ordinary_trials, unhooked_trials; /* that were ok */

	double cpu_ns;	       /* NAN without an ok ordinary trial */
	const char *work_unit; /* NULL if the case has none, and then both amounts are 1 */
	double work;
	double profiled_work; /* counts and waits go with this one */
	struct role_cost roles[ROLE_COUNT];

	/* Each has the largest first. Stacks, causes and functions each add up to @cpu_ns. */
	GArray *stacks, *causes, *functions, *syscalls, *waits;
	bool calls_counted; /* so one that is not among @syscalls was not made */
	struct critical_path *paths[PATH_KIND_COUNT]; /* NULL but for a lifecycle case */
	GPtrArray *notes;			      /* of texts: what limits these figures */
};

struct explanation *explanation_new(void);
void explanation_free(struct explanation *explanation);
DEFINE_AUTO(explanation, explanation_free)

void explanation_note(struct explanation *explanation, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* NULL if the payload was not seen to make that call. */
const struct syscall_cost *explanation_syscall(const struct explanation *explanation,
					       const char *name);
