#include "backend/containerd/describe.h"

#include "backend/containerd/apparmor.h"
#include "backend/containerd/daemon.h"
#include "backend/containerd/oci_spec.h"
#include "backend/containerd/pool.h"
#include "backend/containerd/programs.h"
#include "backend/containerd/runtime_config.h"
#include "backend/containerd/serial_guest.h"
#include "base/clock.h"
#include "base/process.h"
#include "guest/drivers.h"
#include "host/cgroup/hierarchy.h"

#define PROBE_TIMEOUT_NS (60 * NS_PER_S)
#define VERSION_TIMEOUT_NS (10 * NS_PER_S)

static bool unavailable(const GError *cause, const char *remedy, GError **error)
{
	if (error_is(cause, ERROR_INTERRUPTED))
		return fail(error, ERROR_INTERRUPTED, "%s", cause->message);
	return fail(error, ERROR_UNAVAILABLE, "%s%s%s", cause->message, remedy ? "; " : "",
		    remedy ?: "");
}

static bool check_host(const struct system *system, const char *address, GError **error)
{
	g_autoptr(GArray) hierarchies = hierarchy_list();
	g_autofree char *folder =
		system->config_mount ? g_path_get_dirname(system->config_mount) : NULL;

	if (system->refuses_hybrid_cgroups && !g_strcmp0(hierarchy_mode(hierarchies), "hybrid"))
		return fail(error, ERROR_UNAVAILABLE,
			    "%s refuses this host's hybrid cgroups; boot with "
			    "systemd.unified_cgroup_hierarchy=1",
			    system->family);
	if (folder && address)
		return fail(error, ERROR_UNAVAILABLE,
			    "%s needs a %s of its own, which takes a private containerd; drop "
			    "--address",
			    system->name, system->config_mount);
	if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
		return fail(error, ERROR_UNAVAILABLE, "%s does not exist; create it", folder);
	return address || !pool_is_needed(system) || pool_check_host(error);
}

static bool has_version(const struct system *system, const char *purpose)
{
	/* Where a shim calls a runtime, it has no --version. */
	return system_map_get(system->programs, purpose) ||
	       g_str_equal(purpose, system->binary ? "runtime" : "shim");
}

static bool add_drivers(cJSON *all, const struct system *system, GError **error)
{
	g_autoptr(GPtrArray) drivers = serial_guest_drivers(system, error);

	for (guint i = 0; drivers && i < drivers->len; i++) {
		cJSON *file = programs_describe(drivers->pdata[i], false, error);

		if (!file)
			return false;
		cJSON_AddItemToObject(all, strrchr(drivers->pdata[i], '/') + 1, file);
	}
	return drivers;
}

static void add_kernel_version(cJSON *file, const char *path)
{
	g_autofree char *release = drivers_release_of(path);

	json_add_text(file, "version", release);
}

static bool add_files(cJSON *facts, const struct system *system, char **files, GError **error)
{
	cJSON *all = cJSON_AddObjectToObject(facts, "files");
	const cJSON *main_program;

	for (char **pair = files; *pair; pair += 2) {
		cJSON *file = programs_describe(pair[1], has_version(system, pair[0]), error);

		if (!file)
			return false;
		if (g_str_equal(pair[0], "kernel") || !g_strcmp0(pair[0], system->guest_kernel))
			add_kernel_version(file, pair[1]);
		cJSON_AddItemToObject(all, pair[0], file);
	}
	main_program = json_get(all, system->binary ? "runtime" : "shim");
	json_add_text(facts, "version", json_text(main_program, "version"));
	json_add_text(facts, "sha256", json_text(main_program, "sha256"));
	return add_drivers(all, system, error);
}

static bool add_probe(cJSON *facts, const struct system *system, GError **error)
{
	g_auto(GStrv) argv = g_strdupv((char **)system->probe);
	g_autofree char *name = g_steal_pointer(&argv[0]);
	g_autofree char *output = NULL;

	argv[0] = programs_find(name, NULL) ?: g_strdup(name);
	output = process_run((const char *const *)argv, PROBE_TIMEOUT_NS, error);
	if (output)
		json_add_text(facts, "probe", g_strstrip(output));
	return output;
}

