#include "explain/breakdown.h"

#include "explain/gofer_share.h"
#include "explain/sums.h"

#include <inttypes.h>
#include <math.h>

static double ns_of(const struct explanation *explanation, enum role role, double samples)
{
	const struct role_cost *cost = &explanation->roles[role];

	return role_sampled_ns(cost) * samples / cost->samples;
}

static void count_samples(struct explanation *explanation, const struct profile_sums *profile)
{
	GHashTableIter iterator;
	void *key;

	g_hash_table_iter_init(&iterator, profile->stacks);
	while (g_hash_table_iter_next(&iterator, &key, NULL)) {
		const struct profiled_stack *stack = key;
		struct role_cost *role = &explanation->roles[stack->role];

		role->samples += stack->samples;
		if (!frame_is_unnamed(stack->frames.names[stack->frames.depth - 1]))
			role->named_samples += stack->samples;
	}
}

static void add_stack(struct explanation *explanation, enum role role, struct frames frames,
		      double cpu_ns)
{
	struct stack_cost stack = { role, frames, cpu_ns };

	if (!(cpu_ns > 0))
		return;
	stack.frames.names = g_memdup2(frames.names, frames.depth * sizeof(char *));
	g_array_append_val(explanation->stacks, stack);
}

static void add_stackless(struct explanation *explanation, enum role role, const char *cause,
			  bool named, double cpu_ns)
{
	const struct role_cost *total = &explanation->roles[role];
	g_autofree char *remark = g_strdup_printf("[%s]", cause);
	const char *frame = g_intern_string(remark);
	struct cause_cost cost = { role, g_intern_string(cause), named, cpu_ns, 0, 0 };

	if (!(cpu_ns > 0))
		return;
	cost.margin_ns = total->margin_ns * cpu_ns / total->cpu_ns;
	g_array_append_val(explanation->causes, cost);
	add_stack(explanation, role, (struct frames){ &frame, 1, 0 }, cpu_ns);
}

static void add_stacks(struct explanation *explanation, const struct profile_sums *profile)
{
	GHashTableIter iterator;
	void *key;

	g_hash_table_iter_init(&iterator, profile->stacks);
	while (g_hash_table_iter_next(&iterator, &key, NULL)) {
		const struct profiled_stack *stack = key;

		add_stack(explanation, stack->role, stack->frames,
			  ns_of(explanation, stack->role, stack->samples));
	}
	for (enum role role = 0; role_is_cost(role); role++) {
		const struct role_cost *cost = &explanation->roles[role];

		add_stackless(explanation, role, "share of journals and other common work", true,
			      cost->divided_ns);
		if (!cost->samples)
			add_stackless(explanation, role, CAUSE_UNSAMPLED, false,
				      role_sampled_ns(cost));
	}
}

static void add_causes(struct explanation *explanation, const GPtrArray *running)
{
	g_autoptr(GHashTable) sums = sums_new();
	g_autoptr(GPtrArray) sorted = NULL;

	for (guint i = 0; i < running->len; i++) {
		const struct sum *sum = running->pdata[i];

		sums_add(sums, (struct sum){ sum->role, { sum->keys[KEY_CAUSE] }, sum->value, 0 });
	}
	sorted = sums_sorted(sums);
	for (guint i = 0; i < sorted->len; i++) {
		const struct sum *sum = sorted->pdata[i];
		struct cause_cost cost = { sum->role,
					   sum->keys[0],
					   !g_str_equal(sum->keys[0], CAUSE_UNNAMED),
					   ns_of(explanation, sum->role, sum->value),
					   role_margin_ns(&explanation->roles[sum->role],
							  sum->value),
					   sum->value };

		if (cost.cpu_ns > 0)
			g_array_append_val(explanation->causes, cost);
	}
}

static void add_functions(struct explanation *explanation)
{
	g_autoptr(GHashTable) sums = sums_new();
	g_autoptr(GPtrArray) sorted = NULL;

	for (guint i = 0; i < explanation->stacks->len; i++) {
		const struct stack_cost *stack =
			&g_array_index(explanation->stacks, struct stack_cost, i);
		const char *leaf = stack->frames.names[stack->frames.depth - 1];

		sums_add(sums, (struct sum){ stack->role, { leaf }, stack->cpu_ns, 0 });
	}
	sorted = sums_sorted(sums);
	for (guint i = 0; i < sorted->len; i++) {
		const struct sum *sum = sorted->pdata[i];
		struct function_cost cost = { sum->role, sum->keys[0], sum->value };

		g_array_append_val(explanation->functions, cost);
	}
}

