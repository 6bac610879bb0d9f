#include "symbols/go_program.h"

#include "symbols/go_table.h"

/* The place of `text` in the runtime's moduledata, in words. */
#define MODULE_TEXT_WORD 22
/* Other data may look like a table's header, but hardly this often. */
#define MOST_CANDIDATES 8

/* A linker may leave a position-independent program's pointers to its relocations. */
static uint64_t relocated(const struct sections *sections, uint64_t address)
{
	Elf_Data *data = section_data(section_named(sections, ".rela.dyn"))
				 ?: section_data(section_named(sections, ".rela"));
	GElf_Rela relocation;

	for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
		if (relocation.r_offset == address)
			return relocation.r_addend;
	return 0;
}

static uint64_t pointer_at(const struct sections *sections, const struct section *section,
			   size_t offset, size_t size)
{
	uint64_t value = 0;

	file_part_read(file_part_within(section->bytes, offset, size), &value, size);
	return value ?: relocated(sections, section->header.sh_addr + offset);
}

/* C code may come before Go's in .text. Go 1.26 gives the start only in its moduledata. */
static uint64_t text_start(const struct sections *sections, const struct section *section,
			   size_t offset)
{
	size_t size = gelf_getclass(sections->elf) == ELFCLASS32 ? 4 : 8;
	struct section module = section_named(sections, ".go.module");

	return module.place
		       ? pointer_at(sections, &module, MODULE_TEXT_WORD * size, size)
		       : pointer_at(sections, section, offset + GO_TEXT_START_OFFSET(size), size);
}

static struct symbol_table *search(const struct sections *sections, const struct section *section)
{
	struct cursor cursor = { .part = section->bytes };
	struct symbol_table *table = NULL;

	for (size_t at = 0, tried = 0; !table && !cursor.overrun && tried < MOST_CANDIDATES;
	     at += 4) {
		if (!go_table_begins(cursor_number(&cursor, at, sizeof(uint64_t))))
			continue;
		table = go_table_read(file_part_within(section->bytes, at, UINT64_MAX),
				      text_start(sections, section, at));
		tried++;
	}
	return table;
}

struct symbol_table *go_program_read(const struct sections *sections)
{
	struct section section = section_named(sections, ".gopclntab");

	if (!section.place)
		section = section_named(sections, ".data.rel.ro.gopclntab");
	/* An external linker merges that one with its kind. */
	if (!section.place && section_named(sections, ".go.buildinfo").place)
		section = section_named(sections, ".data.rel.ro");
	return section.place ? search(sections, &section) : NULL;
}
