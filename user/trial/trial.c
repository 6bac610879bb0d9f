#include "trial/trial.h"

#include "backend/cleanup.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "host/directory.h"
#include "host/disk.h"
#include "host/heartbeat.h"
#include "trial/collectors.h"
#include "trial/instance.h"
#include "trial/layout.h"
#include "trial/preparation.h"
#include "trial/surroundings.h"
#include "trial/teardown.h"
#include "trial/trial_facts.h"

#include <sys/statvfs.h>

/* Less than this, and a write that failed may have failed for want of space. */
#define SPARE_DISK_BYTES (16 << 20)

static bool check_disk(const char *path, uint64_t needed_bytes, GError **error)
{
	struct statvfs space;

	if (statvfs(path, &space))
		return fail_errno(error, "%s", path);
	if ((uint64_t)space.f_bavail * space.f_frsize >= needed_bytes + SPARE_DISK_BYTES)
		return true;
	return fail(error, ERROR_FAILED, "the disk under %s is full", path);
}

static bool prepare_case(struct trial *trial, GError **error)
{
	if (preparation_obtain(trial, error))
		return true;
	trial->stage = "prepare";
	if (error_is(*error, ERROR_FAILED))
		trial_conclude(trial, STATUS_FAILED, "%s", (*error)->message);
	return false;
}

/* What fails here is the host's lack, or lasts beyond this trial. */
static bool check_host(struct trial *trial, GError **error)
{
	const struct bench_case *bench_case = trial->bench_case;
	struct run_context *run_context = trial->run_context;
	GError *full = NULL;

	trial->stage = "check";
	if (!check_disk(run_context->scratch_dir, bench_case->disk_bytes, &full)) {
		trial_host_fault(trial, g_error_copy(full));
		g_propagate_error(error, full);
		return false;
	}
	if (bench_case_checks_device(bench_case) &&
	    !disk_check_countable(run_context->scratch_dir, error))
		return false;
	if (!layout_of_case(run_context->cpus, bench_case, &trial->cpus, error) ||
	    !run_context_pin(&trial->cpus, error))
		return false;
	if (!run_context_describe(run_context, trial->system, error))
		return false;
	trial->backend = run_context_backend(run_context, trial->system, error);
	trial->image =
		trial->backend ? run_context_image(run_context, bench_case->image, error) : NULL;
	return trial->image && prepare_case(trial, error) &&
	       run_context_load_image(run_context, trial->system, trial->image, error);
}

static bool prepare(struct trial *trial, const struct shape *shape, GError **error)
{
	struct run_context *run_context = trial->run_context;
	g_autofree char *name = g_strdup_printf("trial%u", run_context->trials_begun);
	int64_t cpu_before_ns;

	trial->stage = "prepare";
	/* It has to cover all the time that counts toward the deadline. */
	trial->heartbeat = heartbeat_start(error);
	if (!trial->heartbeat)
		return false;
	cpu_before_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	trial->deadline_ns = clock_now_ns() + trial->bench_case->timeout_ns;
	trial->data_dir = g_build_filename(run_context->scratch_dir, name, NULL);
	/* A payload may leave a setuid program here, which no other user must reach. */
	if (!directory_create(trial->data_dir, 0700, run_context->journal, error))
		return false;
	trial->cgroup = cgroup_create(run_context->cgroup, name, run_context->journal, error);
	if (!trial->cgroup || !cgroup_hold_memory(trial->cgroup, &trial->cpus.memory_nodes, error))
		return false;
	trial_facts_add_setting(trial);
	if (shape->prepare && !shape->prepare(trial, error))
		return false;
	/* The same work in every trial of a case, and no runtime's: it shows the host's speed. */
	trial->record->facts.yardstick_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before_ns;
	return collectors_start(trial, error);
}

