#include "run/record.h"

#include "base/loop.h"
#include "plan/systems.h"
#include "results/run_layout.h"
#include "store/run_dir.h"

static bool freeze(const char *path, GBytes *contents, GError **error)
{
	gsize size;
	const char *data = g_bytes_get_data(contents, &size);

	return g_file_set_contents(path, data, size, error);
}

static char *digest_of(const struct manifest *manifest)
{
	return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, manifest->contents);
}

static bool freeze_manifests(struct run *run, GError **error)
{
	cJSON *list = cJSON_AddArrayToObject(run->header, "experiments");

	for (guint i = 0; i < run->manifests->len; i++) {
		const struct manifest *manifest = run->manifests->pdata[i];
		g_autofree char *path = run_dir_manifest_path(run->path, manifest->experiment);
		g_autofree char *digest = digest_of(manifest);
		cJSON *item = json_append_object(list);

		json_add_text(item, "name", manifest->experiment);
		json_add_text(item, "description", manifest->description);
		json_add_text(item, "manifest_sha256", digest);
		if (!freeze(path, manifest->contents, error))
			return false;
	}
	return true;
}

static bool freeze_definitions(const struct run *run, GError **error)
{
	for (guint i = 0; i < run->systems->len; i++) {
		const struct system *system = run->systems->pdata[i];
		g_autofree char *path = g_strdup_printf("%s/" RUN_FOLDER_RUNTIMES "/%s.yaml",
							run->path, system->name);
		g_autofree char *text = NULL;

		if (!g_file_get_contents(system->source, &text, NULL, error) ||
		    !g_file_set_contents(path, text, -1, error))
			return false;
	}
	return true;
}

static cJSON *describe_systems(const struct run *run, GError **error)
{
	g_autoptr(cJSON) list = cJSON_CreateArray();

	for (guint i = 0; i < run->systems->len; i++) {
		const struct system *system = run->systems->pdata[i];
		const cJSON *facts = run_context_describe(run->run_context, system, NULL);
		cJSON *item = json_append_object(list);

		json_add_text(item, "name", system->name);
		json_add_text(item, "family", system->family);
		json_add_list(item, "labels", system->labels);
		cJSON_AddItemToObject(item, "facts",
				      facts ? cJSON_Duplicate(facts, true) : cJSON_CreateNull());
	}
	/* Facts that Ctrl-C cut short would pass for a changed runtime at the next resume. */
	if (!loop_interrupted())
		return g_steal_pointer(&list);
	fail(error, ERROR_INTERRUPTED, "interrupted");
	return NULL;
}

/* An image that the host cannot build has no digest, and its trials are skipped. */
static bool describe_image(const struct run *run, const char *name, cJSON *list, GError **error)
{
	g_autoptr(GError) cause = NULL;
	const struct image *image = run_context_image(run->run_context, name, &cause);
	cJSON *item;

	if (!image && !error_is(cause, ERROR_UNAVAILABLE)) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return false;
	}
	if (image && image->note)
		g_hash_table_insert(run->image_notes, (gpointer)name, g_strdup(image->note));
	item = json_append_object(list);
	json_add_text(item, "name", name);
	json_add_text(item, "digest", image ? image->manifest.digest : NULL);
	return true;
}

static cJSON *describe_images(const struct run *run, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(cJSON) list = cJSON_CreateArray();

	for (guint i = 0; i < run->trials->len; i++) {
		const struct bench_case *bench_case =
			g_array_index(run->trials, struct planned_trial, i).bench_case;
		const char *names[] = { bench_case->image, bench_case_client_image(bench_case) };

		for (size_t j = 0; j < G_N_ELEMENTS(names); j++)
			if (names[j] && g_hash_table_add(seen, (gpointer)names[j]) &&
			    !describe_image(run, names[j], list, error))
				return NULL;
	}
	return g_steal_pointer(&list);
}

bool record_plan(struct run *run, GError **error)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct plan_entry));

	for (guint i = 0; i < run->trials->len; i++) {
		struct plan_entry entry =
			schedule_entry(&g_array_index(run->trials, struct planned_trial, i));

		g_array_append_val(entries, entry);
	}
	cJSON_DeleteItemFromObjectCaseSensitive(run->header, "planned_trials");
	cJSON_AddNumberToObject(run->header, "planned_trials", entries->len);
	return plan_file_save(run->path, entries, error) &&
	       run_dir_save(run->path, RUN_FILE_HEADER, run->header, error);
}

bool record_create(struct run *run, GError **error)
{
	g_autoptr(cJSON) images = describe_images(run, error);
	cJSON *systems = images ? describe_systems(run, error) : NULL;

	if (!systems)
		return false;
	run->header = run_dir_new_header(run->run_context->id, &run->settings);
	cJSON_AddItemToObject(run->header, "cpu_layout", cJSON_Duplicate(run->cpu_layout, true));
	cJSON_AddItemToObject(run->header, "systems", systems);
	cJSON_AddItemToObject(run->header, "left_out", cJSON_Duplicate(run->left_out, true));
	cJSON_AddItemToObject(run->header, "images", g_steal_pointer(&images));
	return run_dir_check_new(run->path, error) && run_dir_make_folders(run->path, error) &&
	       freeze_manifests(run, error) && freeze_definitions(run, error) &&
	       run_dir_save(run->path, RUN_FILE_HOST, run->host, error) &&
	       record_plan(run, error) && run_dir_hand_over(run->path, error);
}

static const struct bench_case *find_case(const struct run *run, const struct plan_entry *entry)
{
	for (guint i = 0; i < run->manifests->len; i++) {
		const struct manifest *manifest = run->manifests->pdata[i];

		if (manifest->experiment == entry->experiment)
			return manifest_find_case(manifest, entry->case_name);
	}
	return NULL;
}

