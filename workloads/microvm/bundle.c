/*
 * Turns a payload's bundle into its VMM's. runc then does all that is the same for any task:
 * cgroups, namespaces, state, signals and removal.
 */
#include "commands.h"
#include "machine.h"

#include "base/fd.h"
#include "base/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

/* virtiofsd acts as any user of the guest, and the monitor makes the tap. */
#define CAPABILITIES                                                                        \
	"[\"CAP_CHOWN\",\"CAP_DAC_OVERRIDE\",\"CAP_FOWNER\",\"CAP_FSETID\",\"CAP_MKNOD\","  \
	"\"CAP_SETFCAP\",\"CAP_SETGID\",\"CAP_SETUID\",\"CAP_SETPCAP\",\"CAP_SYS_CHROOT\"," \
	"\"CAP_NET_ADMIN\"]"

static const char skeleton[] =
	"{\"ociVersion\":\"1.0.2\",\"root\":{\"path\":\"rootfs\",\"readonly\":true},"
	"\"process\":{\"cwd\":\"/\",\"noNewPrivileges\":true,"
	"\"env\":[\"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\"],"
	"\"capabilities\":{\"bounding\":" CAPABILITIES ",\"permitted\":" CAPABILITIES
	",\"effective\":" CAPABILITIES "}},"
	"\"mounts\":[{\"destination\":\"/proc\",\"type\":\"proc\",\"source\":\"proc\"},"
	"{\"destination\":\"/dev\",\"type\":\"tmpfs\",\"source\":\"tmpfs\"},"
	"{\"destination\":\"/run\",\"type\":\"tmpfs\",\"source\":\"tmpfs\"}],"
	"\"linux\":{\"namespaces\":[{\"type\":\"pid\"},{\"type\":\"mount\"},{\"type\":\"ipc\"}],"
	"\"readonlyPaths\":[\"/proc/sys\",\"/proc/sysrq-trigger\"],\"devices\":[],"
	"\"resources\":{\"cpu\":{},\"devices\":[{\"allow\":false,\"access\":\"rwm\"}]}}}";

static cJSON *member(const cJSON *object, const char *name)
{
	return cJSON_GetObjectItemCaseSensitive(object, name);
}

static void copy_member(cJSON *to, const cJSON *from, const char *name)
{
	if (member(from, name))
		cJSON_AddItemToObject(to, name, cJSON_Duplicate(member(from, name), true));
}

static void add_bind(cJSON *vmm, const char *source, const char *destination, const char *access)
{
	cJSON *mount = json_append_object(member(vmm, "mounts"));

	cJSON_AddStringToObject(mount, "type", "bind");
	cJSON_AddStringToObject(mount, "source", source);
	cJSON_AddStringToObject(mount, "destination", destination);
	cJSON_AddItemToObject(mount, "options",
			      cJSON_CreateStringArray((const char *[]){ "rbind", access }, 2));
}

