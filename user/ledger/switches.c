#include "ledger/switches.h"

#include "bpf/profile_records.h"
#include "ledger/kernel_names.h"
#include "ledger/lineage.h"
#include "symbols/syscalls.h"

#include <bpf/bpf.h>
#include <glib-unix.h>

#include <switches.skel.h>

/* A minute of a busy boot. */
#define MOST_EVENTS 1000000

/* Of a thread's events. */
struct latest {
	int64_t time_ns;
	bool on_cpu;
};

struct switches {
	int64_t origin_ns;
	struct switches_bpf *bpf;
	struct ring_buffer *ring;
	guint ring_watch;

	/* All that BPF has handed over. Which of it is the trial's is settled at the end. */
	struct switch_log *log;
	GArray *process_ids;   /* of uint64_t: one for each event */
	GArray *latest;	       /* of struct latest: one for each thread */
	GHashTable *thread_of; /* by the task's address */
	GHashTable *stack_of;  /* by the GBytes of a struct switch_place */
	GPtrArray *stacks;     /* those GBytes, from number 1 */
};

/* A thread that is @born may have the address of one that has gone. */
static uint32_t number_thread(struct switches *switches, uint64_t address, bool born)
{
	void *task = GSIZE_TO_POINTER(address);
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(switches->thread_of, task));

	if (number && !born)
		return number;
	number = switches->log->threads->len;
	g_array_set_size(switches->log->threads, number + 1);
	g_array_set_size(switches->latest, number + 1);
	g_hash_table_insert(switches->thread_of, task, GUINT_TO_POINTER(number));
	return number;
}

static void describe_thread(struct switch_thread *thread, const struct switch_record *record)
{
	if (!thread->name || strncmp(thread->name, record->comm, COMM_BYTES) != 0) {
		g_autofree char *name = g_strndup(record->comm, COMM_BYTES);

		thread->name = g_intern_string(name);
	}
	thread->tid = record->tid;
	thread->leader = record->leader;
	thread->vcpu |= record->vcpu;
}

static uint32_t number_stack(struct switches *switches, const struct switch_place *place,
			     size_t size)
{
	g_autoptr(GBytes) stack = g_bytes_new(place, size);
	void *number = g_hash_table_lookup(switches->stack_of, stack);

	if (!number) {
		g_ptr_array_add(switches->stacks, g_bytes_ref(stack));
		number = GUINT_TO_POINTER(switches->stacks->len);
		g_hash_table_insert(switches->stack_of, stack, number);
	}
	return GPOINTER_TO_UINT(number);
}

static void add_event(struct switches *switches, struct switch_event event, uint64_t process_id)
{
	g_array_append_val(switches->log->events, event);
	g_array_append_val(switches->process_ids, process_id);
}

/* Not every kernel reports every switch. The scheduler's own note tells when a missed one was. */
static void add_missed_switch(struct switches *switches, const struct switch_event *event,
			      const struct switch_record *record)
{
	struct latest *latest = &g_array_index(switches->latest, struct latest, event->thread);
	bool needs_cpu = event->kind != SWITCH_IN && !switch_is_caused(event->kind);
	struct switch_event missed = { .time_ns = CLAMP(event->time_ns - (int64_t)record->ran_ns,
							latest->time_ns + 1, event->time_ns - 1),
				       .kind = SWITCH_IN,
				       .thread = event->thread };

	if (needs_cpu && !latest->on_cpu)
		add_event(switches, missed, record->process);
	if (!switch_is_caused(event->kind))
		latest->on_cpu = event->kind == SWITCH_IN || event->kind == SWITCH_EXEC;
	latest->time_ns = event->time_ns;
}

static int on_record(void *context, void *data, size_t size)
{
	struct switches *switches = context;
	const struct switch_record *record = data;
	size_t stack_bytes = size - offsetof(struct switch_record, place);
	struct switch_event event = { .time_ns = (int64_t)record->time_ns - switches->origin_ns,
				      .kind = record->kind };

	if (switches->log->events->len >= MOST_EVENTS) {
		switches->log->lost_events++;
		return 0;
	}
	event.thread = number_thread(switches, record->task, record->kind == SWITCH_FORK);
	event.by = record->by_task ? number_thread(switches, record->by_task, false) : 0;
	event.stack = stack_bytes ? number_stack(switches, &record->place, stack_bytes) : 0;
	describe_thread(&g_array_index(switches->log->threads, struct switch_thread, event.thread),
			record);
	add_missed_switch(switches, &event, record);
	add_event(switches, event, record->process);
	return 0;
}

static gboolean on_ring_filling(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition,
				gpointer ring)
{
	/* Polling also takes the ring off epoll's ready list, once it is empty. */
	ring_buffer__poll(ring, 0);
	return G_SOURCE_CONTINUE;
}