static void conclude_from(struct trial *trial, GError **error, enum status otherwise)
{
	g_autoptr(GError) cause = g_steal_pointer(error);

	if (error_is(cause, ERROR_INTERRUPTED)) {
		trial_host_fault(trial, g_steal_pointer(&cause));
	} else if (error_is(cause, ERROR_TIMEOUT)) {
		g_autofree char *age = quantity_format_duration(
			(double)(clock_now_ns() - trial->began_ns) / NS_PER_S);

		trial_conclude(trial, STATUS_TIMEOUT, "%s, %s into the trial", cause->message, age);
	} else if (error_is(cause, ERROR_UNAVAILABLE)) {
		trial_conclude(trial, STATUS_SKIPPED, "%s", cause->message);
	} else if (error_is(cause, ERROR_UNSUPPORTED)) {
		trial_conclude(trial, STATUS_INCOMPATIBLE, "%s", cause->message);
	} else {
		trial_conclude(trial, otherwise, "%s", cause->message);
	}
}

static void carry_out(struct trial *trial, const struct shape *shape)
{
	GError *error = NULL;

	if (!prepare(trial, shape, &error)) {
		conclude_from(trial, &error, STATUS_INVALID);
		return;
	}
	trial->stage = "run";
	if (!shape->run(trial, &error))
		conclude_from(trial, &error, STATUS_FAILED);
	if (trial->host_fault)
		return;
	if (!teardown_sandboxes(trial, &error) ||
	    (trial->record->status == STATUS_OK && shape->settle && !shape->settle(trial, &error)))
		conclude_from(trial, &error, STATUS_FAILED);
}

/* A trial that fails together with the host says nothing about the runtime. */
static void blame_host(struct trial *trial)
{
	GError *error = NULL;

	if (trial->record->status == STATUS_OK)
		return;
	if (!check_disk(trial->run_context->scratch_dir, 0, &error) ||
	    (trial->backend && trial->backend->ops->check_alive &&
	     !trial->backend->ops->check_alive(trial->backend, &error)))
		trial_host_fault(trial, error);
}

static void release(struct trial *trial, const struct shape *shape, unsigned int position)
{
	GError *error = NULL;

	blame_host(trial);
	collectors_stop(trial);
	for (guint i = 0; i < trial->instances->len; i++) {
		const struct instance *instance = trial->instances->pdata[i];

		trial_facts_add_sandbox(trial, instance->id, instance->sandbox);
	}
	surroundings_record(trial);
	if (shape->release)
		shape->release(trial);
	g_ptr_array_set_size(trial->instances, 0);
	if (!cleanup_undo(trial->run_context->journal, position, &error))
		trial_host_fault(trial, error);
	cgroup_free(trial->cgroup);
	g_free(trial->data_dir);
}

bool trial_run(struct run_context *run_context, const struct planned_trial *planned,
	       const char *path, GError **error)
{
	const struct shape *shape = planned->bench_case->shape;
	struct plan_entry entry = schedule_entry(planned);
	g_autoptr(trial_record_t) record = trial_record_new(&entry, shape->facts);
	g_autoptr(GPtrArray) instances =
		g_ptr_array_new_with_free_func((GDestroyNotify)instance_free);
	g_autofree char *id =
		g_strdup_printf("ovtrace-%s-%u-", run_context->id, ++run_context->trials_begun);
	struct trial trial = { .run_context = run_context,
			       .bench_case = planned->bench_case,
			       .system = planned->system,
			       .profiled = planned->profiled,
			       .unhooked = planned->unhooked,
			       .id = id,
			       .path = path,
			       .instances = instances,
			       .record = record,
			       .began_ns = clock_now_ns() };
	GError *cause = NULL;

	if (check_host(&trial, &cause)) {
		unsigned int position = journal_position(run_context->journal);

		carry_out(&trial, shape);
		release(&trial, shape, position);
	} else {
		conclude_from(&trial, &cause, STATUS_INVALID);
		blame_host(&trial);
	}
	g_clear_error(&trial.fault);
	if (trial.host_fault) {
		g_propagate_error(error, trial.host_fault);
		return false;
	}
	return trial_file_save(path, record, error);
}
