#include "explain/trial_paths.h"

#include "judge/timeline.h"
#include "model/shape.h"
#include "store/ledger_file.h"
#include "store/switch_file.h"
#include "store/trial_file.h"

#include <inttypes.h>

/* The texts are interned. */
struct process {
	enum owner owner;
	const char *sandbox;
	const char *program; /* a fork goes on running its parent's */
};

struct reader {
	struct trial_paths *paths;
	struct causes *causes;
	GHashTable *processes; /* by number */
	const char *sandbox;   /* whose path is being walked */
};

static const struct process *process_of(const struct reader *reader, uint32_t number)
{
	static const struct process stranger = { .owner = OWNER_OTHER };

	return g_hash_table_lookup(reader->processes, GUINT_TO_POINTER(number)) ?: &stranger;
}

static const char *program_of(const struct reader *reader, const struct ledger_record *record)
{
	g_autofree char *name = record->begin.exe ? name_program(&record->begin) : NULL;

	if (record->owner == OWNER_DAEMON)
		return g_intern_static_string("containerd");
	if (name)
		return g_intern_string(name);
	return process_of(reader, record->begin.parent)->program ?: g_intern_static_string("fork");
}

static void follow(const struct ledger_record *record, void *context)
{
	struct reader *reader = context;
	struct process process;

	stack_owners_follow(record, reader->paths->owners);
	if (record->type != RECORD_PROCESS)
		return;
	process = (struct process){ record->owner, g_intern_string(record->sandbox),
				    program_of(reader, record) };
	g_hash_table_insert(reader->processes, GUINT_TO_POINTER(record->process),
			    g_memdup2(&process, sizeof(process)));
}

static enum party party_of(uint32_t number, void *context)
{
	const struct reader *reader = context;
	const struct process *process = process_of(reader, number);

	if (process->owner == OWNER_SANDBOX &&
	    (!process->sandbox || process->sandbox == reader->sandbox))
		return PARTY_SANDBOX;
	if (process->owner == OWNER_DAEMON)
		return PARTY_DAEMON;
	return process->owner == OWNER_OVTRACE ? PARTY_OVTRACE : PARTY_STRANGER;
}

static const char *cause_of(const struct reader *reader, const struct path_step *step,
			    const struct stack_facts *facts)
{
	if (step->state != PATH_BLOCKED)
		return step->state == PATH_RUNNING ? CAUSE_ON_CPU : "waiting for a CPU";
	if (step->end == ENDED_BY_OVTRACE)
		return "ovtrace's request or probe";
	if (facts->role == ROLE_OVTRACE)
		return "waiting for the answer";
	if (step->end == ENDED_BY_TIMEOUT)
		return "sleep or timeout";
	return causes_classify(reader->causes, facts).cause;
}

static void add_step(const struct reader *reader, GArray *segments, const struct path_step *step)
{
	const struct switch_log *log = reader->paths->log;
	const struct switch_thread *thread =
		&g_array_index(log->threads, struct switch_thread, step->thread);
	const struct process *process = process_of(reader, step->process);
	struct switch_stack *stack = log->stacks->pdata[step->stack];
	struct stack_record wait = { .type = STACK_WAITING,
				     .owner = process->owner,
				     .process = step->process,
				     .thread = thread->name,
				     .vcpu = thread->vcpu,
				     .syscall = stack->syscall,
				     .frames = { stack->frames,
						 g_strv_length((char **)stack->frames), 0 } };
	struct stack_facts facts = stack_owners_facts(reader->paths->owners, &wait);
	struct path_segment segment = {
		.from_ns = step->from_ns,
		.part = { .role = facts.role,
			  .program = process->program,
			  .state = step->state,
			  .cause = g_intern_string(cause_of(reader, step, &facts)),
			  .ns = step->to_ns - step->from_ns },
		.tid = thread->tid,
		.stack = stack->frames,
	};

	g_array_append_val(segments, segment);
}

