/* The code that a mapping shows. Its functions may become known only after it has been sampled. */
#pragma once

#include "symbols/elf_file.h"

struct binary {
	const struct elf_file *functions; /* NULL until they could be read */
	const char *unnamed;		  /* the frame for an address in no function */
	int64_t copied_from;		  /* for a copy of one page, its offset; or NOT_COPIED */
};

#define NOT_COPIED (-1)

/* Without functions so far. @path is a file's, as a process sees it. */
struct binary binary_of(const char *path);
/* The interned frame for that offset in what is mapped. */
const char *binary_frame(const struct binary *binary, uint64_t offset);
