#include "profiler/binary.h"

#include <unistd.h>

static const char *unnamed_in(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *frame = NULL;

	/* runc starts itself through a mount of its own file, which it has detached. */
	if (g_str_equal(name, "/"))
		return g_intern_static_string("[unknown in a detached file]");
	if (g_str_has_suffix(name, " (deleted)"))
		*strrchr(name, ' ') = '\0';
	frame = g_strdup_printf("[unknown in %s]", name);
	return g_intern_string(frame);
}

struct binary binary_of(const char *path)
{
	return (struct binary){ NULL, unnamed_in(path), NOT_COPIED };
}

const char *binary_frame(const struct binary *binary, uint64_t offset)
{
	if (binary->copied_from != NOT_COPIED)
		offset = binary->copied_from + offset % getpagesize();
	return (binary->functions ? elf_file_function(binary->functions, offset) : NULL)
		       ?: binary->unnamed;
}
