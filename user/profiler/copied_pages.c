#include "profiler/copied_pages.h"

#include "base/clock.h"
#include "base/fd.h"

#include <fcntl.h>

/* A JIT compiler's pages are in no file, and a Sentry may have thousands open. */
#define MOST_PROMPT_SEARCHES 256
#define PAUSE_PER_SEARCH_TIME 20
#define SHORTEST_FUNCTION 4
#define AMBIGUOUS "[unknown in one of several programs]"

struct program {
	char *checksum; /* of its last page of code; NULL without one */
	uint64_t offset;
	bool matched;
};

struct copied_pages {
	struct symbol_files *files;
	GHashTable *binaries; /* by checksum */
	GHashTable *programs; /* by device, inode and time of change */
	int64_t next_search_ns;
};

static void program_free(void *program)
{
	g_free(((struct program *)program)->checksum);
	g_free(program);
}

struct copied_pages *copied_pages_new(struct symbol_files *files)
{
	struct copied_pages *pages = g_new0(struct copied_pages, 1);

	pages->files = files;
	pages->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	pages->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, program_free);
	return pages;
}

void copied_pages_free(struct copied_pages *pages)
{
	g_hash_table_unref(pages->binaries);
	g_hash_table_unref(pages->programs);
	g_free(pages);
}

bool may_be_copied_page(const struct mapped_code *code)
{
	return code->end - code->start == (uint64_t)getpagesize() &&
	       g_str_has_prefix(code->path, "/memfd:runsc-memory");
}

/* Of the page at @offset, with zeros in place of all after @length bytes. */
static char *checksum_of_page(int fd, uint64_t offset, size_t length)
{
	g_autofree guchar *page = g_malloc0(getpagesize());

	return length && pread(fd, page, length, offset) == (ssize_t)length
		       ? g_compute_checksum_for_data(G_CHECKSUM_SHA1, page, getpagesize())
		       : NULL;
}

static struct program *program_at(struct copied_pages *pages, int handle,
				  const struct statx *status)
{
	g_autofree char *key = g_strdup_printf("%u %u %llu %lld %u", status->stx_dev_major,
					       status->stx_dev_minor, status->stx_ino,
					       status->stx_ctime.tv_sec, status->stx_ctime.tv_nsec);
	struct program *program = g_hash_table_lookup(pages->programs, key);

	if (!program) {
		auto_fd int fd = handle_open(handle);
		uint64_t end = elf_file_code_end(fd);

		program = g_new0(struct program, 1);
		program->offset = end - end % getpagesize();
		program->checksum = checksum_of_page(fd, program->offset, end - program->offset);
		g_hash_table_insert(pages->programs, g_steal_pointer(&key), program);
	}
	return program;
}

/* As when one file is a copy of the other. */
static bool have_same_names(const struct binary *a, const struct binary *b)
{
	for (int offset = 0; offset < getpagesize(); offset += SHORTEST_FUNCTION) {
		const char *name = binary_frame(a, offset), *other = binary_frame(b, offset);

		if (name != other && (name != a->unnamed || other != b->unnamed))
			return false;
	}
	return true;
}

static void try_file(struct copied_pages *pages, const char *link)
{
	auto_fd int handle = open(link, O_PATH | O_CLOEXEC), fd = -1;
	g_autofree char *path = NULL;
	struct program *program;
	struct binary *binary, found;
	struct statx status;

	if (!handle_is_regular(handle, &status) || !(status.stx_mode & (S_IXUSR | S_IXOTH)))
		return;
	program = program_at(pages, handle, &status);
	binary = program->checksum ? g_hash_table_lookup(pages->binaries, program->checksum) : NULL;
	if (!binary || program->matched)
		return;
	program->matched = true;
	fd = handle_open(handle);
	path = g_file_read_link(link, NULL);
	found = binary_of(path ?: "/");
	found.functions = symbol_files_read(pages->files, fd, &status);
	found.copied_from = program->offset;
	if (binary->copied_from == NOT_COPIED)
		*binary = found;
	else if (!have_same_names(binary, &found))
		*binary = (struct binary){ NULL, g_intern_static_string(AMBIGUOUS), 0 };
	else if (binary->unnamed != found.unnamed)
		binary->unnamed = g_intern_static_string(AMBIGUOUS);
}

/* The processes that run a payload share the Sentry's descriptors. */
static void search(struct copied_pages *pages, pid_t pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	int64_t began_ns = clock_now_ns();

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *link = g_build_filename(folder, name, NULL);

		try_file(pages, link);
	}
	pages->next_search_ns = began_ns + PAUSE_PER_SEARCH_TIME * (clock_now_ns() - began_ns);
}

const struct binary *copied_pages_find(struct copied_pages *pages, const struct code_event *mapping,
				       int handle)
{
	struct statx status;
	auto_fd int fd = handle_is_regular(handle, &status) ? handle_open(handle) : -1;
	g_autofree char *checksum = checksum_of_page(fd, mapping->code.offset, getpagesize());
	struct binary *binary, fresh = binary_of(mapping->code.path);

	if (!checksum)
		return NULL;
	binary = g_hash_table_lookup(pages->binaries, checksum);
	if (!binary) {
		binary = g_memdup2(&fresh, sizeof(fresh));
		g_hash_table_insert(pages->binaries, g_steal_pointer(&checksum), binary);
		if (g_hash_table_size(pages->binaries) <= MOST_PROMPT_SEARCHES)
			pages->next_search_ns = 0;
	}
	/* Also for a known page: another program may have the same code under other names. */
	if (clock_now_ns() >= pages->next_search_ns)
		search(pages, mapping->pid);
	return binary;
}
