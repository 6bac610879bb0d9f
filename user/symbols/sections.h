/* The sections of an ELF file that nobody vouches for. */
#pragma once

#include "symbols/file_part.h"

#include <gelf.h>
#include <glib.h>

typedef struct sections {
	Elf *elf; /* NULL if it is no ELF file */
	int fd;
} sections_t;

struct section {
	Elf_Scn *place; /* NULL if there is no such section, or it is empty or too large */
	GElf_Shdr header;
	struct file_part bytes;
};

/* Borrows @fd. */
struct sections sections_open(int fd);
void sections_close(struct sections *sections);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sections_t, sections_close)

struct section section_at(const struct sections *sections, size_t index);
struct section section_named(const struct sections *sections, const char *name);
/* All of it, in the host's byte order; or NULL, as for one of over 32 MiB. */
Elf_Data *section_data(struct section section);
