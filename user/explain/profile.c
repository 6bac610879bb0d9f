#include "explain/profile.h"

#include "explain/sums.h"

/* A thread is idle if the busiest has this many times its samples. */
#define IDLE_RATIO 10

struct thread_wait {
	int32_t tid;
	struct sum sum;
};

static guint stack_hash(const void *pointer)
{
	const struct profiled_stack *stack = pointer;
	guint hash = stack->role;

	for (unsigned int i = 0; i < stack->frames.depth; i++)
		hash = hash * 65599 + g_direct_hash(stack->frames.names[i]);
	return hash;
}

static gboolean stack_equal(const void *left, const void *right)
{
	const struct profiled_stack *a = left, *b = right;

	return a->role == b->role && a->frames.depth == b->frames.depth &&
	       !memcmp(a->frames.names, b->frames.names, a->frames.depth * sizeof(char *));
}

static void stack_free(void *stack)
{
	g_free(((struct profiled_stack *)stack)->frames.names);
	g_free(stack);
}

struct profile_sums *profile_new(struct causes *causes)
{
	struct profile_sums profile = {
		.causes = causes,
		.stacks = g_hash_table_new_full(stack_hash, stack_equal, stack_free, NULL),
		.running = sums_new(),
		.calls = sums_new(),
		.waits = sums_new(),
		.idle_waits = sums_new(),
		.thread_samples = g_hash_table_new(NULL, NULL),
		.thread_waits = g_array_new(false, false, sizeof(struct thread_wait)),
	};

	return g_memdup2(&profile, sizeof(profile));
}

void profile_free(struct profile_sums *profile)
{
	if (!profile)
		return;
	g_hash_table_unref(profile->stacks);
	g_hash_table_unref(profile->running);
	g_hash_table_unref(profile->calls);
	g_hash_table_unref(profile->waits);
	g_hash_table_unref(profile->idle_waits);
	g_hash_table_unref(profile->thread_samples);
	g_array_unref(profile->thread_waits);
	g_free(profile);
}

void profile_begin_trial(struct profile_sums *profile, const struct stack_owners *owners,
			 unsigned int first_span, unsigned int span_count, enum profile_use use)
{
	profile->owners = owners;
	profile->use = use;
	profile->first_span = first_span;
	profile->span_count = span_count;
}

static void add_stack(struct profile_sums *profile, const struct stack_facts *facts,
		      uint64_t samples)
{
	const char *unknown = g_intern_static_string("[unknown]");
	struct profiled_stack wanted = { facts->role, facts->frames, 0 };
	struct profiled_stack *stack;

	if (!wanted.frames.depth)
		wanted.frames = (struct frames){ &unknown, 1, 0 };
	stack = g_hash_table_lookup(profile->stacks, &wanted);
	if (!stack) {
		stack = g_memdup2(&wanted, sizeof(wanted));
		stack->frames.names =
			g_memdup2(wanted.frames.names, wanted.frames.depth * sizeof(char *));
		g_hash_table_add(profile->stacks, stack);
	}
	stack->samples += samples;
}

static size_t samples_of(const struct profile_sums *profile, int32_t tid)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(profile->thread_samples, GINT_TO_POINTER(tid)));
}

static void add_running(struct profile_sums *profile, const struct stack_facts *facts,
			const struct stack_record *record)
{
	struct classification class = causes_classify(profile->causes, facts);

	if ((class.profilers && profile->use != USE_ALL) || !record->count)
		return;
	if (record->tid)
		g_hash_table_insert(
			profile->thread_samples, GINT_TO_POINTER(record->tid),
			GSIZE_TO_POINTER(samples_of(profile, record->tid) + record->count));
	if (profile->use == USE_ONLY_HOOKED)
		return;
	add_stack(profile, facts, record->count);
	sums_add(profile->running, (struct sum){ facts->role,
						 { class.cause, class.call, class.request },
						 record->count,
						 0 });
}

static void add_waiting(struct profile_sums *profile, const struct stack_facts *facts,
			const struct stack_record *record)
{
	const struct frames *frames = &facts->frames;
	struct thread_wait wait = { record->tid,
				    { .role = facts->role,
				      .keys = { g_intern_static_string("preempted") },
				      .value = record->blocked_ns + record->runnable_ns,
				      .other = record->runnable_ns } };

	if (frames->depth || facts->syscall)
		wait.sum.keys[0] = causes_classify(profile->causes, facts).cause;
	if (frames->depth)
		wait.sum.keys[1] = frames->names[frames->depth - 1];
	g_array_append_val(profile->thread_waits, wait);
}

void profile_add(const struct stack_record *record, void *profile)
{
	profile_add_as(profile, record,
		       stack_owners_facts(((struct profile_sums *)profile)->owners, record));
}

void profile_add_as(struct profile_sums *profile, const struct stack_record *record,
		    struct stack_facts facts)
{
	if (record->type == STACK_LOSSES) {
		profile->lost_samples += record->count;
		profile->calls_lost |= record->calls_lost;
	} else if (record->span - profile->first_span >= profile->span_count) {
		return;
	} else if (record->type == STACK_RUNNING) {
		add_running(profile, &facts, record);
	} else if (record->type == STACK_WAITING) {
		add_waiting(profile, &facts, record);
	} else if (facts.role == ROLE_PAYLOAD && facts.stub == record->traced) {
		/* A stub's other calls are the platform's; any other traced call is seen twice. */
		profile->sentry_calls_counted |= facts.stub;
		sums_add(profile->calls,
			 (struct sum){ .keys = { record->syscall }, .value = record->count });
	}
}

void profile_end_trial(struct profile_sums *profile)
{
	GHashTableIter iterator;
	size_t most = 0;
	void *samples;

	g_hash_table_iter_init(&iterator, profile->thread_samples);
	while (g_hash_table_iter_next(&iterator, NULL, &samples))
		most = MAX(most, GPOINTER_TO_SIZE(samples));
	for (guint i = 0; i < profile->thread_waits->len; i++) {
		const struct thread_wait *wait =
			&g_array_index(profile->thread_waits, struct thread_wait, i);

		sums_add(samples_of(profile, wait->tid) * IDLE_RATIO < most ? profile->idle_waits
									    : profile->waits,
			 wait->sum);
	}
	g_hash_table_remove_all(profile->thread_samples);
	g_array_set_size(profile->thread_waits, 0);
	profile->trials += profile->use != USE_ONLY_SAMPLES;
}
