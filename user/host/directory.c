#include "host/directory.h"

#include "base/fd.h"
#include "base/lookup.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

/* A walk holds a descriptor for each level. */
#define MAX_DEPTH 64

int directory_open_beneath(int parent, const char *path, int flags)
{
	return lookup_open(parent, path, flags,
			   RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
}

int directory_open_parent(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);

	return lookup_open(AT_FDCWD, parent, O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
}

GPtrArray *directory_list(int directory)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	DIR *stream = fdopendir(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	const struct dirent *entry;

	if (!stream)
		return names;
	while ((entry = readdir(stream)))
		if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
			g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(stream);
	return names;
}

char *directory_resolve(const char *path, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *parent = g_path_get_dirname(absolute);
	g_autofree char *name = g_path_get_basename(absolute);
	g_autofree char *real = realpath(parent, NULL);

	if (!real) {
		fail_errno(error, "finding %s", parent);
		return NULL;
	}
	return g_build_filename(real, name, NULL);
}

/* A chmod() afterwards would follow a link that had been put in its place. */
static bool make_with_mode(const char *path, mode_t mode)
{
	mode_t mask = umask(0);
	bool made = mkdir(path, mode) == 0;

	umask(mask);
	return made;
}

bool directory_create(const char *path, mode_t mode, struct journal *journal, GError **error)
{
	g_autofree char *real = directory_resolve(path, error);
	unsigned int position = journal_position(journal);
	struct stat status;

	if (!real)
		return false;
	if (lstat(real, &status) == 0)
		return fail(error, ERROR_FAILED, "creating %s: it exists already", path);
	if (!journal_add(journal, error, "directory", "path", real, NULL))
		return false;
	if (!make_with_mode(real, mode)) {
		fail_errno(error, "creating %s", path);
		journal_settle(journal, position);
		return false;
	}
	return true;
}

struct removal {
	int top;
	unsigned int lifted; /* subtrees that lay too deep, and were moved into @top */
};

static bool remove_entry(struct removal *removal, int parent, const char *name, unsigned int depth);

/* Goes on past a failure, and leaves errno set to its cause. */
static bool remove_contents(struct removal *removal, int directory, unsigned int depth)
{
	g_autoptr(GPtrArray) names = directory_list(directory);
	int cause = 0;

	for (unsigned int i = 0; i < names->len; i++)
		if (!remove_entry(removal, directory, names->pdata[i], depth + 1))
			cause = errno;
	errno = cause;
	return !cause;
}

static bool remove_entry(struct removal *removal, int parent, const char *name, unsigned int depth)
{
	auto_fd int directory = -1;

	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return true;
	if (errno != EISDIR)
		return false;
	if (depth > MAX_DEPTH) {
		g_autofree char *unique = g_uuid_string_random();

		removal->lifted++;
		return renameat(parent, name, removal->top, unique) == 0;
	}
	directory = directory_open_beneath(parent, name, O_PATH | O_DIRECTORY);
	return directory >= 0 && remove_contents(removal, directory, depth) &&
	       unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

static bool remove_tree(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	auto_fd int parent = directory_open_parent(path);
	auto_fd int top =
		parent < 0 ? -1 : directory_open_beneath(parent, name, O_PATH | O_DIRECTORY);
	struct removal removal = { .top = top };

	if (top < 0 && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
		return false;
	if (top < 0)
		return parent < 0 || remove_entry(&removal, parent, name, 0);
	do {
		removal.lifted = 0;
		if (!remove_contents(&removal, top, 0))
			return false;
	} while (removal.lifted);
	return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool directory_remove(const char *path, GError **error)
{
	if (remove_tree(path))
		return true;
	if (errno == EXDEV || errno == EBUSY)
		return fail(error, ERROR_FAILED, "removing %s: something is mounted in it", path);
	return fail_errno(error, "removing %s", path);
}

bool directory_undo(const cJSON *details, GError **error)
{
	return directory_remove(json_text(details, "path"), error);
}

/* Opening a device or a FIFO has effects, so the type is checked on a descriptor that has none. */
static bool evict(int handle, bool shared_too, unsigned int depth)
{
	g_autoptr(GPtrArray) names = NULL;
	struct stat status;

	if (fstat(handle, &status) < 0)
		return false;
	if (S_ISREG(status.st_mode) && (shared_too || status.st_nlink == 1)) {
		g_autofree char *same = g_strdup_printf("/proc/self/fd/%d", handle);
		auto_fd int file = open(same, O_RDONLY | O_CLOEXEC);

		return file >= 0 && fdatasync(file) == 0 &&
		       (errno = posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED)) == 0;
	}
	if (!S_ISDIR(status.st_mode))
		return true;
	if (depth > MAX_DEPTH) {
		errno = ENAMETOOLONG;
		return false;
	}
	names = directory_list(handle);
	for (unsigned int i = 0; i < names->len; i++) {
		auto_fd int entry =
			directory_open_beneath(handle, names->pdata[i], O_PATH | O_NOFOLLOW);

		if (entry < 0 ? errno != ENOENT && errno != EXDEV
			      : !evict(entry, shared_too, depth + 1))
			return false;
	}
	return true;
}

static bool evict_tree(const char *path, bool shared_too, GError **error)
{
	auto_fd int top = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);

	if (top < 0 || !evict(top, shared_too, 0))
		return fail_errno(error, "evicting %s from the page cache", path);
	return true;
}

bool directory_evict(const char *path, GError **error)
{
	return evict_tree(path, true, error);
}

bool directory_evict_unshared(const char *path, GError **error)
{
	return evict_tree(path, false, error);
}
