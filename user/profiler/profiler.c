#include "profiler/profiler.h"

#include "base/clock.h"
#include "profiler/hooks.h"
#include "profiler/stack_table.h"

#include <glib-unix.h>

#define DRAIN_INTERVAL_MS 200
/* Some 30 ns of a hook's cost look like the call's own. At this rate, they are 1% of the time. */
#define BUSY_CALLS_PER_SAMPLE 150
#define EXEC_COUNT_MASK (UINT64_C(0x3ff) << PID_BITS)

/* What was read from the kernel's buffers, and waits for its turn. */
struct item {
	int64_t time_ns;
	enum {
		ITEM_CALLS,
		ITEM_SAMPLE,
		ITEM_CODE
	} type;
	void *record;
};

struct profiler {
	struct ledger *ledger;
	struct hooks *hooks;
	struct symbol_files *files;
	GArray *items;
	GArray *marks_ns;	 /* the start of each span */
	uint64_t samples, calls; /* since the last start */

	/* From profiler_start() to profiler_stop(). */
	struct profiler_options options;
	struct code_events *code_events;
	struct binaries *binaries;
	struct code_maps *maps;
	struct stack_table *table;
	guint sources[2];
};

static void queue(struct profiler *profiler, struct item item)
{
	g_array_append_val(profiler->items, item);
}

static void on_sample(const struct stack_sample *sample, size_t size, void *profiler)
{
	queue(profiler, (struct item){ sample->time_ns, ITEM_SAMPLE, g_memdup2(sample, size) });
}

static void on_calls(const struct call_count *calls, void *profiler)
{
	queue(profiler, (struct item){ 0, ITEM_CALLS, g_memdup2(calls, sizeof(*calls)) });
}

static void on_code_event(const struct code_event *event, void *profiler)
{
	const char *path = event->code.path ?: "";
	struct code_event *copy = g_malloc(sizeof(*copy) + strlen(path) + 1);

	*copy = *event;
	copy->code.path = memcpy(copy + 1, path, strlen(path) + 1);
	queue(profiler, (struct item){ event->time_ns, ITEM_CODE, copy });
}

static void item_clear(void *item)
{
	g_free(((struct item *)item)->record);
}

struct profiler *profiler_open(struct ledger *ledger, bool only_samples, GError **error)
{
	g_autoptr(profiler_t) profiler = g_new0(struct profiler, 1);

	profiler->ledger = ledger;
	profiler->files = symbol_files_new();
	profiler->items = g_array_new(false, false, sizeof(struct item));
	g_array_set_clear_func(profiler->items, item_clear);
	profiler->marks_ns = g_array_new(false, false, sizeof(int64_t));
	profiler->hooks =
		hooks_open(ledger_object(ledger), only_samples,
			   &(struct hooks_reader){ on_sample, on_calls, profiler }, error);
	return profiler->hooks ? g_steal_pointer(&profiler) : NULL;
}

void profiler_close(struct profiler *profiler)
{
	if (!profiler)
		return;
	hooks_close(profiler->hooks);
	symbol_files_free(profiler->files);
	g_array_unref(profiler->items);
	g_array_unref(profiler->marks_ns);
	g_free(profiler);
}

static bool is_wanted(const struct profiler *profiler, const struct traced_process *process)
{
	if (profiler->options.only)
		return profiler->options.only(process->number, profiler->options.context);
	return process->owner == OWNER_SANDBOX || process->owner == OWNER_DAEMON;
}

/* NULL for a stranger. The ledger hears of an exec only when it is over. */
static const struct traced_process *owner_of(struct profiler *profiler, uint64_t id, uint32_t netns)
{
	const struct traced_process *process = ledger_process(profiler->ledger, id, netns);

	if (!process->id && !netns && id & EXEC_COUNT_MASK)
		process = ledger_process(profiler->ledger, id - (1 << PID_BITS), 0);
	if (is_wanted(profiler, process))
		return process;
	/* A kernel thread may yet be adopted, and a child of ours claimed. */
	if (process->id == id && !process->kernel_thread &&
	    (process->owner != OWNER_OVTRACE || process->pid == getpid()))
		hooks_pass_over(profiler->hooks, id);
	return NULL;
}

static int64_t start_of(const struct profiler *profiler, unsigned int span)
{
	return span < profiler->marks_ns->len ? g_array_index(profiler->marks_ns, int64_t, span)
					      : INT64_MAX;
}

static unsigned int span_at(const struct profiler *profiler, int64_t time_ns)
{
	unsigned int span = profiler->marks_ns->len - 1;

	while (span && start_of(profiler, span) > time_ns)
		span--;
	return span;
}

static int64_t overlap_ns(const struct profiler *profiler, unsigned int span, int64_t from_ns,
			  int64_t to_ns)
{
	return MAX(0, MIN(to_ns, start_of(profiler, span + 1)) -
			      MAX(from_ns, start_of(profiler, span)));
}

static void add_wait(struct profiler *profiler, const struct stack_sample *wait,
		     const struct traced_process *process)
{
	int64_t end_ns = wait->time_ns, woken_ns = end_ns - wait->runnable_ns,
		start_ns = woken_ns - wait->blocked_ns;
	double weight = MAX(1, (double)SHORTEST_WAIT_NS / (end_ns - start_ns));

	/* A thread that sleeps through a whole span has no part in it. */
	for (unsigned int span = span_at(profiler, start_ns); start_of(profiler, span) < end_ns;
	     span++)
		if (start_ns > start_of(profiler, span) || woken_ns < start_of(profiler, span + 1))
			stack_table_add_wait(profiler->table, &wait->key, process, span,
					     weight *
						     overlap_ns(profiler, span, start_ns, woken_ns),
					     weight * overlap_ns(profiler, span, woken_ns, end_ns));
}

