#include "explain/path_breakdown.h"

#include "explain/sums.h"
#include "explain/trial_paths.h"
#include "results/summary.h"
#include "store/raw_files.h"
#include "store/stack_file.h"

#include <math.h>

/* The keys of a sum of samples, whose role is the sample's own. */
enum {
	KEY_PROGRAM,
	KEY_THREAD_ROLE,
	KEY_WORK
};

struct gathered {
	struct causes *causes;
	const struct trial_paths *trial;   /* the one that is being added */
	GPtrArray *paths[PATH_KIND_COUNT]; /* each an array of parts */
	GHashTable *samples[PATH_KIND_COUNT];
};

static int by_time(const void *time_ns, const void *element)
{
	const struct path_segment *segment = element;
	int64_t since_ns = *(const int64_t *)time_ns - segment->from_ns;

	return since_ns < 0 ? -1 : since_ns >= segment->part.ns;
}

static void add_sample(struct gathered *gathered, const struct stack_record *record,
		       int64_t time_ns)
{
	const struct trial_paths *trial = gathered->trial;

	for (guint i = 0; i < trial->paths->len; i++) {
		const struct trial_path *path = &g_array_index(trial->paths, struct trial_path, i);
		const struct path_segment *segment =
			bsearch(&time_ns, path->segments->data, path->segments->len,
				sizeof(*segment), by_time);
		struct stack_facts facts;
		struct classification class;

		if (!segment || segment->tid != record->tid || segment->part.state != PATH_RUNNING)
			continue;
		facts = stack_owners_facts(trial->owners, record);
		class = causes_classify(gathered->causes, &facts);
		if (!class.profilers)
			sums_add(gathered->samples[path->kind],
				 (struct sum){ facts.role,
					       { segment->part.program,
						 role_names[segment->part.role], class.cause },
					       1,
					       0 });
	}
}

static void add_samples(const struct stack_record *record, void *gathered)
{
	for (uint64_t i = 0; record->type == STACK_RUNNING && i < record->count; i++)
		add_sample(gathered, record, record->times_ns[i]);
}

static bool add_trial(struct gathered *gathered, const char *folder, const struct system *system,
		      GError **error)
{
	g_autofree char *stacks = g_build_filename(folder, TRIAL_FILE_STACKS, NULL);
	g_autoptr(trial_paths_t) trial = trial_paths_load(folder, system, gathered->causes, error);

	gathered->trial = trial;
	if (!trial || !stack_file_replay(stacks, add_samples, gathered, error))
		return false;
	for (guint i = 0; i < trial->paths->len; i++) {
		const struct trial_path *path = &g_array_index(trial->paths, struct trial_path, i);
		GArray *parts = path_parts_new();

		for (guint j = 0; j < path->segments->len; j++)
			path_parts_add(parts,
				       g_array_index(path->segments, struct path_segment, j).part);
		g_ptr_array_add(gathered->paths[path->kind], parts);
	}
	return true;
}

static bool is_sample_of(const struct sum *sum, const struct path_part *part)
{
	return part->state == PATH_RUNNING && sum->keys[KEY_PROGRAM] == part->program &&
	       sum->keys[KEY_THREAD_ROLE] == role_names[part->role];
}

static void divide_work(struct critical_path *path, unsigned int place, const GPtrArray *samples)
{
	const struct path_part *part = &g_array_index(path->parts, struct path_part, place);
	double total = 0;

	for (guint i = 0; i < samples->len; i++)
		if (is_sample_of(samples->pdata[i], part))
			total += ((const struct sum *)samples->pdata[i])->value;
	for (guint i = 0; i < samples->len; i++) {
		const struct sum *sum = samples->pdata[i];

		if (is_sample_of(sum, part))
			g_array_append_vals(path->work,
					    &(struct path_work){ place, sum->role,
								 sum->keys[KEY_WORK],
								 !g_str_equal(sum->keys[KEY_WORK],
									      CAUSE_UNNAMED),
								 part->ns * sum->value / total },
					    1);
	}
}

static struct critical_path *summarise(const GPtrArray *paths, GHashTable *samples, double ns)
{
	g_autoptr(GPtrArray) sorted = sums_sorted(samples);
	struct critical_path *path = g_new0(struct critical_path, 1);

	path->ns = ns;
	path->count = paths->len;
	for (guint i = 0; i < paths->len; i++)
		path->profiled_ns += path_parts_sum(paths->pdata[i]) / paths->len;
	path->parts = path_parts_combine(paths, ns);
	path->work = g_array_new(FALSE, FALSE, sizeof(struct path_work));
	for (guint i = 0; i < path->parts->len; i++)
		divide_work(path, i, sorted);
	return path;
}

void path_breakdown_fill(struct explanation *explanation, const struct system *system,
			 struct causes *causes)
{
	struct gathered gathered = { .causes = causes };

	for (enum path_kind kind = 0; kind < PATH_KIND_COUNT; kind++) {
		gathered.paths[kind] =
			g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
		gathered.samples[kind] = sums_new();
	}
	for (guint i = 0; i < explanation->profiled->len; i++) {
		const struct result *result = explanation->profiled->pdata[i];
		g_autoptr(GError) error = NULL;

		if (trial_has_paths(result->folder) &&
		    !add_trial(&gathered, result->folder, system, &error))
			explanation_note(explanation, "profiled trial %u has no critical path: %s",
					 result->trial, error->message);
	}
	for (enum path_kind kind = 0; kind < PATH_KIND_COUNT; kind++) {
		double ns = cell_median(explanation->cell, PATH_METRIC(kind)).value;

		if (gathered.paths[kind]->len && ns > 0)
			explanation->paths[kind] =
				summarise(gathered.paths[kind], gathered.samples[kind], ns);
		g_ptr_array_unref(gathered.paths[kind]);
		g_hash_table_unref(gathered.samples[kind]);
	}
}