static void add_programs(cJSON *vmm, const char *spec_path)
{
	static const char *const folders[] = { "/bin", "/etc", "/lib", "/lib64", "/sbin", "/usr" };
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *init = g_strconcat(self, "-init", NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
		if (g_file_test(folders[i], G_FILE_TEST_IS_DIR))
			add_bind(vmm, folders[i], folders[i], "ro");
	add_bind(vmm, self, MONITOR_PROGRAM, "ro");
	add_bind(vmm, init, MONITOR_GUEST_INIT, "ro");
	add_bind(vmm, spec_path, MONITOR_SPEC, "ro");
}

static void add_monitor(cJSON *vmm, const struct machine *machine)
{
	g_autofree char *modules = machine_modules_folder(machine);
	g_autofree char *inner_modules =
		g_strconcat(MONITOR_KERNEL_PREFIX, modules + strlen(machine->prefix), NULL);
	g_autofree char *inner_kernel =
		g_strconcat(MONITOR_KERNEL_PREFIX, machine->kernel + strlen(machine->prefix), NULL);
	const char *argv[] = { MONITOR_PROGRAM, "monitor",
			       "--accelerator", machine->emulated ? "tcg" : "kvm",
			       "--kernel",	inner_kernel };
	cJSON *process = member(vmm, "process");
	cJSON *files = json_append_object(cJSON_AddArrayToObject(process, "rlimits"));
	struct rlimit limit;

	add_bind(vmm, machine->kernel, inner_kernel, "ro");
	add_bind(vmm, modules, inner_modules, "ro");
	cJSON_AddItemToObject(process, "args", cJSON_CreateStringArray(argv, G_N_ELEMENTS(argv)));
	/* virtiofsd holds a descriptor for every file that the guest has looked up. */
	getrlimit(RLIMIT_NOFILE, &limit);
	cJSON_AddStringToObject(files, "type", "RLIMIT_NOFILE");
	cJSON_AddNumberToObject(files, "soft", (double)limit.rlim_max);
	cJSON_AddNumberToObject(files, "hard", (double)limit.rlim_max);
}

static bool add_device(cJSON *vmm, const char *path, GError **error)
{
	cJSON *platform = member(vmm, "linux");
	cJSON *node = json_append_object(member(platform, "devices"));
	cJSON *rule = json_append_object(member(member(platform, "resources"), "devices"));
	struct stat device;

	if (stat(path, &device) < 0)
		return fail_errno(error, "%s", path);
	cJSON_AddStringToObject(node, "path", path);
	cJSON_AddStringToObject(node, "type", "c");
	cJSON_AddNumberToObject(node, "major", major(device.st_rdev));
	cJSON_AddNumberToObject(node, "minor", minor(device.st_rdev));
	copy_member(rule, node, "type");
	copy_member(rule, node, "major");
	copy_member(rule, node, "minor");
	cJSON_AddTrueToObject(rule, "allow");
	cJSON_AddStringToObject(rule, "access", "rw");
	return true;
}

/* The quota and the memory limit size the guest instead, and the VMM's own use comes on top. */
static void add_cgroup(cJSON *vmm, const cJSON *spec)
{
	const cJSON *asked = member(member(spec, "linux"), "resources");
	cJSON *kept = member(member(vmm, "linux"), "resources");

	copy_member(member(vmm, "linux"), member(spec, "linux"), "cgroupsPath");
	copy_member(member(kept, "cpu"), member(asked, "cpu"), "cpus");
	copy_member(member(kept, "cpu"), member(asked, "cpu"), "mems");
	copy_member(kept, asked, "blockIO");
}

static bool is_our_network(const char *path)
{
	struct stat named, ours;

	return stat(path, &named) == 0 && stat("/proc/self/ns/net", &ours) == 0 &&
	       named.st_dev == ours.st_dev && named.st_ino == ours.st_ino;
}

/* The guest takes over the namespace's interface, which must never be the host's. */
static bool add_network(cJSON *vmm, const cJSON *spec, GError **error)
{
	const cJSON *namespace;

	cJSON_ArrayForEach(namespace, member(member(spec, "linux"), "namespaces")) {
		const char *path = json_text(namespace, "path");

		if (g_strcmp0(json_text(namespace, "type"), "network") != 0 ||
		    (path && is_our_network(path)))
			continue;
		cJSON_AddItemToArray(member(member(vmm, "linux"), "namespaces"),
				     cJSON_Duplicate(namespace, true));
		return !path || add_device(vmm, "/dev/net/tun", error);
	}
	return fail(error, ERROR_UNSUPPORTED, "a guest cannot share the host's network");
}

static bool has_option(const cJSON *mount, const char *wanted)
{
	const cJSON *option;

	cJSON_ArrayForEach(option, member(mount, "options"))
		if (g_strcmp0(cJSON_GetStringValue(option), wanted) == 0)
			return true;
	return false;
}

/* runc would follow an image's link from the monitor's root, out of the guest's. */
static bool crosses_link(const char *root, const char *path)
{
	auto_fd int folder = open(root, O_PATH | O_CLOEXEC);
	auto_fd int found =
		lookup_open(folder, path, O_PATH, RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);

	return found < 0 && errno == ELOOP;
}

static bool add_guest_files(cJSON *vmm, const cJSON *spec, const char *bundle, GError **error)
{
	g_autofree char *root = g_canonicalize_filename(
		json_text(member(spec, "root"), "path") ?: "rootfs", bundle);
	const cJSON *mount;

	add_bind(vmm, root, MONITOR_GUEST_ROOT, "rw");
	cJSON_ArrayForEach(mount, member(spec, "mounts")) {
		g_autofree char *path =
			g_canonicalize_filename(json_text(mount, "destination") ?: "/", "/");
		g_autofree char *destination = g_strconcat(MONITOR_GUEST_ROOT, path, NULL);
		g_autofree char *source =
			g_canonicalize_filename(json_text(mount, "source") ?: ".", bundle);

		if (!has_option(mount, "bind") && !has_option(mount, "rbind"))
			continue;
		if (crosses_link(root, path))
			return fail(error, ERROR_UNSUPPORTED,
				    "the mount point %s is behind a symbolic link", path);
		add_bind(vmm, source, destination, has_option(mount, "ro") ? "ro" : "rw");
	}
	return true;
}

static cJSON *describe_vmm(const char *bundle, GError **error)
{
	g_autofree char *spec_path = g_build_filename(bundle, "config.json", NULL);
	g_autoptr(cJSON) spec = json_load(spec_path, error);
	g_autoptr(cJSON) vmm = cJSON_Parse(skeleton);
	g_autoptr(machine_t) machine = NULL;
	const cJSON *annotations = member(spec, "annotations");

	if (!spec)
		return NULL;
	machine = machine_new(json_text(annotations, ANNOTATION_ACCELERATOR),
			      json_text(annotations, ANNOTATION_KERNEL), error);
	if (!machine)
		return NULL;
	add_programs(vmm, spec_path);
	add_monitor(vmm, machine);
	add_cgroup(vmm, spec);
	if (!add_network(vmm, spec, error) || !add_guest_files(vmm, spec, bundle, error))
		return NULL;
	if (!machine->emulated &&
	    (!add_device(vmm, "/dev/kvm", error) || !add_device(vmm, "/dev/vhost-net", error)))
		return NULL;
	return g_steal_pointer(&vmm);
}

char *bundle_wrap(const char *bundle, GError **error)
{
	g_autofree char *outer = g_canonicalize_filename(bundle, NULL);
	g_autofree char *inner = g_build_filename(outer, "microvm", NULL);
	g_autofree char *root = g_build_filename(inner, "rootfs", NULL);
	g_autofree char *path = g_build_filename(inner, "config.json", NULL);
	g_autoptr(cJSON) vmm = describe_vmm(outer, error);

	if (!vmm)
		return NULL;
	if (g_mkdir_with_parents(root, 0755) < 0) {
		fail_errno(error, "creating %s", root);
		return NULL;
	}
	return json_save(path, vmm, error) ? g_steal_pointer(&inner) : NULL;
}
