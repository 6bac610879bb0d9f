#include "trial/collectors.h"

#include "base/clock.h"
#include "host/heartbeat.h"
#include "ledger/switches.h"
#include "store/ledger_file.h"
#include "store/sample_file.h"
#include "store/stack_file.h"
#include "store/switch_file.h"
#include "trial/instance.h"
#include "trial/limit_watch.h"
#include "trial/pause_watch.h"

#define SAMPLE_INTERVAL_NS (100 * NS_PER_MS)

static struct sampler *start_sampler(struct trial *trial, GError **error)
{
	const struct instance *only =
		trial->instances->len == 1 ? trial->instances->pdata[0] : NULL;

	return sampler_start(
		&(struct sampler_options){
			.sandbox_cgroup = trial->cgroup,
			.payload_cgroup = only ? only->sandbox->payload_cgroup : NULL,
			.cpus = &trial->cpus,
			.data_path = trial->data_dir,
			.origin_ns = trial->origin_ns,
			.interval_ns = SAMPLE_INTERVAL_NS,
			.sink = sample_file_write,
			.context = trial->sample_file,
		},
		error);
}

static bool start_profiler(struct trial *trial, GError **error)
{
	trial->stack_file = trial_open_file(trial, TRIAL_FILE_STACKS);
	if (!trial->stack_file)
		return fail(error, ERROR_FAILED, "cannot write the trial's files");
	trial->stack_writer = stack_writer_new(trial->stack_file);
	if (trial->switches && !switches_start(trial->switches, trial->run_context->ledger,
					       trial->backend->daemon_pid, trial->origin_ns, error))
		return false;
	return profiler_start(
		trial->run_context->profiler,
		&(struct profiler_options){ .calls = !trial->unhooked,
					    .waits = !trial->unhooked && !trial->switches,
					    .origin_ns = trial->origin_ns,
					    .sink = stack_writer_add,
					    .context = trial->stack_writer },
		error);
}

static void save_switches(struct trial *trial)
{
	g_autoptr(switch_log_t) log = switches_finish(trial->switches, trial->run_context->ledger);
	FILE *file = trial_open_file(trial, TRIAL_FILE_SWITCHES);

	log->shape = trial->bench_case->shape->key;
	if (file)
		switch_file_write(log, file);
	trial_close_file(trial, &file);
}

static void stop_profiler(struct trial *trial)
{
	if (trial->stack_writer && trial->switches)
		save_switches(trial);
	g_clear_pointer(&trial->switches, switches_close);
	if (trial->stack_writer)
		profiler_stop(trial->run_context->profiler);
	g_clear_pointer(&trial->stack_writer, stack_writer_free);
	trial_close_file(trial, &trial->stack_file);
}

bool collectors_start(struct trial *trial, GError **error)
{
	struct span first = { .name = g_intern_static_string("create"), .window = WINDOW_SETUP };
	struct ledger *ledger = trial->run_context->ledger;

	trial->ledger_file = trial_open_file(trial, TRIAL_FILE_LEDGER);
	trial->sample_file = trial_open_file(trial, TRIAL_FILE_SAMPLES);
	if (!trial->ledger_file || !trial->sample_file)
		return fail(error, ERROR_FAILED, "cannot write the trial's files");
	if (trial->profiled && trial->bench_case->shape->list_legs &&
	    !(trial->switches = switches_open(error)))
		return false;
	/* Ahead of the first span, which would otherwise include the wait. */
	if (!ledger_set_gear(ledger, GEAR_EXACT, error))
		return false;
	trial->limit_watch = limit_watch_start(trial);
	trial->look_at_limits = limit_watch_look;
	trial->pause_watch = pause_watch_start(trial);
	trial->origin_ns = clock_now_ns();
	trial->sampler = start_sampler(trial, error);
	if (!trial->sampler || !ledger_begin(ledger, trial->id, trial->origin_ns, GEAR_EXACT,
					     ledger_file_write, trial->ledger_file, error))
		return false;
	trial->collecting = true;
	g_array_append_val(trial->record->spans, first);
	if (trial->backend->daemon_pid &&
	    !ledger_claim(ledger, trial->backend->daemon_pid, CLAIM_DAEMON, error))
		return false;
	return !trial->profiled || start_profiler(trial, error);
}

void collectors_stop(struct trial *trial)
{
	GArray *spans = trial->record->spans;
	GError *error = NULL;

	g_clear_pointer(&trial->pause_watch, pause_watch_finish);
	g_clear_pointer(&trial->limit_watch, limit_watch_finish);
	if (trial->sampler)
		sampler_stop(g_steal_pointer(&trial->sampler));
	stop_profiler(trial);
	if (trial->collecting) {
		trial->collecting = false;
		g_array_index(spans, struct span, spans->len - 1).end_ns = trial_now_ns(trial);
		if (!ledger_end(trial->run_context->ledger, &error))
			trial_host_fault(trial, error);
	}
	if (trial->heartbeat)
		heartbeat_finish(g_steal_pointer(&trial->heartbeat),
				 trial->origin_ns ?: trial->began_ns,
				 trial->record->facts.absences);
	trial_close_file(trial, &trial->ledger_file);
	trial_close_file(trial, &trial->sample_file);
}
