#include "run/blocks.h"

#include "base/clock.h"
#include "results/run_results.h"
#include "run/cooldown.h"
#include "run/precision.h"
#include "run/profiling.h"
#include "run/record.h"
#include "run/recorded_trial.h"
#include "run/scratch_trial.h"
#include "store/trial_folders.h"

#include <malloc.h>

/* Before any trial has run, the manifests' durations are trusted as if this much had confirmed
 * them. */
#define PRIOR_S 5.0
struct loop {
	struct run *run;
	progress_sink report;
	GHashTable *finished;  /* trial numbers */
	GHashTable *warmed;    /* by cell_key() */
	GHashTable *profiling; /* by cell_key() */
	int64_t began_ns;
	double expected_done_s;
	double expected_left_s;
};

static char *cell_key(const struct planned_trial *trial)
{
	return g_strjoin(" ", trial->bench_case->experiment, trial->system->name,
			 trial->bench_case->name, NULL);
}

static bool warm_up(struct loop *loop, const struct planned_trial *trial, GError **error)
{
	const struct bench_case *bench_case = trial->bench_case;

	if (!bench_case->unrecorded || !g_hash_table_add(loop->warmed, cell_key(trial)))
		return true;
	for (unsigned int i = 0; i < bench_case->unrecorded; i++) {
		g_autoptr(result_t) result = scratch_trial_run(loop->run->run_context, bench_case,
							       trial->system, NULL, error);

		if (!result)
			return false;
		/* The recorded trial will show what is wrong. */
		if (result->status != STATUS_OK && result->status != STATUS_INVALID)
			break;
	}
	return true;
}

static struct profiling *profiling_of(struct loop *loop, const struct planned_trial *trial)
{
	g_autofree char *key = cell_key(trial);

	if (!g_hash_table_contains(loop->profiling, key))
		g_hash_table_insert(loop->profiling, g_strdup(key), g_new0(struct profiling, 1));
	return g_hash_table_lookup(loop->profiling, key);
}

static void report(const struct loop *loop, const struct planned_trial *trial,
		   const struct result *result)
{
	double elapsed_s = (double)(clock_now_ns() - loop->began_ns) / NS_PER_S;
	double pace = (elapsed_s + PRIOR_S) / (loop->expected_done_s + PRIOR_S);

	loop->report(&(struct progress){ trial, loop->run->trials->len,
					 MAX(0, pace * loop->expected_left_s), result });
}

static bool run_one(struct loop *loop, const struct planned_trial *trial, GError **error)
{
	g_autoptr(result_t) result = NULL;

	report(loop, trial, NULL);
	if (!warm_up(loop, trial, error) ||
	    !profiling_run(profiling_of(loop, trial), loop->run, *trial, error) ||
	    !cooldown_wait(loop->run->run_context->cpus, trial->bench_case, error))
		return false;
	result = recorded_trial_run(loop->run, trial, error);
	if (!result)
		return false;
	loop->expected_done_s += schedule_expected_s(trial, &loop->run->settings);
	loop->expected_left_s -= schedule_expected_s(trial, &loop->run->settings);
	report(loop, trial, result);
	/* Judging a large trial must not weigh on the next one's memory figures. */
	malloc_trim(0);
	return true;
}

static bool is_finished(const struct loop *loop, guint index)
{
	return g_hash_table_contains(loop->finished, GUINT_TO_POINTER(index + 1));
}

static bool run_from(struct loop *loop, guint first, GError **error)
{
	const GArray *trials = loop->run->trials;

	for (guint i = first; i < trials->len; i++)
		if (!is_finished(loop, i))
			loop->expected_left_s +=
				schedule_expected_s(&g_array_index(trials, struct planned_trial, i),
						    &loop->run->settings);
	for (guint i = first; i < trials->len; i++)
		if (!is_finished(loop, i) &&
		    !run_one(loop, &g_array_index(trials, struct planned_trial, i), error))
			return false;
	return true;
}

static bool add_blocks(struct loop *loop, GError **error)
{
	struct run *run = loop->run;
	int64_t stop_ns = clock_now_ns() + run->settings.budget_ns;

	while (run->settings.precision && clock_now_ns() < stop_ns) {
		guint first = run->trials->len;

		if (!precision_extend_plan(run, error))
			return false;
		if (run->trials->len == first)
			break;
		if (!record_plan(run, error) || !run_from(loop, first, error))
			return false;
	}
	return true;
}

/* A trial that has lost its result, as in a power cut, is run again. */
static bool find_finished(struct loop *loop, GError **error)
{
	g_autoptr(run_results_t) earlier = run_results_load(loop->run->path, error);

	for (guint i = 0; earlier && i < earlier->results->len; i++) {
		const struct result *result = earlier->results->pdata[i];

		if (!result->unreadable)
			g_hash_table_add(loop->finished, GUINT_TO_POINTER(result->trial));
		else if (!trial_folder_set_aside(result->folder, error))
			return false;
	}
	return earlier;
}

bool blocks_run(struct run *run, progress_sink report_progress, GError **error)
{
	g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) warmed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) profiling =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct loop loop = { .run = run,
			     .report = report_progress,
			     .finished = finished,
			     .warmed = warmed,
			     .profiling = profiling };

	run->run_context->run_dir = run->path;
	if (!find_finished(&loop, error))
		return false;
	malloc_trim(0);
	loop.began_ns = clock_now_ns();
	return run_from(&loop, 0, error) && add_blocks(&loop, error);
}
