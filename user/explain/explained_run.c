#include "explain/explained_run.h"

#include "explain/breakdown.h"
#include "explain/path_breakdown.h"
#include "explain/totals.h"
#include "plan/systems.h"
#include "results/run_results.h"
#include "store/ledger_file.h"
#include "store/run_dir.h"
#include "store/stack_file.h"
#include "store/trial_file.h"

#include <math.h>

struct loader {
	GPtrArray *systems;
	struct causes *causes;
	/* Of struct result; NULL where an explanation has taken one over. */
	GPtrArray *profiled, *unhooked;
};

static bool add_trial(struct profile_sums *profile, const struct system *system, const char *folder,
		      enum profile_use use, GError **error)
{
	g_autoptr(trial_record_t) record = trial_file_load(folder, NULL, error);
	g_autoptr(stack_owners_t) owners = stack_owners_new(system->rules, ROLE_UNKNOWN);
	g_autofree char *ledger = g_build_filename(folder, TRIAL_FILE_LEDGER, NULL);
	g_autofree char *stacks = g_build_filename(folder, TRIAL_FILE_STACKS, NULL);
	unsigned int first = 0, count = 0;

	if (!record || !raw_file_check(folder, record, TRIAL_FILE_LEDGER, error) ||
	    !raw_file_check(folder, record, TRIAL_FILE_STACKS, error) ||
	    !ledger_file_replay(ledger, stack_owners_follow, owners, error))
		return false;
	for (guint i = 0; i < record->spans->len; i++)
		if (g_array_index(record->spans, struct span, i).window == WINDOW_MEASURED &&
		    !count++)
			first = i;
	profile_begin_trial(profile, owners, first, count, use);
	if (!stack_file_replay(stacks, profile_add, profile, error))
		return false;
	profile_end_trial(profile);
	return true;
}

static bool is_of(const struct result *result, const struct explanation *explanation)
{
	return result && result->experiment == explanation->experiment &&
	       result->case_name == explanation->case_name && result->system == explanation->system;
}

static void note_left_out(struct explanation *explanation, const char *kind,
			  const struct result *result)
{
	explanation_note(explanation, "%s trial %u is left out as %s: %s", kind, result->trial,
			 status_names[result->status], result->reason);
}

static void add_kind(struct loader *loader, struct explanation *explanation,
		     struct profile_sums *profile, const struct system *system,
		     enum profile_use use)
{
	bool hooked = use != USE_ONLY_SAMPLES;
	GPtrArray *results = hooked ? loader->profiled : loader->unhooked;
	const char *kind = hooked ? "profiled" : "unhooked";

	for (guint i = 0; i < results->len; i++) {
		const struct result *result = results->pdata[i];
		g_autoptr(GError) damage = NULL;

		if (!is_of(result, explanation))
			continue;
		if (result->status != STATUS_OK)
			note_left_out(explanation, kind, result);
		else if (!add_trial(profile, system, result->folder, use, &damage))
			explanation_note(explanation, "%s trial %u is damaged: %s", kind,
					 result->trial, damage->message);
		else if (hooked)
			g_ptr_array_add(explanation->profiled, g_steal_pointer(&results->pdata[i]));
		else
			explanation->unhooked_trials++;
	}
}

static void add_trials(struct loader *loader, struct explanation *explanation,
		       struct profile_sums *profile)
{
	const struct system *system = systems_find(loader->systems, explanation->system, NULL);

	if (!system) {
		explanation_note(explanation, "its samples get their roles from its definition, "
					      "which is not in OVTRACE_PATH");
		return;
	}
	add_kind(loader, explanation, profile, system, USE_ONLY_SAMPLES);
	add_kind(loader, explanation, profile, system,
		 explanation->unhooked_trials ? USE_ONLY_HOOKED : USE_WORKLOAD);
	path_breakdown_fill(explanation, system, loader->causes);
}

static struct explanation *explain_system(struct loader *loader, const struct case_results *results,
					  const struct cell *cell)
{
	struct explanation *explanation = explanation_new();
	g_autoptr(profile_sums_t) profile = profile_new(loader->causes);

	explanation->experiment = g_intern_string(results->experiment->name);
	explanation->case_name = g_intern_string(results->name);
	explanation->system = g_intern_string(cell->system);
	explanation->cell = cell;
	for (guint i = 0; i < cell->results->len; i++)
		if (((const struct result *)cell->results->pdata[i])->status != STATUS_OK)
			note_left_out(explanation, "ordinary", cell->results->pdata[i]);
	add_trials(loader, explanation, profile);
	totals_fill(explanation, results);
	if (explanation->ordinary_trials == 1)
		explanation_note(explanation,
				 "with one ordinary trial, ± holds only the error of sampling");
	if (!isnan(explanation->cpu_ns))
		breakdown_fill(explanation, profile);
	return explanation;
}

static GPtrArray *explain_case(struct loader *loader, const struct case_results *results)
{
	const cJSON *systems = json_get(results->experiment->run->run, "systems"), *system;
	GPtrArray *explanations = g_ptr_array_new_with_free_func((GDestroyNotify)explanation_free);

	cJSON_ArrayForEach(system, systems) {
		const struct cell *cell = case_cell(results, json_text(system, "name") ?: "");

		if (cell)
			g_ptr_array_add(explanations, explain_system(loader, results, cell));
	}
	return explanations;
}

static bool check_profiled(const struct run_results *run, GError **error)
{
	return cJSON_IsTrue(json_get(run->run, "profiled")) ||
	       fail(error, ERROR_INPUT,
		    "%s has no profiled trials; `sudo ovtrace explain` takes the options of `run`, "
		    "and adds them",
		    run->path);
}

struct explained_run *explained_run_load(const char *path, GError **error)
{
	g_autoptr(explained_run_t) run = g_new0(struct explained_run, 1);
	g_autoptr(run_results_t) profiled =
		run_results_load_profiled(path, RUN_FOLDER_PROFILED, error);
	g_autoptr(run_results_t) unhooked =
		profiled ? run_results_load_profiled(path, RUN_FOLDER_UNHOOKED, error) : NULL;
	g_autoptr(GPtrArray) systems =
		unhooked && check_profiled(profiled, error) ? systems_load(error) : NULL;
	g_autoptr(causes_t) causes = systems ? causes_load(error) : NULL;

	run->dataset = dataset_new();
	run->cases = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	if (!causes || !dataset_add_path(run->dataset, path, error))
		return NULL;
	for (guint i = 0; i < run->dataset->cases->len; i++)
		g_ptr_array_add(run->cases,
				explain_case(&(struct loader){ systems, causes, profiled->results,
							       unhooked->results },
					     run->dataset->cases->pdata[i]));
	return g_steal_pointer(&run);
}

void explained_run_free(struct explained_run *run)
{
	if (!run)
		return;
	g_ptr_array_unref(run->cases);
	dataset_free(run->dataset);
	g_free(run);
}

bool explained_run_check(const struct explained_run *run, GError **error)
{
	for (guint i = 0; i < run->cases->len; i++) {
		const GPtrArray *explanations = run->cases->pdata[i];

		for (guint j = 0; j < explanations->len; j++) {
			const struct explanation *explanation = explanations->pdata[j];

			if (!isnan(explanation->cpu_ns) && explanation->profiled->len)
				return true;
		}
	}
	return fail(
		error, ERROR_FAILED,
		"no system has an ok trial of each kind, ordinary and profiled; the notes say why");
}
