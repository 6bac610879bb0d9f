#include "trial/run_context.h"

#include "backend/cleanup.h"
#include "backend/containerd/export.h"
#include "base/paths.h"
#include "host/directory.h"
#include "host/directory_copy.h"

static const struct backend_ops *const backend_table[RUN_CONTEXT_BACKEND_COUNT] = {
	&backend_native,
	&backend_containerd,
};

struct description {
	cJSON *facts; /* or */
	GError *error;
};

static void description_free(gpointer data)
{
	struct description *description = data;

	cJSON_Delete(description->facts);
	g_clear_error(&description->error);
	g_free(description);
}

/* A failure is kept too, or every trial would wait for the same dead registry. */
struct obtained {
	struct image *image; /* or */
	GError *error;
};

static void obtained_free(gpointer data)
{
	struct obtained *obtained = data;

	g_clear_pointer(&obtained->image, image_free);
	g_clear_error(&obtained->error);
	g_free(obtained);
}

static void preparation_free(gpointer data)
{
	struct preparation *preparation = data;

	image_free(preparation->image);
	g_free(preparation->root_writes);
	g_free(preparation->volume_dir);
	g_clear_error(&preparation->error);
	g_free(preparation);
}

struct journal *run_context_open_journal(GError **error)
{
	g_autofree char *folder = paths_state(NULL);
	g_autofree char *path = paths_state("journal");

	if (g_mkdir_with_parents(folder, 0700)) {
		fail_errno(error, "creating %s", folder);
		return NULL;
	}
	return journal_open(path, error);
}

struct run_context *run_context_new(const struct run_settings *settings, const GPtrArray *systems,
				    const char *log_dir)
{
	struct run_context *run_context = g_new0(struct run_context, 1);

	run_context->id = g_strdup_printf("%08x", g_random_int());
	run_context->scratch_dir =
		g_strdup_printf("%s/ovtrace-%s", settings->data_dir, run_context->id);
	run_context->log_dir =
		g_canonicalize_filename(log_dir ? log_dir : run_context->scratch_dir, NULL);
	run_context->images = g_hash_table_new_full(NULL, NULL, NULL, obtained_free);
	run_context->descriptions = g_hash_table_new_full(NULL, NULL, NULL, description_free);
	run_context->loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	run_context->preparations =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, preparation_free);
	run_context->backend_options = (struct backend_options){
		.run_id = run_context->id,
		.scratch_dir = run_context->scratch_dir,
		.log_dir = run_context->log_dir,
		.address = settings->address,
		.support_cpus = &run_context->support_cpus,
		.systems = systems,
	};
	return run_context;
}

bool run_context_pin(const struct cpu_layout *layout, GError **error)
{
	return !sched_setaffinity(0, sizeof(layout->ovtrace), &layout->ovtrace) ||
	       fail_errno(error, "pinning ovtrace");
}

bool run_context_open(struct run_context *run_context, const struct run_settings *settings,
		      GError **error)
{
	struct cpu_layout layout;

	run_context->cpus = cpu_offer_new(settings, error);
	if (!run_context->cpus ||
	    !cpus_divide(run_context->cpus, &(struct cpu_needs){ .sandbox_cpus = 1 }, &layout,
			 error))
		return false;
	run_context->support_cpus = layout.support;
	run_context->journal = run_context_open_journal(error);
	run_context->backend_options.journal = run_context->journal;
	if (!run_context->journal)
		return false;
	cleanup_earlier_runs(run_context->journal, &run_context->left_over);
	run_context->first_entry = journal_position(run_context->journal);
	if (!directory_create(run_context->scratch_dir, 0711, run_context->journal, error))
		return false;
	run_context->cgroup = cgroup_create_root(run_context->id, run_context->journal, error);
	if (!run_context->cgroup)
		return false;
	run_context->ledger =
		ledger_open(&(struct ledger_options){ .detail = settings->detail }, error);
	if (!run_context->ledger)
		return false;
	if (settings->profiled &&
	    !(run_context->profiler = profiler_open(run_context->ledger, false, error)))
		return false;
	return run_context_pin(&layout, error);
}

