#include "profiler/stack_table.h"

#include "ledger/exit_reasons.h"
#include "ledger/kernel_names.h"
#include "symbols/syscalls.h"

#define MOST_BYTES (8 << 20)
/* Counts of calls share the table, under a kind that no sample has. */
#define KIND_CALLS UINT8_MAX

struct entry {
	struct stack_record record;
	const struct sample_key *key;
	struct place *places; /* of the user's addresses */
	GArray *times_ns;
};

struct stack_table {
	struct code_maps *maps;
	stack_sink sink;
	void *context;
	GHashTable *entries;
	size_t bytes;
};

static size_t size_of(const struct sample_key *key)
{
	return offsetof(struct sample_key, addresses[key->kernel_depth + key->user_depth]);
}

static guint entry_hash(const void *pointer)
{
	const struct entry *entry = pointer;
	const struct sample_key *key = entry->key;
	uint64_t hash = entry->record.process + ((uint64_t)key->tid << 32) + key->syscall * 65599;

	for (int i = 0; i < key->kernel_depth + key->user_depth; i++)
		hash = (hash ^ key->addresses[i]) * UINT64_C(0x100000001b3);
	return (hash ^ hash >> 32) + entry->record.span;
}

/* An address may come to hold other code, as when one library is loaded in place of another. */
static gboolean entry_equal(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->record.span == b->record.span && a->record.process == b->record.process &&
	       a->record.owner == b->record.owner && size_of(a->key) == size_of(b->key) &&
	       !memcmp(a->key, b->key, size_of(a->key)) &&
	       (!a->key->user_depth ||
		!memcmp(a->places, b->places, a->key->user_depth * sizeof(struct place)));
}

static void entry_free(void *pointer)
{
	struct entry *entry = pointer;

	g_free((void *)entry->key);
	g_free(entry->places);
	g_clear_pointer(&entry->times_ns, g_array_unref);
	g_free(entry);
}

struct stack_table *stack_table_new(struct code_maps *maps, stack_sink sink, void *context)
{
	struct stack_table table = {
		maps, sink, context,
		g_hash_table_new_full(entry_hash, entry_equal, entry_free, NULL), 0
	};

	return g_memdup2(&table, sizeof(table));
}

void stack_table_free(struct stack_table *table)
{
	if (!table)
		return;
	g_hash_table_unref(table->entries);
	g_free(table);
}

/* Addresses are located now and named later, when more of their files have been reached. */
static struct entry *entry_for(struct stack_table *table, const struct sample_key *key,
			       const struct traced_process *process, unsigned int span)
{
	struct place places[SAMPLE_PART_DEPTH];
	struct entry wanted = {
		.record = { .span = span, .owner = process->owner, .process = process->number },
		.key = key,
		.places = places,
	};
	struct entry *entry;

	if (table->bytes > MOST_BYTES)
		stack_table_flush(table);
	if (key->user_depth)
		code_maps_locate(table->maps, process->pid, key->addresses + key->kernel_depth,
				 key->user_depth, places);
	entry = g_hash_table_lookup(table->entries, &wanted);
	if (entry)
		return entry;
	entry = g_memdup2(&wanted, sizeof(wanted));
	entry->key = g_memdup2(key, size_of(key));
	entry->places = g_memdup2(places, key->user_depth * sizeof(struct place));
	table->bytes += sizeof(*entry) + size_of(key) + key->user_depth * sizeof(struct place);
	g_hash_table_add(table->entries, entry);
	return entry;
}

void stack_table_add_sample(struct stack_table *table, const struct sample_key *key,
			    const struct traced_process *process, unsigned int span,
			    int64_t time_ns)
{
	struct entry *entry = entry_for(table, key, process, span);

	if (!entry->times_ns)
		entry->times_ns = g_array_new(false, false, sizeof(time_ns));
	g_array_append_val(entry->times_ns, time_ns);
	entry->record.count++;
	table->bytes += sizeof(time_ns);
}

