#include "live/row_profile.h"

#include "base/clock.h"
#include "explain/breakdown.h"
#include "profiler/profiler.h"

struct row_profile {
	const struct board *board;
	struct causes *causes;
	struct profiler *profiler;
	struct profile_sums *profile; /* NULL unless a row is sampled */
	uint64_t serial;
	bool has_sentry;
};

struct row_profile *row_profile_open(struct ledger *ledger, const struct board *board,
				     GError **error)
{
	g_autoptr(row_profile_t) row_profile = g_new0(struct row_profile, 1);

	row_profile->board = board;
	row_profile->causes = causes_load(error);
	row_profile->profiler = row_profile->causes ? profiler_open(ledger, true, error) : NULL;
	return row_profile->profiler ? g_steal_pointer(&row_profile) : NULL;
}

void row_profile_close(struct row_profile *row_profile)
{
	if (!row_profile)
		return;
	if (row_profile->profiler)
		profiler_stop(row_profile->profiler);
	profiler_close(row_profile->profiler);
	profile_free(row_profile->profile);
	causes_free(row_profile->causes);
	g_free(row_profile);
}

static bool is_in_row(uint32_t process, void *context)
{
	const struct row_profile *row_profile = context;

	return board_naming_in(row_profile->board, row_profile->serial, process);
}

/* Beside a Sentry, every process of the payload is one of its stubs. */
static void add_record(const struct stack_record *record, void *context)
{
	struct row_profile *row_profile = context;
	const struct naming *naming =
		board_naming_in(row_profile->board, row_profile->serial, record->process);
	struct stack_facts facts;

	if (!naming)
		return;
	facts = stack_facts_of(naming, record);
	facts.stub = facts.role == ROLE_PAYLOAD && row_profile->has_sentry;
	facts.program = naming_program(naming, record->process);
	profile_add_as(row_profile->profile, record, facts);
}

/* System calls go uncounted, since that hook would slow every other sandbox on the host. */
bool row_profile_start(struct row_profile *row_profile, const struct sandbox_use *row,
		       GError **error)
{
	row_profile->serial = row->serial;
	row_profile->has_sentry = row->totals.cpu_ns[ROLE_SENTRY];
	row_profile->profile = profile_new(row_profile->causes);
	profile_begin_trial(row_profile->profile, NULL, 0, 1, USE_ALL);
	return profiler_start(row_profile->profiler,
			      &(struct profiler_options){ .origin_ns = clock_now_ns(),
							  .only = is_in_row,
							  .sink = add_record,
							  .context = row_profile },
			      error);
}

void row_profile_stop(struct row_profile *row_profile)
{
	profiler_stop(row_profile->profiler);
}

struct explanation *row_profile_explain(struct row_profile *row_profile, const struct frame *frame)
{
	g_autoptr(profile_sums_t) profile = g_steal_pointer(&row_profile->profile);
	const struct sandbox_use *row = profile ? frame_find(frame, row_profile->serial) : NULL;

	return row ? breakdown_of_usage(&row->usage_summary, profile) : NULL;
}
