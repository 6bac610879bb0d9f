#include "profiler/live_profile.h"

#include "base/clock.h"
#include "explain/breakdown.h"
#include "profiler/profiler.h"

struct live_profile {
	struct causes *causes;
	struct stack_owners *owners;
	struct profile_sums *profile;
	struct profiler *profiler;
	bool hooks;
};

struct live_profile *live_profile_open(struct ledger *ledger, const GArray *rules,
				       enum role fallback, bool hooks, GError **error)
{
	g_autoptr(live_profile_t) live = g_new0(struct live_profile, 1);

	live->hooks = hooks;
	live->causes = causes_load(error);
	live->owners = stack_owners_new(rules, fallback);
	live->profile = profile_new(live->causes);
	live->profiler = live->causes ? profiler_open(ledger, !hooks, error) : NULL;
	return live->profiler ? g_steal_pointer(&live) : NULL;
}

void live_profile_close(struct live_profile *live)
{
	if (!live)
		return;
	if (live->profiler)
		profiler_stop(live->profiler);
	profiler_close(live->profiler);
	profile_free(live->profile);
	stack_owners_free(live->owners);
	causes_free(live->causes);
	g_free(live);
}

void live_profile_follow(const struct ledger_record *record, void *live)
{
	stack_owners_follow(record, ((struct live_profile *)live)->owners);
}

bool live_profile_start(struct live_profile *live, GError **error)
{
	profile_begin_trial(live->profile, live->owners, 0, 1, USE_ALL);
	return profiler_start(live->profiler,
			      &(struct profiler_options){ .calls = live->hooks,
							  .waits = live->hooks,
							  .origin_ns = clock_now_ns(),
							  .sink = profile_add,
							  .context = live->profile },
			      error);
}

void live_profile_stop(struct live_profile *live)
{
	profiler_stop(live->profiler);
	profile_end_trial(live->profile);
}

struct explanation *live_profile_explain(const struct live_profile *live,
					 const struct usage_summary *usage_summary)
{
	return breakdown_of_usage(usage_summary, live->profile);
}
