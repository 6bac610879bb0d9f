#include "plan/schedule.h"

#include "base/clock.h"

/* Starting and stopping a sandbox, which a case's duration leaves out. */
#define OVERHEAD_NS (300 * NS_PER_MS)
#define LONGEST_PROFILED_STRIDE 6

static bool applies(const struct bench_case *bench_case, const struct system *system)
{
	return bench_case->native || !g_str_equal(system->backend, "native");
}

void schedule_add_block(GArray *trials, const struct bench_case *bench_case, unsigned int block,
			const GPtrArray *systems, uint32_t seed)
{
	const guint32 key[] = { seed, g_str_hash(bench_case->experiment),
				g_str_hash(bench_case->name), block };
	g_autoptr(GRand) random = g_rand_new_with_seed_array(key, G_N_ELEMENTS(key));
	guint first = trials->len;

	for (guint i = 0; i < systems->len; i++) {
		struct planned_trial trial = { trials->len + 1,	  block, bench_case,
					       systems->pdata[i], false, false };
		struct planned_trial *other;

		if (!applies(bench_case, trial.system))
			continue;
		g_array_append_val(trials, trial);
		/* Fisher-Yates, inside out. */
		other = &g_array_index(trials, struct planned_trial,
				       g_rand_int_range(random, first, trials->len));
		g_array_index(trials, struct planned_trial, trials->len - 1).system = other->system;
		other->system = trial.system;
	}
}

static const struct bench_case *case_at(const GPtrArray *cases, guint index)
{
	return cases->pdata[index];
}

GArray *schedule_make(const GPtrArray *cases, const GPtrArray *systems, uint32_t seed,
		      GError **error)
{
	GArray *trials;
	uint64_t total = 0;

	for (guint i = 0; i < cases->len; i++)
		total += ((uint64_t)case_at(cases, i)->blocks + case_at(cases, i)->unrecorded) *
			 systems->len;
	if (total > SCHEDULE_MOST_TRIALS) {
		fail(error, ERROR_INPUT,
		     "the plan has %" G_GUINT64_FORMAT " trials and the limit is %d; "
		     "take fewer blocks, cases or runtimes",
		     total, SCHEDULE_MOST_TRIALS);
		return NULL;
	}
	trials = g_array_new(FALSE, FALSE, sizeof(struct planned_trial));
	for (guint first = 0, end = 0; first < cases->len; first = end) {
		unsigned int blocks = 0;

		for (; end < cases->len &&
		       case_at(cases, end)->experiment == case_at(cases, first)->experiment;
		     end++)
			blocks = MAX(blocks, case_at(cases, end)->blocks);
		for (unsigned int block = 1; block <= blocks; block++)
			for (guint i = first; i < end; i++)
				if (block <= case_at(cases, i)->blocks)
					schedule_add_block(trials, case_at(cases, i), block,
							   systems, seed);
	}
	return trials;
}

/* A short trial gives few samples, and a long one enough for several blocks. */
unsigned int schedule_profiled_stride(int64_t trial_ns)
{
	return MIN(1 + 2 * (trial_ns / NS_PER_S), LONGEST_PROFILED_STRIDE);
}

double schedule_expected_s(const struct planned_trial *trial, const struct run_settings *settings)
{
	const struct bench_case *bench_case = trial->bench_case;
	int64_t trial_ns = bench_case->duration_ns + OVERHEAD_NS;
	double repeats = trial->block == 1 ? 1.0 + bench_case->unrecorded : 1;

	repeats += settings->profiled && !((trial->block - 1) % schedule_profiled_stride(trial_ns));
	return repeats * (trial_ns + bench_case->cooldown_ns) / NS_PER_S;
}

struct plan_entry schedule_entry(const struct planned_trial *trial)
{
	return (struct plan_entry){ trial->number, trial->block, trial->bench_case->experiment,
				    trial->bench_case->name, trial->system->name };
}
