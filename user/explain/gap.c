#include "explain/gap.h"

#include <math.h>

static bool has_causes(const struct explanation *explanation)
{
	return !isnan(explanation->cpu_ns) && explanation->profiled->len;
}

bool gap_exists(const struct explanation *reference, const struct explanation *explanation)
{
	return has_causes(reference) && has_causes(explanation);
}

static struct gap_cause *entry_for(GArray *gap, const struct cause_cost *cost)
{
	struct gap_cause fresh = { .role = cost->role,
				   .cause = cost->cause,
				   .named = cost->named,
				   .sampled = cost->samples > 0 };

	for (guint i = 0; i < gap->len; i++) {
		struct gap_cause *entry = &g_array_index(gap, struct gap_cause, i);

		if (entry->role == cost->role && entry->cause == cost->cause)
			return entry;
	}
	g_array_append_val(gap, fresh);
	return &g_array_index(gap, struct gap_cause, gap->len - 1);
}

static void add_cost(GArray *gap, const struct cause_cost *cost, double work, bool is_reference)
{
	struct gap_cause *entry = entry_for(gap, cost);

	*(is_reference ? &entry->reference_ns : &entry->cpu_ns) = cost->cpu_ns / work;
	entry->margin_ns = hypot(entry->margin_ns, cost->margin_ns / work);
}

/* Against a like time that no sample divides, each of the role's causes would pass for a gap. */
static bool stays_whole(enum role role, const struct explanation *side,
			const struct explanation *other)
{
	const struct role_cost *ours = &side->roles[role], *theirs = &other->roles[role];

	return ours->samples && !theirs->samples && role_sampled_ns(theirs) > 0 &&
	       role_sampled_ns(theirs) / other->work > role_sampled_ns(ours) / side->work / 2;
}

static void add_side(GArray *gap, const struct explanation *side, const struct explanation *other,
		     bool is_reference)
{
	for (guint i = 0; i < side->causes->len; i++) {
		const struct cause_cost *cost = &g_array_index(side->causes, struct cause_cost, i);

		if (!cost->samples || !stays_whole(cost->role, side, other))
			add_cost(gap, cost, side->work, is_reference);
	}
	for (enum role role = 0; role_is_cost(role); role++)
		if (stays_whole(role, side, other))
			add_cost(gap,
				 &(struct cause_cost){
					 .role = role,
					 .cause = g_intern_static_string(CAUSE_UNSAMPLED),
					 .cpu_ns = role_sampled_ns(&side->roles[role]),
					 .margin_ns = side->roles[role].margin_ns },
				 side->work, is_reference);
}

/* That a system has no sample of a cause says little, if its role has few. */
static void doubt_absences(GArray *gap, const struct explanation *reference,
			   const struct explanation *explanation)
{
	for (guint i = 0; i < gap->len; i++) {
		struct gap_cause *entry = &g_array_index(gap, struct gap_cause, i);
		const struct explanation *side = entry->reference_ns ? explanation : reference;

		if (entry->sampled && !(entry->reference_ns && entry->cpu_ns))
			entry->margin_ns =
				hypot(entry->margin_ns,
				      role_margin_ns(&side->roles[entry->role], 0) / side->work);
	}
}

static double size_of(const struct gap_cause *cause)
{
	return fabs(cause->cpu_ns - cause->reference_ns);
}

static int largest_first(gconstpointer a, gconstpointer b)
{
	return (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

GArray *gap_causes(const struct explanation *reference, const struct explanation *explanation)
{
	GArray *gap = g_array_new(false, false, sizeof(struct gap_cause));

	add_side(gap, reference, explanation, true);
	add_side(gap, explanation, reference, false);
	doubt_absences(gap, reference, explanation);
	g_array_sort(gap, largest_first);
	return gap;
}

double gap_named_share(const GArray *causes)
{
	double all = 0, named = 0;

	for (guint i = 0; i < causes->len; i++) {
		const struct gap_cause *cause = &g_array_index(causes, struct gap_cause, i);

		all += size_of(cause);
		named += cause->named ? size_of(cause) : 0;
	}
	return named / all;
}
