#include "plan/systems.h"

#include "base/fd.h"
#include "base/paths.h"
#include "base/text.h"
#include "model/role_rule.h"
#include "plan/fields.h"
#include "plan/search_path.h"
#include "plan/system_fields.h"

#include <fcntl.h>
#include <stdlib.h>

#define LONGEST_BASE_CHAIN 16

/* One folder's definitions may build on each other in any order, and on earlier folders'. */
struct loader {
	const GPtrArray *earlier;
	GPtrArray *definitions; /* of struct node, borrowed */
};

static int index_of(const GPtrArray *systems, const char *name)
{
	for (guint i = 0; i < systems->len; i++)
		if (g_str_equal(((const struct system *)systems->pdata[i])->name, name))
			return i;
	return -1;
}

const struct system *systems_find(const GPtrArray *systems, const char *name, GError **error)
{
	g_autofree const char **names = g_new0(const char *, systems->len + 1);
	int index;

	for (guint i = 0; i < systems->len; i++)
		names[i] = ((const struct system *)systems->pdata[i])->name;
	index = text_choose("runtime", name, names, error);
	return index < 0 ? NULL : systems->pdata[index];
}

static const struct node *find_definition(const struct loader *loader, const char *name)
{
	for (guint i = 0; i < loader->definitions->len; i++) {
		const struct node *definition = loader->definitions->pdata[i];

		if (g_str_equal(definition->key, name))
			return definition;
	}
	return NULL;
}

static struct system *build(const struct loader *loader, const struct node *definition, int depth,
			    GError **error);

static struct system *inherit(const struct loader *loader, const struct node *definition, int depth,
			      GError **error)
{
	const struct node *base = node_get(definition, "base");
	const struct node *sibling;
	const struct system *known;

	if (!base)
		return g_memdup2(
			&(struct system){
				.family = g_intern_string(definition->key),
				.backend = "containerd",
				.snapshotter = "overlayfs",
				.events = UINT32_MAX,
				.rules = g_array_new(FALSE, TRUE, sizeof(struct role_rule)),
			},
			sizeof(struct system));
	if (!node_expect(base, NODE_TEXT, error))
		return NULL;
	if (depth > LONGEST_BASE_CHAIN) {
		node_fail(base, error, "the bases of \"%s\" form a circle, or a chain of over %d",
			  definition->key, LONGEST_BASE_CHAIN);
		return NULL;
	}
	sibling = find_definition(loader, base->text);
	if (sibling && sibling != definition)
		return build(loader, sibling, depth + 1, error);
	known = systems_find(loader->earlier, base->text, error);
	return node_blame(base, known, error) ? system_copy(known) : NULL;
}

static void add_to_checksum(GChecksum *checksum, const struct node *node)
{
	const char *texts[] = { node->key ?: "", node->text ?: "" };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_checksum_update(checksum, (const guchar *)texts[i], strlen(texts[i]) + 1);
	for (guint i = 0; i < node->children->len; i++)
		add_to_checksum(checksum, node->children->pdata[i]);
	g_checksum_update(checksum, (const guchar *)"]", 1);
}

static const char *checksum_of(const struct node *definition, const char *base_checksum)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

	g_checksum_update(checksum, (const guchar *)(base_checksum ?: ""), -1);
	add_to_checksum(checksum, definition);
	return g_intern_string(g_checksum_get_string(checksum));
}

static struct system *build(const struct loader *loader, const struct node *definition, int depth,
			    GError **error)
{
	g_autoptr(system_t) system = inherit(loader, definition, depth, error);

	if (!system)
		return NULL;
	/* A variant neither joins default runs unasked, nor gives way to another's fallback. */
	if (g_strcmp0(system->name, definition->key)) {
		system->by_default = false;
		system->fallback = NULL;
	}
	system->name = g_intern_string(definition->key);
	system->source = definition->file;
	system->checksum = checksum_of(definition, system->checksum);
	return system_fields_read(definition, system, error) ? g_steal_pointer(&system) : NULL;
}

static const char **list_of(const char *text)
{
	return g_memdup2((const char *[]){ g_intern_string(text), NULL }, 2 * sizeof(char *));
}

static bool is_script(const char *path)
{
	auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[2];

	return read(fd, magic, sizeof(magic)) == sizeof(magic) &&
	       !memcmp(magic, "#!", sizeof(magic));
}

/* A script shows only as an argument of its interpreter. What it starts is the runtime's too. */
static void add_script_rules(struct system *system, const char *script)
{
	g_autofree char *path = g_canonicalize_filename(script, NULL);
	const struct role_rule rules[] = {
		{ .role = ROLE_RUNTIME,
		  .parent_roles = ROLE_BIT(ROLE_SHIM) | ROLE_BIT(ROLE_RUNTIME),
		  .arg = list_of(path) },
		{ .role = ROLE_RUNTIME,
		  .parent_roles = ROLE_BIT(ROLE_RUNTIME),
		  .parent_arg = list_of(path) },
	};

	g_array_append_vals(system->rules, rules, G_N_ELEMENTS(rules));
}