static bool is_counted(const struct profile_sums *profile)
{
	return g_hash_table_size(profile->calls) && !profile->calls_lost;
}

/* Unless it was counted, a call that a Sentry served may have been made any number of times. */
static void add_syscalls(struct explanation *explanation, const struct profile_sums *profile,
			 const GPtrArray *running)
{
	g_autoptr(GHashTable) sums = sums_new();
	g_autoptr(GPtrArray) counts = sums_sorted(profile->calls);
	g_autoptr(GPtrArray) sorted = NULL;

	for (guint i = 0; i < running->len; i++) {
		const struct sum *sum = running->pdata[i];

		if (sum->keys[KEY_CALL])
			sums_add(
				sums,
				(struct sum){ .keys = { sum->keys[KEY_CALL] },
					      .value = ns_of(explanation, sum->role, sum->value),
					      .other = sum->role == ROLE_PAYLOAD ||
								       profile->sentry_calls_counted
							       ? 0
							       : NAN });
	}
	for (guint i = 0; i < counts->len; i++) {
		const struct sum *count = counts->pdata[i];

		sums_add(sums, (struct sum){ .keys = { count->keys[0] }, .other = count->value });
	}
	sorted = sums_sorted(sums);
	for (guint i = 0; i < sorted->len; i++) {
		const struct sum *sum = sorted->pdata[i];
		struct syscall_cost cost = { sum->keys[0], sum->value,
					     !is_counted(profile) ? NAN
								  : sum->other / profile->trials };

		g_array_append_val(explanation->syscalls, cost);
	}
}

static void add_waits(struct explanation *explanation, const struct profile_sums *profile,
		      bool idle)
{
	g_autoptr(GPtrArray) sorted = sums_sorted(idle ? profile->idle_waits : profile->waits);

	for (guint i = 0; i < sorted->len; i++) {
		const struct sum *sum = sorted->pdata[i];
		struct wait_cost cost = { sum->role,
					  sum->keys[0],
					  sum->keys[1],
					  (sum->value - sum->other) / profile->trials,
					  sum->other / profile->trials,
					  idle };

		if (sum->value)
			g_array_append_val(explanation->waits, cost);
	}
}

static int costliest_cause_first(gconstpointer left, gconstpointer right)
{
	const struct cause_cost *a = left, *b = right;

	return (a->cpu_ns < b->cpu_ns) - (a->cpu_ns > b->cpu_ns);
}

static int costliest_stack_first(gconstpointer left, gconstpointer right)
{
	const struct stack_cost *a = left, *b = right;
	int order = (a->cpu_ns < b->cpu_ns) - (a->cpu_ns > b->cpu_ns)
			    ?: (int)a->role - (int)b->role
			    ?: (int)a->frames.depth - (int)b->frames.depth;

	for (unsigned int i = 0; !order && i < a->frames.depth; i++)
		if (a->frames.names[i] != b->frames.names[i])
			order = strcmp(a->frames.names[i], b->frames.names[i]);
	return order;
}

void breakdown_fill(struct explanation *explanation, const struct profile_sums *profile)
{
	g_autoptr(GHashTable) divided = gofer_share_divide(profile->running);
	g_autoptr(GPtrArray) running = sums_sorted(divided);

	count_samples(explanation, profile);
	add_stacks(explanation, profile);
	add_causes(explanation, running);
	g_array_sort(explanation->stacks, costliest_stack_first);
	g_array_sort(explanation->causes, costliest_cause_first);
	add_functions(explanation);
	add_syscalls(explanation, profile, running);
	add_waits(explanation, profile, false);
	add_waits(explanation, profile, true);
	explanation->calls_counted =
		is_counted(profile) &&
		(profile->sentry_calls_counted || !explanation->roles[ROLE_SENTRY].cpu_ns);
	if (profile->lost_samples)
		explanation_note(explanation, "%" PRIu64 " samples were lost",
				 profile->lost_samples);
	if (profile->calls_lost)
		explanation_note(explanation, "some system calls were missed, so none has a count");
}

struct explanation *breakdown_of_usage(const struct usage_summary *usage_summary,
				       const struct profile_sums *profile)
{
	struct explanation *explanation = explanation_new();

	explanation->cpu_ns = usage_summary->total.value[COUNTER_CPU_NS];
	for (enum role role = 0; role_is_cost(role); role++) {
		const uint64_t *value = usage_summary->role[role].value;

		explanation->roles[role].cpu_ns = value[COUNTER_CPU_NS];
		explanation->roles[role].divided_ns =
			MIN(value[COUNTER_DIVIDED_CPU_NS], value[COUNTER_CPU_NS]);
	}
	breakdown_fill(explanation, profile);
	return explanation;
}