bool run_context_close(struct run_context *run_context, GError **error)
{
	bool clean = !run_context->journal ||
		     cleanup_undo(run_context->journal, run_context->first_entry, error);

	for (int i = 0; i < RUN_CONTEXT_BACKEND_COUNT; i++)
		if (run_context->backends[i])
			backend_table[i]->close(g_steal_pointer(&run_context->backends[i]));
	g_clear_pointer(&run_context->profiler, profiler_close);
	g_clear_pointer(&run_context->ledger, ledger_close);
	g_clear_pointer(&run_context->cgroup, cgroup_free);
	g_clear_pointer(&run_context->journal, journal_close);
	/* A later run context divides the CPUs that ovtrace is then allowed. */
	if (run_context->cpus)
		sched_setaffinity(0, sizeof(cpu_set_t), &run_context->cpus->topology.allowed);
	g_clear_pointer(&run_context->cpus, g_free);
	return clean;
}

void run_context_free(struct run_context *run_context)
{
	if (!run_context)
		return;
	run_context_close(run_context, NULL);
	g_hash_table_unref(run_context->images);
	g_hash_table_unref(run_context->loaded);
	g_hash_table_unref(run_context->preparations);
	g_hash_table_unref(run_context->descriptions);
	g_clear_error(&run_context->left_over);
	g_free(run_context->id);
	g_free(run_context->scratch_dir);
	g_free(run_context->log_dir);
	g_free(run_context);
}

struct backend *run_context_backend(struct run_context *run_context, const struct system *system,
				    GError **error)
{
	for (int i = 0; i < RUN_CONTEXT_BACKEND_COUNT; i++) {
		if (!g_str_equal(backend_table[i]->name, system->backend))
			continue;
		if (!run_context->backends[i])
			run_context->backends[i] =
				backend_table[i]->open(&run_context->backend_options, error);
		return run_context->backends[i];
	}
	fail(error, ERROR_INPUT, "%s: unknown backend \"%s\"", system->source, system->backend);
	return NULL;
}

const cJSON *run_context_describe(struct run_context *run_context, const struct system *system,
				  GError **error)
{
	struct description *description = g_hash_table_lookup(run_context->descriptions, system);

	if (!description) {
		struct backend *backend;

		description = g_new0(struct description, 1);
		g_hash_table_insert(run_context->descriptions, (gpointer)system, description);
		backend = run_context_backend(run_context, system, &description->error);
		if (backend)
			description->facts =
				backend->ops->describe(backend, system, &description->error);
	}
	if (description->error)
		g_propagate_error(error, g_error_copy(description->error));
	return description->facts;
}

static struct image *obtain_image(const struct run_context *run_context, const char *name,
				  GError **error)
{
	g_autofree char *folder = g_build_filename(run_context->scratch_dir, "images", NULL);

	if (g_mkdir_with_parents(folder, 0700)) {
		fail_errno(error, "creating %s", folder);
		return NULL;
	}
	if (g_str_has_prefix(name, IMAGE_IN_CONTAINERD))
		return containerd_export_image(run_context->backend_options.address, name, folder,
					       error);
	return image_obtain(name, folder, error);
}

void run_context_pin_image(struct run_context *run_context, const char *name, const char *digest)
{
	gpointer key = (gpointer)g_intern_string(name);
	g_autofree char *pinned = image_pin_name(name, digest);
	struct obtained *obtained;

	if (g_hash_table_contains(run_context->images, key))
		return;
	obtained = g_new0(struct obtained, 1);
	g_hash_table_insert(run_context->images, key, obtained);
	obtained->image = obtain_image(run_context, pinned, &obtained->error);
}

const struct image *run_context_image(struct run_context *run_context, const char *name,
				      GError **error)
{
	const struct obtained *obtained;

	run_context_pin_image(run_context, name, NULL);
	obtained = g_hash_table_lookup(run_context->images, g_intern_string(name));
	if (obtained->error)
		g_propagate_error(error, g_error_copy(obtained->error));
	return obtained->image;
}

bool run_context_load_image(struct run_context *run_context, const struct system *system,
			    const struct image *image, GError **error)
{
	struct backend *backend = run_context_backend(run_context, system, error);

	if (!backend || !backend->ops->load_image(backend, system, image, error))
		return false;
	if (!g_hash_table_add(run_context->loaded,
			      g_strconcat(system->name, " ", image->manifest.digest, NULL)))
		return true;
	return directory_sync(run_context->scratch_dir, error);
}
