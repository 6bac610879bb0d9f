/* The order of a run's trials: randomised, balanced blocks. */
#pragma once

#include "model/case.h"
#include "model/run_settings.h"
#include "model/system.h"
#include "store/plan_file.h"

#define SCHEDULE_MOST_TRIALS 999999

struct planned_trial {
	unsigned int number; /* from 1; 0 for an unrecorded trial */
	unsigned int block;
	const struct bench_case *bench_case;
	const struct system *system;
	bool profiled; /* never in a plan: see schedule_profiled_stride() */
	bool unhooked; /* a profiled trial that only samples */
};

/*
 * Appends one trial of every system that the case applies to. The shuffle depends only on the seed,
 * the case and the block, so leaving out or adding other cases does not change it.
 */
void schedule_add_block(GArray *trials, const struct bench_case *bench_case, unsigned int block,
			const GPtrArray *systems, uint32_t seed);
/*
 * An array of struct planned_trial. Experiments follow each other; within one, each block goes
 * through all cases, so that a slow drift of the host touches every case alike.
 */
GArray *schedule_make(const GPtrArray *cases, const GPtrArray *systems, uint32_t seed,
		      GError **error);
/* How many blocks after a profiled trial of that length the next one of its case and system is due.
 */
unsigned int schedule_profiled_stride(int64_t trial_ns);
/* How long the trial is expected to take, with its cool-down and all its forerunners. */
double schedule_expected_s(const struct planned_trial *trial, const struct run_settings *settings);
struct plan_entry schedule_entry(const struct planned_trial *trial);