static GArray *segments_for(GArray *paths, const struct latency_leg *leg)
{
	struct trial_path *last =
		paths->len ? &g_array_index(paths, struct trial_path, paths->len - 1) : NULL;
	struct trial_path path = { leg->kind, leg->sandbox, NULL };

	if (last && last->kind == leg->kind && last->sandbox == leg->sandbox)
		return last->segments;
	path.segments = g_array_new(FALSE, FALSE, sizeof(struct path_segment));
	g_array_append_val(paths, path);
	return path.segments;
}

static bool walk_legs(struct reader *reader, const struct shape *shape,
		      const struct trial_record *record, GError **error)
{
	g_autoptr(GArray) legs = g_array_new(FALSE, FALSE, sizeof(struct latency_leg));
	g_autoptr(walker_t) walker = walker_new(reader->paths->log);

	shape->list_legs(record, legs);
	for (guint i = 0; i < legs->len; i++) {
		const struct latency_leg *leg = &g_array_index(legs, struct latency_leg, i);
		g_autoptr(GArray) steps = NULL;

		reader->sandbox = g_intern_string(
			g_array_index(record->facts.sandboxes, struct sandbox_facts, leg->sandbox)
				.id);
		steps = walker_walk(walker, leg, party_of, reader);
		if (!steps)
			return fail(error, ERROR_INPUT, "its switches do not reach the end of %s",
				    PATH_METRIC(leg->kind));
		for (guint j = 0; j < steps->len; j++)
			add_step(reader, segments_for(reader->paths->paths, leg),
				 &g_array_index(steps, struct path_step, j));
	}
	return true;
}

static const struct shape *shape_of(const struct switch_log *log, GError **error)
{
	if (log->lost_events) {
		fail(error, ERROR_INPUT, "%" PRIu64 " of its switches were lost", log->lost_events);
		return NULL;
	}
	for (const struct shape *const *shape = shapes; *shape; shape++)
		if ((*shape)->list_legs && !g_strcmp0((*shape)->key, log->shape))
			return *shape;
	fail(error, ERROR_INPUT, "its " TRIAL_FILE_SWITCHES " names no shape with a critical path");
	return NULL;
}

bool trial_has_paths(const char *folder)
{
	g_autoptr(trial_record_t) record = trial_file_load(folder, NULL, NULL);

	return record && json_get(record->files, TRIAL_FILE_SWITCHES);
}

static void path_clear(void *path)
{
	g_array_unref(((struct trial_path *)path)->segments);
}

struct trial_paths *trial_paths_load(const char *folder, const struct system *system,
				     struct causes *causes, GError **error)
{
	g_autofree char *switches = g_build_filename(folder, TRIAL_FILE_SWITCHES, NULL);
	g_autofree char *ledger = g_build_filename(folder, TRIAL_FILE_LEDGER, NULL);
	g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(trial_paths_t) paths = g_new0(struct trial_paths, 1);
	g_autoptr(trial_record_t) record = NULL;
	struct reader reader = { paths, causes, processes, NULL };
	const struct shape *shape;

	paths->paths = g_array_new(FALSE, FALSE, sizeof(struct trial_path));
	g_array_set_clear_func(paths->paths, path_clear);
	paths->owners = stack_owners_new(system->rules, ROLE_UNKNOWN);
	paths->log = switch_file_read(switches, error);
	shape = paths->log ? shape_of(paths->log, error) : NULL;
	record = shape ? trial_file_load(folder, shape->facts, error) : NULL;
	if (!record || !raw_file_check(folder, record, TRIAL_FILE_SWITCHES, error) ||
	    !ledger_file_replay(ledger, follow, &reader, error) ||
	    !walk_legs(&reader, shape, record, error))
		return NULL;
	return g_steal_pointer(&paths);
}

void trial_paths_free(struct trial_paths *paths)
{
	if (!paths)
		return;
	g_array_unref(paths->paths);
	stack_owners_free(paths->owners);
	switch_log_free(paths->log);
	g_free(paths);
}
