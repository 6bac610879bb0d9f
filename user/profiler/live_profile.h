/* The profiler with its records added up as they come, for what is no trial and has no files. */
#pragma once

#include "explain/explanation.h"
#include "ledger/ledger.h"

struct live_profile;

/* @rules and @fallback are those of accounts_new(). @hooks adds system calls and waits. */
struct live_profile *live_profile_open(struct ledger *ledger, const GArray *rules,
				       enum role fallback, bool hooks, GError **error);
void live_profile_close(struct live_profile *live);
DEFINE_AUTO(live_profile, live_profile_close)

/* A ledger_sink, which needs the records of every process. */
void live_profile_follow(const struct ledger_record *record, void *live);
/* Both go between ledger_begin() and ledger_end(). */
bool live_profile_start(struct live_profile *live, GError **error);
void live_profile_stop(struct live_profile *live);
/* Divides what the ledger counted in the same time, which includes the profiler's own cost. */
struct explanation *live_profile_explain(const struct live_profile *live,
					 const struct usage_summary *usage_summary);