void switches_close(struct switches *switches)
{
	if (!switches)
		return;
	g_clear_handle_id(&switches->ring_watch, g_source_remove);
	ring_buffer__free(switches->ring);
	switches_bpf__destroy(switches->bpf);
	switch_log_free(switches->log);
	g_array_unref(switches->process_ids);
	g_array_unref(switches->latest);
	g_hash_table_unref(switches->thread_of);
	g_hash_table_unref(switches->stack_of);
	g_ptr_array_unref(switches->stacks);
	g_free(switches);
}

struct switches *switches_open(GError **error)
{
	struct switches *switches = g_new0(struct switches, 1);

	switches->log = switch_log_new();
	switches->process_ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	switches->latest = g_array_new(FALSE, TRUE, sizeof(struct latest));
	switches->thread_of = g_hash_table_new(NULL, NULL);
	switches->stack_of = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	switches->stacks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	switches->bpf = switches_bpf__open_and_load();
	if (switches->bpf)
		switches->ring = ring_buffer__new(bpf_map__fd(switches->bpf->maps.switches),
						  on_record, switches, NULL);
	if (!switches->ring || switches_bpf__attach(switches->bpf)) {
		fail_errno(error, "hooking switches and wake-ups");
		switches_close(switches);
		return NULL;
	}
	switches->ring_watch = g_unix_fd_add(ring_buffer__epoll_fd(switches->ring), G_IO_IN,
					     on_ring_filling, switches->ring);
	return switches;
}

/* BPF goes by the pids of the initial namespace. */
static __u32 tgid_of(const struct ledger *ledger, pid_t pid)
{
	return ledger_process_by_pid(ledger, pid)->id & ((1 << PID_BITS) - 1);
}

static bool watch(struct switches *switches, __u32 tgid)
{
	bool yes = true;

	return !bpf_map_update_elem(bpf_map__fd(switches->bpf->maps.watched_tgids), &tgid, &yes,
				    BPF_ANY);
}

bool switches_start(struct switches *switches, const struct ledger *ledger, pid_t daemon_pid,
		    int64_t origin_ns, GError **error)
{
	switches->origin_ns = origin_ns;
	switches->bpf->bss->own_tgid = tgid_of(ledger, getpid());
	return (watch(switches, switches->bpf->bss->own_tgid) &&
		(!daemon_pid || watch(switches, tgid_of(ledger, daemon_pid)))) ||
	       fail_errno(error, "choosing the processes whose switches are recorded");
}

/* From the root to the scheduler. What follows that is the hook itself. */
static struct switch_stack *name_stack(GBytes *bytes)
{
	gsize size;
	const struct switch_place *place = g_bytes_get_data(bytes, &size);
	size_t depth = (size - offsetof(struct switch_place, stack)) / sizeof(*place->stack);
	struct switch_stack *stack = switch_stack_new(
		place->syscall == NO_NUMBER ? NULL : syscall_name(place->syscall), depth);

	for (const char **name = stack->frames; depth--; name++) {
		*name = kernel_function(place->stack[depth] - 1, place->syscall);
		if (g_str_equal(*name, "__schedule"))
			break;
	}
	return stack;
}

/* What is kept of the log, and the numbers that its threads and stacks have there. */
struct kept {
	struct switch_log *log;
	uint32_t *threads, *stacks;
};

static void keep(const struct switches *switches, struct kept *kept, struct switch_event event)
{
	if (!kept->threads[event.thread]) {
		kept->threads[event.thread] = kept->log->threads->len;
		g_array_append_val(
			kept->log->threads,
			g_array_index(switches->log->threads, struct switch_thread, event.thread));
	}
	if (event.stack && !kept->stacks[event.stack]) {
		kept->stacks[event.stack] = kept->log->stacks->len;
		g_ptr_array_add(kept->log->stacks,
				name_stack(switches->stacks->pdata[event.stack - 1]));
	}
	event.thread = kept->threads[event.thread];
	event.stack = kept->stacks[event.stack];
	g_array_append_val(kept->log->events, event);
}

struct switch_log *switches_finish(struct switches *switches, struct ledger *ledger)
{
	const struct switch_log *all = switches->log;
	g_autofree uint32_t *threads = NULL, *stacks = NULL;
	struct kept kept = { switch_log_new(), NULL, NULL };

	switches_bpf__detach(switches->bpf);
	ring_buffer__consume(switches->ring);
	ledger_drain(ledger);
	kept.threads = threads = g_new0(uint32_t, all->threads->len);
	kept.stacks = stacks = g_new0(uint32_t, switches->stacks->len + 1);
	kept.log->lost_events = all->lost_events + switches->bpf->bss->lost;
	for (guint i = 0; i < all->events->len; i++) {
		struct switch_event event = g_array_index(all->events, struct switch_event, i);
		const struct traced_process *process = ledger_process(
			ledger, g_array_index(switches->process_ids, uint64_t, i), 0);

		/* A containerd that is not our own also has strangers among its descendants. */
		event.process = process->number;
		if (process->owner != OWNER_OTHER)
			keep(switches, &kept, event);
	}
	for (guint i = 0; i < kept.log->events->len; i++) {
		uint32_t *by = &g_array_index(kept.log->events, struct switch_event, i).by;

		*by = threads[*by];
	}
	return kept.log;
}