static bool load_plan(struct run *run, GError **error)
{
	g_autoptr(GArray) entries = plan_file_load(run->path, run->header, error);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	run->trials = g_array_new(FALSE, FALSE, sizeof(struct planned_trial));
	for (guint i = 0; entries && i < entries->len; i++) {
		const struct plan_entry *entry = &g_array_index(entries, struct plan_entry, i);
		struct planned_trial trial = { entry->trial,
					       entry->block,
					       find_case(run, entry),
					       systems_find(run->systems, entry->system, error),
					       false,
					       false };

		if (!trial.system)
			return false;
		if (!trial.bench_case)
			return fail(error, ERROR_INPUT, "the plan names %s, which %s.yaml lacks",
				    entry->case_name, entry->experiment);
		if (g_hash_table_add(seen, (gpointer)trial.bench_case))
			g_ptr_array_add(run->cases, (gpointer)trial.bench_case);
		g_array_append_val(run->trials, trial);
	}
	return entries;
}

bool record_load(struct run *run, GError **error)
{
	const cJSON *item;

	run_settings_clear(&run->settings);
	run->header = run_dir_load_header(run->path, &run->settings, error);
	if (!run->header)
		return false;
	if (!run->settings.data_dir)
		return fail(error, ERROR_INPUT, "%s/" RUN_FILE_HEADER " names no data_dir",
			    run->path);
	cJSON_ArrayForEach(item, json_get(run->header, "experiments")) {
		g_autofree char *path =
			run_dir_manifest_path(run->path, json_text(item, "name") ?: "");

		if (!run_add_manifest(run, path, error))
			return false;
	}
	cJSON_ArrayForEach(item, json_get(run->header, "systems")) {
		const struct system *system =
			systems_find(run->defined, json_text(item, "name") ?: "", error);

		if (!system)
			return false;
		g_ptr_array_add(run->systems, (gpointer)system);
	}
	return load_plan(run, error);
}

static bool fail_changed(const char *what, GError **error)
{
	return fail(error, ERROR_FAILED,
		    "%s has changed since the run began, so new trials would not compare with its "
		    "earlier ones; restore it, or start a new run",
		    what);
}

/* They follow from the binary, whose checksum is compared, and version 0.1.0 records none. */
static cJSON *without_default_flags(const cJSON *item)
{
	cJSON *copy = cJSON_Duplicate(item, true);

	cJSON_DeleteItemFromObject(cJSON_GetObjectItem(copy, "facts"), "default_flags");
	return copy;
}

static bool check_items(const cJSON *then, const cJSON *now, GError **error)
{
	const cJSON *earlier = then ? then->child : NULL;
	const cJSON *item;

	cJSON_ArrayForEach(item, now) {
		g_autoptr(cJSON) before = without_default_flags(earlier);
		g_autoptr(cJSON) after = without_default_flags(item);

		if (!cJSON_Compare(before, after, true))
			return fail_changed(json_text(item, "name"), error);
		earlier = earlier ? earlier->next : NULL;
	}
	return true;
}

static bool check_manifests(const struct run *run, GError **error)
{
	for (guint i = 0; i < run->manifests->len; i++) {
		const struct manifest *manifest = run->manifests->pdata[i];

		if (!run_dir_check_manifest(run->path, run->header, manifest->experiment, NULL))
			return fail_changed(manifest->document->file, error);
	}
	return true;
}

static bool check_facts(const cJSON *then, const cJSON *now, const char *const *names,
			GError **error)
{
	for (; *names; names++)
		if (!cJSON_Compare(json_get(then, *names), json_get(now, *names), true))
			return fail_changed(*names, error);
	return true;
}

/* host.json has to describe all of the run's trials. */
static bool check_host(const cJSON *then, const cJSON *now, GError **error)
{
	static const char *const settings[] = { "kernel",      "cpu", "cgroup_mode", "turbo",
						"smt",	       "thp", "ksm",	     "clocksource",
						"mitigations", NULL };
	/* Version 0.1.0 has none of these, or has them only of ovtrace's own CPU. */
	static const char *const later[] = { "cgroup_options",	  "allowed_cpus", "governor",
					     "scheduling_policy", "nice",	  NULL };

	return check_facts(then, now, settings, error) &&
	       (!json_get(then, later[0]) || check_facts(then, now, later, error));
}

/* A tag may have moved since. */
static cJSON *describe_same_images(const struct run *run, GError **error)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, json_get(run->header, "images"))
		if (json_text(item, "name"))
			run_context_pin_image(run->run_context, json_text(item, "name"),
					      json_text(item, "digest"));
	return describe_images(run, error);
}

static bool check_layout(const struct run *run, const cJSON *host_then, GError **error)
{
	const char *then = run_layout_name(run->header, host_then);

	return !then || g_str_equal(then, json_text(run->cpu_layout, "name")) ||
	       fail_changed("the layout of CPUs", error);
}

bool record_check_unchanged(struct run *run, GError **error)
{
	g_autoptr(cJSON) host_then = run_dir_load(run->path, RUN_FILE_HOST, error);
	g_autoptr(cJSON) images = host_then ? describe_same_images(run, error) : NULL;
	g_autoptr(cJSON) systems = images ? describe_systems(run, error) : NULL;

	return systems && check_host(host_then, run->host, error) &&
	       check_layout(run, host_then, error) && check_manifests(run, error) &&
	       check_items(json_get(run->header, "systems"), systems, error) &&
	       check_items(json_get(run->header, "images"), images, error);
}
