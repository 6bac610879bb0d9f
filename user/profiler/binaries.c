#include "profiler/binaries.h"

#include "base/fd.h"
#include "symbols/elf_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* At the start, enough for the headers and the build id. That id leaves out the names at the end.
 */
#define END_BYTES 4096

struct binaries {
	GHashTable *by_place;	 /* of struct binary */
	GHashTable *by_contents; /* of struct elf_file */
};

struct binaries *binaries_new(void)
{
	struct binaries *binaries = g_new(struct binaries, 1);

	binaries->by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	binaries->by_contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						      (GDestroyNotify)elf_file_free);
	return binaries;
}

void binaries_free(struct binaries *binaries)
{
	if (!binaries)
		return;
	g_hash_table_unref(binaries->by_place);
	g_hash_table_unref(binaries->by_contents);
	g_free(binaries);
}

static char *checksum_of_ends(int fd, off_t size)
{
	const off_t offsets[] = { 0, MAX(0, size - END_BYTES) };
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
	guchar bytes[END_BYTES];

	for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
		ssize_t length = pread(fd, bytes, sizeof(bytes), offsets[i]);

		g_checksum_update(checksum, bytes, MAX(length, 0));
	}
	return g_strdup(g_checksum_get_string(checksum));
}

/* Each trial has a new root, and each run of runc a new copy in memory, of the same files. */
static const struct elf_file *read_once(struct binaries *binaries, int fd,
					const struct stat *status)
{
	g_autofree char *checksum = checksum_of_ends(fd, status->st_size);
	g_autofree char *key = g_strdup_printf("%s %jd %jd", checksum, (intmax_t)status->st_size,
					       (intmax_t)(status->st_nlink ? status->st_mtime : 0));
	struct elf_file *file = g_hash_table_lookup(binaries->by_contents, key);

	if (!file) {
		file = elf_file_read(fd, DEBUG_FOLDER);
		g_hash_table_insert(binaries->by_contents, g_steal_pointer(&key), file);
	}
	return file;
}

/* Closes @handle, an O_PATH. A container decides what lies at a path, so it is checked first. */
static const struct elf_file *read_if_same(struct binaries *binaries, int handle,
					   const struct mapped_code *code)
{
	auto_fd int checked = handle, fd = -1;
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", checked);
	struct stat status;

	if (fstat(checked, &status) || !S_ISREG(status.st_mode) || status.st_ino != code->inode)
		return NULL;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOATIME | O_CLOEXEC);
	return fd < 0 ? NULL : read_once(binaries, fd, &status);
}

static int find_mapped(pid_t pid, const struct mapped_code *code)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
						code->start, code->end);

	return open(path, O_PATH | O_CLOEXEC);
}

static int find_under(pid_t pid, const char *top, const char *path)
{
	g_autofree char *top_path = g_strdup_printf("/proc/%d/%s", pid, top);
	auto_fd int root = open(top_path, O_PATH | O_NOFOLLOW | O_DIRECTORY | O_CLOEXEC);
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };

	return syscall(SYS_openat2, root, path, &how, sizeof(how));
}

/* A shim works in its container's bundle, where the root outlasts the container's processes. */
static const struct elf_file *reach_through(struct binaries *binaries,
					    const struct mapped_code *code, pid_t pid)
{
	return read_if_same(binaries, find_under(pid, "root/.", code->path), code)
		       ?: read_if_same(binaries, find_under(pid, "cwd/rootfs", code->path), code);
}

static const struct elf_file *reach(struct binaries *binaries, const struct mapped_code *code,
				    pid_t pid, const pid_t *relatives)
{
	const struct elf_file *file = read_if_same(binaries, find_mapped(pid, code), code)
					      ?: reach_through(binaries, code, pid);

	for (; !file && *relatives; relatives++)
		file = reach_through(binaries, code, *relatives);
	return file;
}

static const char *unnamed_in(const struct mapped_code *code)
{
	g_autofree char *name = g_path_get_basename(code->path);
	g_autofree char *frame = NULL;

	if (!code->inode)
		return g_intern_string(g_str_equal(code->path, "[vdso]") ? code->path
									 : "[anonymous code]");
	/* runc starts itself through a mount of its own file, which it has detached. */
	if (g_str_equal(name, "/"))
		return g_intern_static_string("[unknown in a detached file]");
	if (g_str_has_suffix(name, " (deleted)"))
		*strrchr(name, ' ') = '\0';
	frame = g_strdup_printf("[unknown in %s]", name);
	return g_intern_string(frame);
}

const struct binary *binaries_find(struct binaries *binaries, const struct mapped_code *code,
				   pid_t pid, const pid_t *relatives)
{
	g_autofree char *place =
		g_strdup_printf("%" PRIx64 " %" PRIx64 " %" PRIx64 " %s", code->device, code->inode,
				code->generation, code->path);
	struct binary *binary = g_hash_table_lookup(binaries->by_place, place);

	if (!binary) {
		binary = g_new0(struct binary, 1);
		binary->unnamed = unnamed_in(code);
		g_hash_table_insert(binaries->by_place, g_steal_pointer(&place), binary);
	}
	if (!binary->functions && code->inode)
		binary->functions = reach(binaries, code, pid, relatives);
	return binary;
}

void binaries_forget_places(struct binaries *binaries)
{
	g_hash_table_remove_all(binaries->by_place);
}
