#include "profiler/symbol_files.h"

#include "symbols/table.h"

#include <fcntl.h>
#include <unistd.h>

/* Enough for the headers and the build id. That id leaves out the names, which are at the end. */
#define END_BYTES 4096

struct symbol_files {
	GHashTable *in_use, *released; /* by contents */
};

static GHashTable *files_by_contents(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)elf_file_free);
}

struct symbol_files *symbol_files_new(void)
{
	struct symbol_files files = { files_by_contents(), files_by_contents() };

	return g_memdup2(&files, sizeof(files));
}

void symbol_files_free(struct symbol_files *files)
{
	g_hash_table_unref(files->in_use);
	g_hash_table_unref(files->released);
	g_free(files);
}

bool handle_is_regular(int handle, struct statx *status)
{
	*status = (struct statx){ 0 };
	return !statx(handle, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, status) &&
	       S_ISREG(status->stx_mode);
}

int handle_open(int handle)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", handle);

	return open(path, O_RDONLY | O_NONBLOCK | O_NOATIME | O_CLOEXEC);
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
const struct elf_file *symbol_files_read(struct symbol_files *files, int fd,
					 const struct statx *status)
{
	g_autofree char *checksum = checksum_of_ends(fd, status->stx_size);
	g_autofree char *key = g_strdup_printf("%s %llu %lld", checksum, status->stx_size,
					       status->stx_nlink ? status->stx_mtime.tv_sec : 0);
	struct elf_file *file = g_hash_table_lookup(files->in_use, key);
	g_autofree char *old_key = NULL;

	if (file)
		return file;
	if (!g_hash_table_steal_extended(files->released, key, (void **)&old_key, (void **)&file)) {
		/* Whether a file gets its names must not depend on the trials before. */
		if (status->stx_size > (MOST_TABLE_BYTES - symbol_tables_bytes()) / 2 ||
		    symbol_tables_bytes() > MOST_TABLE_BYTES / 2)
			g_hash_table_remove_all(files->released);
		file = elf_file_read(fd, DEBUG_FOLDER);
	}
	g_hash_table_insert(files->in_use, g_steal_pointer(&key), file);
	return file;
}

static gboolean move_to(void *key, void *file, void *table)
{
	return g_hash_table_insert(table, key, file);
}

void symbol_files_release(struct symbol_files *files)
{
	g_hash_table_foreach_steal(files->in_use, move_to, files->released);
}
