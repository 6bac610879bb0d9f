#include "results/run_results.h"

#include "results/baseline_case.h"
#include "results/trial_reader.h"
#include "store/plan_file.h"
#include "store/run_dir.h"

static void warn_of_loss(struct run_results *run, const char *what, const GError *cause)
{
	g_ptr_array_add(run->warnings,
			g_strdup_printf("The run has lost %s: %s", what, cause->message));
}

static GArray *load_plan(struct run_results *run)
{
	g_autoptr(GError) cause = NULL;
	GArray *plan = json_get(run->run, "planned_trials")
			       ? plan_file_load(run->path, run->run, &cause)
			       : NULL;

	if (cause)
		warn_of_loss(run, "its plan", cause);
	return plan;
}

/* Trials run in order, so an interruption leaves no gap. */
static void warn_of_gaps(struct run_results *run, const GArray *folders)
{
	unsigned int next = 1;

	for (guint i = 0; i < folders->len; i++) {
		unsigned int number = g_array_index(folders, struct trial_folder, i).number;

		if (number > next)
			g_ptr_array_add(
				run->warnings,
				number == next + 1
					? g_strdup_printf("Trial %u is missing from %s", next,
							  run->path)
					: g_strdup_printf("Trials %u to %u are missing from %s",
							  next, number - 1, run->path));
		next = number + 1;
	}
}

static bool load_trials(struct run_results *run, const struct run_settings *settings,
			const char *kind, GError **error)
{
	g_autoptr(GArray) plan = load_plan(run);
	g_autoptr(GPtrArray) strays = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) folders = trial_folders_list(run->path, kind, plan, strays, error);
	g_autoptr(trial_reader_t) reader =
		folders ? trial_reader_new(run->path, run->run, run->lost_header ? NULL : settings,
					   plan, run->warnings, error)
			: NULL;

	for (guint i = 0; reader && i < folders->len; i++) {
		struct result *result =
			trial_reader_load(reader, &g_array_index(folders, struct trial_folder, i));

		if (result)
			g_ptr_array_add(run->results, result);
	}
	if (plan && folders && g_str_equal(kind, RUN_FOLDER_TRIALS))
		warn_of_gaps(run, folders);
	for (guint i = 0; i < strays->len; i++)
		g_ptr_array_add(run->warnings,
				g_strdup_printf("%s is no trial of the run, and is passed over",
						(char *)strays->pdata[i]));
	return reader;
}

/* Days of trials are worth showing without it. */
static bool load_header(struct run_results *run, struct run_settings *settings, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autoptr(cJSON) readable = run_dir_load(run->path, RUN_FILE_HEADER, &cause);

	run->lost_header = !readable && run_dir_has_trials(run->path);
	if (!run->lost_header)
		return (run->run = run_dir_load_header(run->path, settings, error));
	warn_of_loss(run, "its profile, date and versions", cause);
	run->run = cJSON_CreateObject();
	json_add_text(run->run, "id", run->path);
	return true;
}

static void load_host(struct run_results *run)
{
	g_autoptr(GError) cause = NULL;

	run->host = run_dir_load(run->path, RUN_FILE_HOST, &cause) ?: cJSON_CreateObject();
	if (cause)
		warn_of_loss(run, "the facts of its host", cause);
}

/* Without a @kind of trials it loads none. */
static struct run_results *load(const char *path, const char *kind, GError **error)
{
	g_autoptr(run_results_t) run = g_new0(struct run_results, 1);
	struct run_settings settings = { 0 };
	bool loaded;

	run->path = g_strdup(path);
	run->results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
	run->warnings = g_ptr_array_new_with_free_func(g_free);
	load_host(run);
	loaded = load_header(run, &settings, error) &&
		 (!kind || load_trials(run, &settings, kind, error));
	run_settings_clear(&settings);
	baseline_cases_add_growth(run->results);
	return loaded ? g_steal_pointer(&run) : NULL;
}

struct run_results *run_results_load(const char *path, GError **error)
{
	return load(path, RUN_FOLDER_TRIALS, error);
}

struct run_results *run_results_load_profiled(const char *path, const char *kind, GError **error)
{
	return load(path, kind, error);
}

struct run_results *run_results_load_facts(const char *path, GError **error)
{
	return load(path, NULL, error);
}

void run_results_free(struct run_results *results)
{
	if (!results)
		return;
	g_free(results->path);
	cJSON_Delete(results->run);
	cJSON_Delete(results->host);
	g_ptr_array_unref(results->results);
	g_clear_pointer(&results->warnings, g_ptr_array_unref);
	g_free(results);
}