static char *ask_version(const char *address, GError **error)
{
	g_autoptr(client_t) client = client_obtain(address, "ovtrace");
	auto_message Api__Version *version = NULL;

	if (client_connect(client, error))
		version = client_fetch(client,
				       &(struct rpc){ .method = "Version/Version",
						      .request = API(Empty, empty),
						      .timeout_ns = VERSION_TIMEOUT_NS },
				       &api__version__descriptor, error);
	return version ? g_strjoin(" ", "containerd", version->version, version->revision, NULL)
		       : NULL;
}

static bool add_daemon(cJSON *facts, const char *address, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autofree char *program = address ? NULL : programs_find("containerd", &cause);
	g_autofree char *version = NULL;
	cJSON *daemon = cJSON_AddObjectToObject(facts, "containerd");

	if (cause)
		return unavailable(cause, "install the package containerd", error);
	version = address ? ask_version(address, &cause)
			  : process_run((const char *[]){ program, "--version", NULL },
					VERSION_TIMEOUT_NS, &cause);
	if (!version)
		return unavailable(cause, NULL, error);
	json_add_text(daemon, "version", g_strstrip(version));
	cJSON_AddBoolToObject(daemon, "private", !address);
	json_add_text(daemon, "config", address ? NULL : daemon_settings);
	return true;
}

static void add_map(cJSON *object, const char **map)
{
	for (; map && *map; map += 2)
		json_add_text(object, map[0], map[1]);
}

static void add_settings(cJSON *facts, const struct system *system)
{
	g_autofree char *config = runtime_config_settings(system->config_file);

	json_add_text(facts, "handler", system->handler);
	json_add_text(facts, "snapshotter", system->snapshotter);
	json_add_text(facts, "volume", volume_kind_names[system->volume]);
	json_add_text(facts, "limited_by", limited_by_names[system->limited_by]);
	apparmor_describe(facts, system);
	json_add_text(facts, "config", config);
	json_add_text(facts, "config_text", system->config_text);
	if (system->offline_config_text)
		json_add_text(facts, "offline_config_text", system->offline_config_text);
	add_map(cJSON_AddObjectToObject(facts, "flags"), system->flags);
	add_map(cJSON_AddObjectToObject(facts, "annotations"), system->annotations);
	add_map(cJSON_AddObjectToObject(facts, "settings"), system->facts);
}

/* A configuration file may set any flag, so with one the binary's default tells nothing. */
static void add_default_flags(cJSON *facts, const struct system *system)
{
	const char *binary = json_text(json_get(json_get(facts, "files"), "runtime"), "path");
	cJSON *defaults;

	if (!system->asked_flags || !binary)
		return;
	defaults = cJSON_AddObjectToObject(facts, "default_flags");
	for (const char **flag = system->asked_flags; *flag; flag++) {
		g_autofree char *value =
			system->config_file ? NULL : programs_flag_default(binary, *flag);

		json_add_text(defaults, *flag, value);
	}
}

/* One checksum for all that the runtime is told, the seccomp profile included. */
static void add_config_checksum(cJSON *facts)
{
	static const char *const parts[] = { "handler",	    "snapshotter",	   "config",
					     "config_text", "offline_config_text", "flags",
					     "annotations" };
	g_autoptr(cJSON) all = oci_spec_load_defaults(NULL);
	g_autofree char *checksum = NULL;
	g_autofree char *text = NULL;

	for (size_t i = 0; all && i < G_N_ELEMENTS(parts); i++)
		cJSON_AddItemToObject(all, parts[i],
				      cJSON_Duplicate(json_get(facts, parts[i]), true));
	text = cJSON_PrintUnformatted(all);
	checksum = text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
	json_add_text(facts, "config_sha256", checksum);
}

cJSON *describe_system(const struct system *system, const char *address, GError **error)
{
	g_autoptr(cJSON) facts = cJSON_CreateObject();
	g_autoptr(GError) cause = NULL;
	g_auto(GStrv) files = programs_list(system, &cause);

	if (files && !(check_host(system, address, error) && add_daemon(facts, address, error) &&
		       add_files(facts, system, files, error)))
		return NULL;
	if (!files || (system->probe && *system->probe && !add_probe(facts, system, &cause))) {
		unavailable(cause, files ? NULL : system->remedy, error);
		return NULL;
	}
	add_settings(facts, system);
	add_default_flags(facts, system);
	add_config_checksum(facts);
	return g_steal_pointer(&facts);
}