/* Whatever a user's build of a runtime is called, it is the runtime. */
static void add_binary_rule(struct system *system)
{
	g_autofree char *found = g_find_program_in_path(system->binary);
	g_autofree char *target = found ? realpath(found, NULL) : NULL;
	g_autofree char *name = g_path_get_basename(target ?: system->binary);
	struct role_rule rule = { .role = ROLE_RUNTIME, .exe = list_of(name) };

	g_array_append_val(system->rules, rule);
	if (found && is_script(found))
		add_script_rules(system, found);
}

static bool finish(const struct node *definition, struct system *system, GError **error)
{
	struct node name = *definition;

	name.kind = NODE_TEXT;
	name.text = definition->key;
	if (!read_name(&name, NULL, &system->name, error))
		return false;
	if (g_str_equal(system->backend, "containerd") && !system->handler)
		return node_fail(definition, error,
				 "\"%s\" needs a \"handler\", or a \"base\" such as runc",
				 system->name);
	if (system->flags && (!system->binary || system->options == OPTIONS_CONFIG_FILE))
		return node_fail(definition, error, "\"%s\" has flags, but no binary to take them",
				 system->name);
	if (system->options == OPTIONS_CONFIG_FILE && !system->config_file)
		return node_fail(definition, error, "\"%s\" needs a \"config_file\"", system->name);
	if (system->guest_kernel && !system_map_get(system->image_files, system->guest_kernel))
		return node_fail(definition, error, "the image_files of \"%s\" lack its kernel, %s",
				 system->name, system->guest_kernel);
	if (system->binary)
		add_binary_rule(system);
	return true;
}

static bool collect(struct loader *loader, const struct node *document, GError **error)
{
	if (!node_expect(document, NODE_MAP, error))
		return false;
	for (guint i = 0; i < document->children->len; i++) {
		struct node *definition = document->children->pdata[i];
		const struct node *earlier = find_definition(loader, definition->key);

		if (definition->kind != NODE_MAP)
			return node_fail(definition, error,
					 "put \"%s\" under the name of a system, as in "
					 "\"my-runc: {base: runc}\"",
					 definition->key);
		if (earlier)
			return node_fail(definition, error, "\"%s\" is already defined at %s:%u",
					 definition->key, earlier->file, earlier->line);
		g_ptr_array_add(loader->definitions, definition);
	}
	return true;
}

static void put(GPtrArray *systems, struct system *system)
{
	int index = index_of(systems, system->name);

	if (index < 0) {
		g_ptr_array_add(systems, system);
		return;
	}
	system_free(systems->pdata[index]);
	systems->pdata[index] = system;
}

bool systems_load_folder(GPtrArray *systems, const char *folder, GError **error)
{
	g_autoptr(GPtrArray) paths = search_path_list(folder, error);
	g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
	g_autoptr(GPtrArray) built = g_ptr_array_new_with_free_func((GDestroyNotify)system_free);
	g_autoptr(GPtrArray) definitions = g_ptr_array_new();
	struct loader loader = { systems, definitions };

	if (!paths)
		return false;
	for (guint i = 0; i < paths->len; i++) {
		g_ptr_array_add(documents, document_load(paths->pdata[i], NULL, error));
		if (!documents->pdata[i] || !collect(&loader, documents->pdata[i], error))
			return false;
	}
	for (guint i = 0; i < definitions->len; i++) {
		const struct node *definition = definitions->pdata[i];
		struct system *system;

		if (definition->key[0] == '.')
			continue;
		system = build(&loader, definition, 0, error);
		g_ptr_array_add(built, system);
		if (!system || !finish(definition, system, error))
			return false;
	}
	for (guint i = 0; i < built->len; i++)
		put(systems, g_steal_pointer(&built->pdata[i]));
	return true;
}

static GPtrArray *load_all(GError **error)
{
	g_autoptr(GPtrArray) systems = g_ptr_array_new_with_free_func((GDestroyNotify)system_free);
	g_auto(GStrv) folders = search_path_folders(DEFINITION_RUNTIME, error);
	g_autofree char *built_in = NULL;

	if (!folders)
		return NULL;
	for (char **folder = folders; *folder; folder++)
		if (!systems_load_folder(systems, *folder, error))
			return NULL;
	if (systems->len)
		return g_steal_pointer(&systems);
	built_in = paths_shared("runtimes");
	fail(error, ERROR_FAILED,
	     "no runtime definitions in %s; use `make install` to move ovtrace", built_in);
	return NULL;
}

GPtrArray *systems_load(GError **error)
{
	static GPtrArray *systems;

	if (!systems)
		systems = load_all(error);
	return systems ? g_ptr_array_ref(systems) : NULL;
}

static bool has_shim(const struct system *system)
{
	g_autofree char *shim = system_shim(system);
	g_autofree char *path = shim ? g_find_program_in_path(shim) : NULL;

	return !shim || path;
}

const struct system *systems_resolve(const GPtrArray *systems, const struct system *system)
{
	const struct system *fallback =
		system->fallback ? systems_find(systems, system->fallback, NULL) : NULL;

	return fallback && !has_shim(system) && has_shim(fallback) ? fallback : system;
}
