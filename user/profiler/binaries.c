#include "profiler/binaries.h"

#include "base/clock.h"
#include "base/fd.h"
#include "base/lookup.h"
#include "profiler/copied_pages.h"

#include <fcntl.h>
#include <inttypes.h>

/* A file can be written anew in its place, and a new one often gets the inode of the old. */
struct version {
	struct binary binary;
	int64_t first_mapped_ns;
	int64_t checked_ns; /* when it was last found in its place */
	int64_t ctime_ns;
};

struct binaries {
	struct symbol_files *files;
	struct copied_pages *copied_pages;
	GPtrArray *versions;
	GHashTable *latest; /* by place */
};

struct binaries *binaries_new(struct symbol_files *files)
{
	struct binaries binaries = { files, copied_pages_new(files),
				     g_ptr_array_new_with_free_func(g_free),
				     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };

	return g_memdup2(&binaries, sizeof(binaries));
}

void binaries_free(struct binaries *binaries)
{
	if (!binaries)
		return;
	copied_pages_free(binaries->copied_pages);
	g_ptr_array_unref(binaries->versions);
	g_hash_table_unref(binaries->latest);
	symbol_files_release(binaries->files);
	g_free(binaries);
}

unsigned int binaries_count(const struct binaries *binaries)
{
	return binaries->versions->len;
}

static int64_t ns_of(struct statx_timestamp time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* A time in the future is another clock's. */
static bool is_since(struct statx_timestamp time, int64_t since_ns)
{
	uint64_t age_ns = (uint64_t)g_get_real_time() * NS_PER_US - ns_of(time);

	return age_ns < (uint64_t)(clock_now_ns() - since_ns);
}

/* `cp -p` changes only the ctime. So does unlinking, as a program may do with a mapped library. */
static bool was_written_since(const struct statx *status, int64_t since_ns)
{
	return status->stx_nlink ? is_since(status->stx_ctime, since_ns)
				 : is_since(status->stx_mtime, since_ns) ||
					   is_since(status->stx_btime, since_ns);
}

/* Returns @handle, or closes it and returns -1. */
static int if_mapped(int handle, const struct code_event *mapping, struct statx *status)
{
	auto_fd int checked = handle;

	return checked >= 0 && handle_is_regular(checked, status) &&
			       status->stx_ino == mapping->code.inode &&
			       !was_written_since(status, mapping->time_ns)
		       ? g_steal_fd(&checked)
		       : -1;
}

static int find_mapped(const struct code_event *mapping)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
				mapping->code.start, mapping->code.end);

	return open(path, O_PATH | O_CLOEXEC);
}

static int find_under(pid_t pid, const char *top, const char *path)
{
	g_autofree char *top_path = g_strdup_printf("/proc/%d/%s", pid, top);
	auto_fd int root = open(top_path, O_PATH | O_NOFOLLOW | O_DIRECTORY | O_CLOEXEC);

	return root < 0 ? -1
			: lookup_open(root, path, O_PATH, RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS);
}

/* A shim works in its container's bundle, where the root outlasts the container's processes. */
static int reach_through(pid_t pid, const struct code_event *mapping, struct statx *status)
{
	const char *path = mapping->code.path;
	int handle = if_mapped(find_under(pid, "root/.", path), mapping, status);

	return handle >= 0 ? handle
			   : if_mapped(find_under(pid, "cwd/rootfs", path), mapping, status);
}

static int reach(const struct code_event *mapping, const pid_t *relatives, struct statx *status)
{
	int handle = if_mapped(find_mapped(mapping), mapping, status);

	if (handle < 0)
		handle = reach_through(mapping->pid, mapping, status);
	for (; handle < 0 && *relatives; relatives++)
		handle = reach_through(*relatives, mapping, status);
	return handle;
}

/* NULL if the file is out of reach. @known may be NULL too. */
static const struct elf_file *functions_of(struct binaries *binaries, const struct version *known,
					   const struct code_event *mapping, const pid_t *relatives,
					   struct statx *status)
{
	auto_fd int handle = mapping->code.inode ? reach(mapping, relatives, status) : -1, fd = -1;

	if (handle < 0)
		return NULL;
	if (known && known->binary.functions && known->ctime_ns == ns_of(status->stx_ctime))
		return known->binary.functions;
	fd = handle_open(handle);
	return fd < 0 ? NULL : symbol_files_read(binaries->files, fd, status);
}

static struct version *add_version(struct binaries *binaries, const char *place,
				   const struct code_event *mapping)
{
	const struct mapped_code *code = &mapping->code;
	struct version *version = g_new0(struct version, 1);

	version->binary = binary_of(code->path);
	if (!code->inode)
		version->binary.unnamed = g_intern_string(
			g_str_equal(code->path, "[vdso]") ? code->path : "[anonymous code]");
	version->first_mapped_ns = mapping->time_ns;
	g_ptr_array_add(binaries->versions, version);
	g_hash_table_insert(binaries->latest, g_strdup(place), version);
	return version;
}

static const struct binary *find_file(struct binaries *binaries, const struct code_event *mapping,
				      const pid_t *relatives)
{
	const struct mapped_code *code = &mapping->code;
	g_autofree char *place =
		g_strdup_printf("%" PRIx64 " %" PRIx64 " %" PRIx64 " %s", code->device, code->inode,
				code->generation, code->path);
	struct version *version = g_hash_table_lookup(binaries->latest, place);
	int64_t now_ns = clock_now_ns();
	const struct elf_file *functions;
	struct statx status = { 0 };

	if (version && version->binary.functions && mapping->time_ns <= version->checked_ns)
		return &version->binary;
	functions = functions_of(binaries, version, mapping, relatives, &status);
	/* Earlier mappings that found no file get this one, unless it is younger than they are. */
	if (!version ||
	    (version->binary.functions
		     ? version->binary.functions != functions
		     : functions && was_written_since(&status, version->first_mapped_ns)))
		version = add_version(binaries, place, mapping);
	version->binary.functions = functions;
	version->checked_ns = now_ns;
	version->ctime_ns = ns_of(status.stx_ctime);
	return &version->binary;
}

const struct binary *binaries_find(struct binaries *binaries, const struct code_event *mapping,
				   const pid_t *relatives)
{
	auto_fd int memory = may_be_copied_page(&mapping->code) ? find_mapped(mapping) : -1;

	return (memory < 0 ? NULL : copied_pages_find(binaries->copied_pages, mapping, memory))
		       ?: find_file(binaries, mapping, relatives);
}
