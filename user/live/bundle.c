#include "live/bundle.h"

#include "base/fd.h"
#include "base/json.h"
#include "base/lookup.h"
#include "host/proc/kernel_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#define FILE_LIMIT_BYTES (4 << 20)
#define NAME_LIMIT_BYTES 253

void bundle_names_clear(struct bundle_names *names)
{
	for (int i = 0; i < ANNOTATION_COUNT; i++)
		g_clear_pointer(&names->text[i], g_free);
}

/* An absolute @path is in the shim's root, and any other starts at its working folder. */
static int find(const struct bundle *bundle, const char *path)
{
	bool absolute = g_path_is_absolute(path);
	g_autofree char *link =
		g_strdup_printf("%s/%d/%s", bundle->proc, bundle->shim, absolute ? "root" : "cwd");
	auto_fd int start = open(link, O_PATH | O_CLOEXEC);

	return lookup_open(start, path, O_PATH | O_NOFOLLOW,
			   RESOLVE_NO_MAGICLINKS | (absolute ? RESOLVE_IN_ROOT : 0));
}

static bool is_for_shim(const struct bundle *bundle, const struct stat *status)
{
	g_autofree char *text = kernel_file_read("%s/%d/status", bundle->proc, bundle->shim);
	double user = kernel_text_number(text, "Uid");

	return user == 0 || user == status->st_uid;
}

/* Anyone can start a program under a shim's name, and point it at links, pipes and others' files.
 */
static char *read_plain_file(const struct bundle *bundle, const char *path)
{
	auto_fd int found = find(bundle, path), file = -1;
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", found), *text = NULL;
	struct stat status;

	if (fstat(found, &status) || !S_ISREG(status.st_mode) ||
	    status.st_size > FILE_LIMIT_BYTES || !is_for_shim(bundle, &status))
		return NULL;
	file = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	text = g_malloc0(status.st_size + 1);
	return read(file, text, status.st_size) >= 0 ? g_steal_pointer(&text) : NULL;
}

static cJSON *read_json(const struct bundle *bundle, const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *text = read_plain_file(bundle, path);

	return text ? cJSON_Parse(text) : NULL;
}

static char *copy_name(const char *value)
{
	return value && *value ? g_strndup(value, NAME_LIMIT_BYTES) : NULL;
}

static bool shim_lives(const struct bundle *bundle)
{
	auto_fd int root = find(bundle, "/");

	return root >= 0;
}

static char *read_name_file(const struct bundle *bundle, const cJSON *spec, const char *id)
{
	const struct name_file *name_file = &bundle->engine->name_file;
	g_autoptr(GString) path = g_string_new(name_file->path);
	const cJSON *mount;

	g_string_replace(path, "${id}", id, 0);
	cJSON_ArrayForEach(mount, json_get(spec, "mounts")) {
		const char *source = json_text(mount, "source"), *name;
		g_autofree char *folder = source ? g_path_get_dirname(source) : NULL;
		g_autoptr(cJSON) record = NULL;

		if (!folder ||
		    !g_strv_contains(name_file->beside, json_text(mount, "destination") ?: ""))
			continue;
		record = read_json(bundle, folder, path->str);
		name = json_text(record, name_file->member);
		if (name)
			return copy_name(name + (*name == '/'));
	}
	return NULL;
}

static void take_annotations(const struct engine *engine, const cJSON *spec,
			     struct bundle_names *names)
{
	for (int i = 0; i < ANNOTATION_COUNT; i++)
		for (const char **key = engine->annotations[i]; key && *key && !names->text[i];
		     key++)
			names->text[i] = copy_name(json_text(json_get(spec, "annotations"), *key));
}

bool bundle_read_names(const struct bundle *bundle, const char *id, struct bundle_names *names)
{
	g_autoptr(cJSON) spec = read_json(bundle, bundle->path ?: ".", "config.json");

	take_annotations(bundle->engine, spec, names);
	if (!spec || !bundle->engine->name_file.path || names->text[ANNOTATION_NAME] ||
	    names->text[ANNOTATION_POD_ID])
		return spec;
	names->text[ANNOTATION_NAME] = read_name_file(bundle, spec, id);
	/* containerd's first shim only starts the second, and may end between the two files. */
	return names->text[ANNOTATION_NAME] || shim_lives(bundle);
}

bool bundle_read_names_beside(const struct bundle *bundle, const char *id,
			      struct bundle_names *names)
{
	g_autofree char *folder = g_build_filename(bundle->path ?: ".", "..", id, NULL);
	g_autoptr(cJSON) spec = read_json(bundle, folder, "config.json");

	take_annotations(bundle->engine, spec, names);
	return spec;
}

GDir *bundle_list_beside(const struct bundle *bundle)
{
	g_autofree char *path = g_build_filename(bundle->path ?: ".", "..", NULL);
	auto_fd int folder = find(bundle, path);
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", folder);

	return g_dir_open(link, 0, NULL);
}

char *bundle_read_runtime(const struct bundle *bundle)
{
	const struct runtime_file *file = &bundle->engine->runtime_file;
	g_autofree char *path = g_build_filename(bundle->path ?: ".", file->name, NULL);
	g_autofree char *text = file->name ? read_plain_file(bundle, path) : NULL;

	if (!text)
		return NULL;
	return *g_strstrip(text) && strlen(text) < PATH_MAX ? g_path_get_basename(text)
							    : g_strdup(file->if_empty);
}