static void add_sample(struct profiler *profiler, const struct stack_sample *sample)
{
	const struct sample_key *key = &sample->key;
	const struct traced_process *process = owner_of(profiler, key->process, key->netns);

	profiler->samples += process && key->kind != SAMPLE_WAIT;
	if (process && key->kind != SAMPLE_WAIT)
		stack_table_add_sample(profiler->table, key, process,
				       span_at(profiler, sample->time_ns),
				       sample->time_ns - profiler->options.origin_ns);
	else if (process && process->owner == OWNER_SANDBOX)
		add_wait(profiler, sample, process);
}

static void add_calls(struct profiler *profiler, const struct call_count *calls)
{
	const struct traced_process *process = owner_of(profiler, calls->process, 0);

	if (!process || process->owner != OWNER_SANDBOX)
		return;
	profiler->calls += calls->count;
	stack_table_add_calls(profiler->table, calls, process);
}

static void add_code_event(struct profiler *profiler, const struct code_event *event)
{
	unsigned int known = binaries_count(profiler->binaries);

	if (event->type == CODE_LOST ||
	    is_wanted(profiler, ledger_process_by_pid(profiler->ledger, event->pid)))
		code_maps_follow(profiler->maps, event);
	if (binaries_count(profiler->binaries) > known)
		code_events_note_new_file(profiler->code_events);
}

static int by_time(gconstpointer left, gconstpointer right)
{
	const struct item *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* What came after @horizon_ns waits, since another buffer may yet get something earlier. */
static void drain_until(struct profiler *profiler, int64_t horizon_ns)
{
	GArray *items = profiler->items;
	guint done;

	hooks_drain(profiler->hooks);
	code_events_drain(profiler->code_events);
	ledger_drain(profiler->ledger);
	g_array_sort(items, by_time);
	for (done = 0; done < items->len; done++) {
		const struct item *item = &g_array_index(items, struct item, done);

		if (item->time_ns > horizon_ns)
			break;
		if (item->type == ITEM_CALLS)
			add_calls(profiler, item->record);
		else if (item->type == ITEM_SAMPLE)
			add_sample(profiler, item->record);
		else
			add_code_event(profiler, item->record);
	}
	g_array_remove_range(items, 0, done);
}

static bool holds_code_event(const GArray *items)
{
	for (guint i = 0; i < items->len; i++)
		if (g_array_index(items, struct item, i).type == ITEM_CODE)
			return true;
	return false;
}

/* A mapping that came too late for one round wakes nobody, and cannot wait for the timer. */
static gboolean drain(gpointer context)
{
	struct profiler *profiler = context;

	drain_until(profiler, clock_now_ns());
	if (holds_code_event(profiler->items))
		drain_until(profiler, clock_now_ns());
	return G_SOURCE_CONTINUE;
}

static gboolean on_readable(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition,
			    gpointer profiler)
{
	return drain(profiler);
}

bool profiler_start(struct profiler *profiler, const struct profiler_options *options,
		    GError **error)
{
	profiler->code_events = code_events_open(on_code_event, drain, profiler, error);
	if (!profiler->code_events)
		return false;
	profiler->options = *options;
	profiler->samples = profiler->calls = 0;
	profiler->binaries = binaries_new(profiler->files);
	profiler->maps = code_maps_new(profiler->binaries);
	profiler->table = stack_table_new(profiler->maps, options->sink, options->context);
	profiler->sources[0] = g_timeout_add(DRAIN_INTERVAL_MS, drain, profiler);
	profiler->sources[1] =
		g_unix_fd_add(hooks_fd(profiler->hooks), G_IO_IN, on_readable, profiler);
	g_array_append_val(profiler->marks_ns, options->origin_ns);
	return hooks_attach(profiler->hooks, options->calls, options->waits, error);
}

void profiler_mark(struct profiler *profiler)
{
	int64_t now_ns = clock_now_ns();

	hooks_set_span(profiler->hooks, profiler->marks_ns->len);
	g_array_append_val(profiler->marks_ns, now_ns);
}

void profiler_stop(struct profiler *profiler)
{
	struct losses losses;

	if (!profiler->code_events)
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(profiler->sources); i++)
		g_source_remove(profiler->sources[i]);
	losses = hooks_detach(profiler->hooks);
	drain_until(profiler, INT64_MAX);
	stack_table_flush(profiler->table);
	profiler->options.sink(&(struct stack_record){ .type = STACK_LOSSES,
						       .count = losses.samples,
						       .calls_lost = losses.calls },
			       profiler->options.context);
	g_clear_pointer(&profiler->table, stack_table_free);
	g_clear_pointer(&profiler->maps, code_maps_free);
	g_clear_pointer(&profiler->binaries, binaries_free);
	g_clear_pointer(&profiler->code_events, code_events_close);
	g_array_set_size(profiler->marks_ns, 0);
}

bool profiler_hooks_were_busy(const struct profiler *profiler)
{
	return profiler->calls > BUSY_CALLS_PER_SAMPLE * profiler->samples;
}