void stack_table_add_wait(struct stack_table *table, const struct sample_key *key,
			  const struct traced_process *process, unsigned int span,
			  uint64_t blocked_ns, uint64_t runnable_ns)
{
	struct stack_record *record = &entry_for(table, key, process, span)->record;

	record->type = STACK_WAITING;
	record->blocked_ns += blocked_ns;
	record->runnable_ns += runnable_ns;
}

void stack_table_add_calls(struct stack_table *table, const struct call_count *calls,
			   const struct traced_process *process)
{
	struct sample_key key;
	struct stack_record *record;

	memset(&key, 0, offsetof(struct sample_key, addresses));
	key.kind = KIND_CALLS;
	key.syscall = calls->syscall;
	key.exit = NO_NUMBER;
	record = &entry_for(table, &key, process, calls->span)->record;
	record->type = STACK_CALLS;
	record->traced = calls->syscall & CALL_TRACED;
	record->count += calls->count;
}

/* Without frame pointers the walk strays into data, so it counts only while it stays in code. */
static void name_user_frames(const struct entry *entry, struct frames *frames)
{
	unsigned int depth = 0;

	while (depth < entry->key->user_depth && entry->places[depth].binary)
		depth++;
	/* In the middle of an exec, the registers still point into the old program. */
	if (!depth && entry->key->user_depth && !entry->key->kernel_depth)
		frames->names[frames->depth++] = g_intern_static_string("[unknown]");
	while (depth--) {
		/* A return address may be the first of the next function. */
		uint64_t offset =
			entry->places[depth].offset - (depth || entry->key->syscall != NO_NUMBER);

		frames->names[frames->depth++] = binary_frame(entry->places[depth].binary, offset);
	}
	frames->user_depth = frames->depth;
}

static void name_kernel_frames(const struct sample_key *key, struct frames *frames)
{
	for (unsigned int depth = key->kernel_depth; depth--;) {
		const char *name =
			kernel_function(key->addresses[depth] - (depth > 0), key->syscall);

		/* What a softirq interrupted may be a stranger's. */
		if (key->kind == SAMPLE_SOFTIRQ &&
		    (g_str_equal(name, "handle_softirqs") || g_str_equal(name, "__do_softirq")))
			frames->depth = 0;
		frames->names[frames->depth++] = name;
	}
}

static void send_entry(const struct stack_table *table, const struct entry *entry)
{
	static const char *const guest_frames[] = { [SAMPLE_GUEST] = "[guest]",
						    [SAMPLE_GUEST_KERNEL] = "[guest kernel]",
						    [SAMPLE_GUEST_USER] = "[guest payload]" };
	const struct sample_key *key = entry->key;
	struct stack_record record = entry->record;
	const char *names[2 * STACK_PART_DEPTH];

	record.frames.names = names;
	record.tid = key->tid;
	record.thread = key->tid ? key->comm : NULL;
	record.vcpu = key->vcpu;
	record.times_ns = entry->times_ns ? (const void *)entry->times_ns->data : NULL;
	if (key->kind < G_N_ELEMENTS(guest_frames) && guest_frames[key->kind]) {
		record.context = CONTEXT_GUEST;
		names[record.frames.depth++] = g_intern_static_string(guest_frames[key->kind]);
	} else if (key->kind == SAMPLE_SOFTIRQ || key->kind == SAMPLE_WORK_ITEM) {
		record.context = CONTEXT_SERVICE;
	} else if (key->syscall != NO_NUMBER) {
		record.syscall = syscall_name(key->syscall & ~CALL_TRACED);
	}
	if (key->exit != NO_NUMBER && key->exit != EXIT_UNREADABLE)
		record.exit = exit_reason_name(vendor_of_host(), key->exit);
	if (key->user_depth)
		name_user_frames(entry, &record.frames);
	name_kernel_frames(key, &record.frames);
	table->sink(&record, table->context);
}

void stack_table_flush(struct stack_table *table)
{
	GHashTableIter iterator;
	void *entry;

	g_hash_table_iter_init(&iterator, table->entries);
	while (g_hash_table_iter_next(&iterator, &entry, NULL))
		send_entry(table, entry);
	g_hash_table_remove_all(table->entries);
	table->bytes = 0;
}
