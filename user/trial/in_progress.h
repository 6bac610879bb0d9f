/* A trial in progress, as its shape sees it. trial.c does what comes before and after. */
#pragma once

#include "base/loop.h"
#include "host/sampler.h"
#include "model/case.h"
#include "store/trial_file.h"
#include "trial/run_context.h"

#include <stdio.h>

struct trial {
	struct run_context *run_context;
	const struct bench_case *bench_case;
	const struct system *system;
	const struct image *image;
	const struct preparation *preparation;
	struct backend *backend;
	bool profiled;
	bool unhooked;
	char *id;	  /* unique on the host, and the start of every sandbox's id */
	const char *path; /* the folder of its raw files */
	char *data_dir;	  /* private, on the filesystem under test, and gone afterwards */
	struct cpu_layout cpus;
	struct cgroup *cgroup;
	const struct cgroup *companion_cgroup; /* of the client or neighbour, while there is one */
	GPtrArray *instances;		       /* of struct instance */
	struct trial_record *record;
	void *state; /* the shape's own */

	const char *stage; /* named in the outcome if something goes wrong now */
	int64_t began_ns;
	int64_t origin_ns; /* when the collectors started; files count time from here */
	int64_t deadline_ns;
	GError *fault;	    /* the first that a callback met; it ends trial_wait() */
	GError *host_fault; /* the same for one that ends the run */

	bool collecting;
	struct sampler *sampler;
	struct heartbeat *heartbeat;
	struct limit_watch *limit_watch;
	void (*look_at_limits)(struct limit_watch *watch); /* at every mark */
	struct pause_watch *pause_watch;
	FILE *ledger_file;
	FILE *sample_file;
	FILE *stack_file;
	struct stack_writer *stack_writer; /* while the profiler runs */
	struct switches *switches;	   /* beside it, for a critical path */
};

/* As the trial's files count it. */
int64_t trial_now_ns(const struct trial *trial);

/*
 * Ends the current span and begins one called @name, in @window or, if that has passed, in the
 * current one. GEAR_EXACT is for spans in which a sandbox starts or stops.
 */
void trial_mark(struct trial *trial, const char *name, enum window window, enum gear gear);
/* The same for a workload's mark, whose name decides the window. */
void trial_follow_mark(struct trial *trial, const char *name);
const struct span *trial_span(const struct trial *trial);
/* Whether a measured window has begun and ended. */
bool trial_was_measured(const struct trial *trial);

/* loop_wait() until the trial's deadline; it also ends on a fault. */
bool trial_wait(struct trial *trial, loop_condition done, void *context, GError **error);
bool trial_sleep(struct trial *trial, int64_t duration_ns, GError **error);
/* Sets the outcome unless one is set. A shape may also just fail, and its error's code decides. */
void trial_conclude(struct trial *trial, enum status status, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
/* Both take over @error. */
void trial_fault(struct trial *trial, GError *error);
void trial_host_fault(struct trial *trial, GError *error);

/* A raw file in the trial's folder. If it cannot be written, that is a fault of the host. */
FILE *trial_open_file(struct trial *trial, const char *name);
void trial_close_file(struct trial *trial, FILE **file);
