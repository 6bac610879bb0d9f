#include "run/profiling.h"

#include "base/clock.h"
#include "run/cooldown.h"
#include "run/recorded_trial.h"
#include "store/run_dir.h"
#include "store/trial_folders.h"
#include "trial/run_context.h"

#include <malloc.h>

/* A case has so few profiled trials that a passing disturbance could spoil them all. */
#define PROFILED_ATTEMPTS 2

struct outcome {
	bool ok;
	int64_t wall_ns;
};

static bool record_profiled(const struct run *run, const struct planned_trial *trial,
			    struct outcome *outcome, GError **error)
{
	g_autofree char *finished = recorded_trial_folder(run, trial);
	g_autofree char *all = g_path_get_dirname(finished);

	if (!run_dir_make_folder(all, error))
		return false;
	for (int attempt = 1;; attempt++) {
		g_autoptr(result_t) result = NULL;
		int64_t began_ns;

		/* One from before a resume is run again too, since it decides what follows it. */
		if ((g_file_test(finished, G_FILE_TEST_EXISTS) &&
		     !trial_folder_set_aside(finished, error)) ||
		    !cooldown_wait(run->run_context->cpus, trial->bench_case, error))
			return false;
		began_ns = clock_now_ns();
		result = recorded_trial_run(run, trial, error);
		malloc_trim(0);
		if (!result)
			return false;
		*outcome =
			(struct outcome){ result->status == STATUS_OK, clock_now_ns() - began_ns };
		if (result->status != STATUS_INVALID || attempt == PROFILED_ATTEMPTS)
			return true;
	}
}

bool profiling_run(struct profiling *profiling, const struct run *run, struct planned_trial trial,
		   GError **error)
{
	struct outcome outcome;
	unsigned int stride;

	if (!run->settings.profiled || trial.block < profiling->due_block)
		return true;
	trial.profiled = true;
	trial.unhooked = profiling->unhooked;
	if (!record_profiled(run, &trial, &outcome, error))
		return false;
	/* A critical path needs the hooks in every trial. */
	if (outcome.ok && !trial.unhooked && !trial.bench_case->shape->list_legs &&
	    profiler_hooks_were_busy(run->run_context->profiler)) {
		trial.unhooked = profiling->unhooked = true;
		if (!record_profiled(run, &trial, &outcome, error))
			return false;
	}
	/* A failure may be chance, but a case that always fails must not take twice as long. */
	stride = schedule_profiled_stride(outcome.wall_ns);
	profiling->due_block = trial.block + (outcome.ok ? stride : MIN(stride, trial.block));
	return true;
}
