#include "store/stack_file.h"

#include "base/json.h"
#include "model/names.h"
#include "store/json_line.h"

#define TYPE_FRAME "frame"

static const char *const type_names[] = { "running", "waiting", "calls", "losses", NULL };
G_STATIC_ASSERT(G_N_ELEMENTS(type_names) == STACK_TYPE_COUNT + 1);
static const char *const context_names[] = { "thread", "service", "guest", NULL };

struct stack_writer {
	FILE *file;
	GHashTable *numbers; /* of the frames that have their line, from 1 */
};

struct stack_writer *stack_writer_new(FILE *file)
{
	return g_memdup2(&(struct stack_writer){ file, g_hash_table_new(NULL, NULL) },
			 sizeof(struct stack_writer));
}

void stack_writer_free(struct stack_writer *writer)
{
	if (!writer)
		return;
	g_hash_table_unref(writer->numbers);
	g_free(writer);
}

static int64_t number_of(struct stack_writer *writer, const char *name)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, name));

	if (number)
		return number;
	number = g_hash_table_size(writer->numbers) + 1;
	g_hash_table_insert(writer->numbers, (void *)name, GUINT_TO_POINTER(number));
	fputs("{\"type\":\"" TYPE_FRAME "\"", writer->file);
	put_text(writer->file, "name", name);
	fputs("}\n", writer->file);
	return number;
}

static void put_numbers(FILE *file, const char *name, const int64_t *numbers, size_t count)
{
	if (!count)
		return;
	fprintf(file, ",\"%s\":", name);
	for (size_t i = 0; i < count; i++)
		fprintf(file, "%c%" PRId64, i ? ',' : '[', numbers[i]);
	putc_unlocked(']', file);
}

void stack_writer_add(const struct stack_record *record, void *context)
{
	struct stack_writer *writer = context;
	int64_t frames[2 * STACK_PART_DEPTH];
	FILE *file = writer->file;

	for (unsigned int i = 0; i < record->frames.depth; i++)
		frames[i] = number_of(writer, record->frames.names[i]);
	fprintf(file, "{\"type\":\"%s\"", type_names[record->type]);
	put_text(file, "context", record->context ? context_names[record->context] : NULL);
	put_number(file, "span", record->span);
	put_flag(file, "daemon", record->owner == OWNER_DAEMON);
	put_number(file, "process", record->process);
	put_number(file, "tid", record->tid);
	put_text(file, "thread", record->thread);
	put_flag(file, "vcpu", record->vcpu);
	put_text(file, "syscall", record->syscall);
	put_text(file, "exit", record->exit);
	put_numbers(file, "frames", frames, record->frames.depth);
	put_number(file, "user_frames", record->frames.user_depth);
	put_number(file, "count", record->times_ns ? 0 : record->count);
	put_numbers(file, "times_ns", record->times_ns, record->times_ns ? record->count : 0);
	put_number(file, "blocked_ns", record->blocked_ns);
	put_number(file, "runnable_ns", record->runnable_ns);
	put_flag(file, "traced", record->traced);
	put_flag(file, "calls_lost", record->calls_lost);
	fputs("}\n", file);
}

struct replay {
	stack_sink sink;
	void *context;
	GPtrArray *frames;
	GArray *times_ns;
};

static uint64_t amount(const cJSON *line, const char *name)
{
	return MAX(0, json_integer(line, name, 0));
}

static bool read_frames(const struct replay *replay, const cJSON *line, struct frames *frames)
{
	const cJSON *list = json_get(line, "frames"), *item;

	cJSON_ArrayForEach(item, list) {
		if (frames->depth == 2 * STACK_PART_DEPTH || item->valueint < 1 ||
		    (guint)item->valueint > replay->frames->len)
			return false;
		frames->names[frames->depth++] = replay->frames->pdata[item->valueint - 1];
	}
	frames->user_depth = amount(line, "user_frames");
	return frames->user_depth <= frames->depth;
}

static void read_times(const struct replay *replay, const cJSON *line, struct stack_record *record)
{
	const cJSON *list = json_get(line, "times_ns"), *item;

	g_array_set_size(replay->times_ns, 0);
	cJSON_ArrayForEach(item, list) {
		int64_t time_ns = CLAMP(item->valuedouble, 0, 0x1p62);

		g_array_append_val(replay->times_ns, time_ns);
	}
	record->times_ns = (const void *)replay->times_ns->data;
	record->count = replay->times_ns->len;
}

static bool read_line(const cJSON *line, void *context, GError **error)
{
	const struct replay *replay = context;
	const char *names[2 * STACK_PART_DEPTH];
	int type = names_find(type_names, json_text(line, "type"));
	int where = names_find(context_names, json_text(line, "context") ?: context_names[0]);
	struct stack_record record;

	if (!g_strcmp0(json_text(line, "type"), TYPE_FRAME) && json_text(line, "name")) {
		g_ptr_array_add(replay->frames, (void *)g_intern_string(json_text(line, "name")));
		return true;
	}
	record = (struct stack_record){
		.type = type,
		.context = where,
		.span = amount(line, "span"),
		.owner = cJSON_IsTrue(json_get(line, "daemon")) ? OWNER_DAEMON : OWNER_SANDBOX,
		.process = amount(line, "process"),
		.tid = amount(line, "tid"),
		.thread = json_text(line, "thread"),
		.vcpu = cJSON_IsTrue(json_get(line, "vcpu")),
		.syscall = g_intern_string(json_text(line, "syscall")),
		.exit = g_intern_string(json_text(line, "exit")),
		.frames.names = names,
		.count = amount(line, "count"),
		.blocked_ns = amount(line, "blocked_ns"),
		.runnable_ns = amount(line, "runnable_ns"),
		.traced = cJSON_IsTrue(json_get(line, "traced")),
		.calls_lost = cJSON_IsTrue(json_get(line, "calls_lost")),
	};
	if (type < 0 || where < 0 || !read_frames(replay, line, &record.frames) ||
	    (type == STACK_CALLS && !record.syscall))
		return fail(error, ERROR_INPUT, "not a record of the profiler");
	if (type == STACK_RUNNING)
		read_times(replay, line, &record);
	replay->sink(&record, replay->context);
	return true;
}

bool stack_file_replay(const char *path, stack_sink sink, void *context, GError **error)
{
	g_autoptr(GPtrArray) frames = g_ptr_array_new();
	g_autoptr(GArray) times_ns = g_array_new(false, false, sizeof(int64_t));

	return json_load_lines(path, read_line, &(struct replay){ sink, context, frames, times_ns },
			       error);
}
