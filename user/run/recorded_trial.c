#include "run/recorded_trial.h"

#include "judge/judge.h"
#include "store/result_file.h"
#include "store/run_dir.h"
#include "store/trial_file.h"
#include "store/trial_folders.h"
#include "trial/trial.h"

char *recorded_trial_folder(const struct run *run, const struct planned_trial *trial)
{
	const struct plan_entry entry = schedule_entry(trial);
	const char *profiled = trial->unhooked ? RUN_FOLDER_UNHOOKED : RUN_FOLDER_PROFILED;

	return trial_folder_path(run->path, trial->profiled ? profiled : RUN_FOLDER_TRIALS, &entry);
}

struct result *recorded_trial_run(const struct run *run, const struct planned_trial *trial,
				  GError **error)
{
	const struct bench_case *bench_case = trial->bench_case;
	g_autofree char *finished = recorded_trial_folder(run, trial);
	g_autofree char *path = trial_folder_begin(finished, error);
	g_autofree char *result_path = g_build_filename(path, TRIAL_FILE_RESULT, NULL);
	g_autofree char *stamp = judge_stamp(trial->system);
	g_autoptr(result_t) result = NULL;

	if (!path || !trial_run(run->run_context, trial, path, error))
		return NULL;
	result = judge_trial(path, bench_case, trial->system, error);
	if (!result || !result_file_save(result_path, result, stamp, error) ||
	    !trial_folder_finish(path, error))
		return NULL;
	return g_steal_pointer(&result);
}
