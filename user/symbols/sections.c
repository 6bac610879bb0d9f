#include "symbols/sections.h"

#include <string.h>
#include <unistd.h>

#define LARGEST_SECTION (128 << 20)
#define MOST_DATA_BYTES (32 << 20)

/* With the extended counts, a sparse file could make libelf allocate gigabytes. */
static gboolean has_plain_counts(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return FALSE;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return header.narrow.e_shnum && header.narrow.e_phnum != PN_XNUM;
	return header.wide.e_shnum && header.wide.e_phnum != PN_XNUM;
}

struct sections sections_open(int fd)
{
	struct sections sections = { NULL, fd };

	elf_version(EV_CURRENT);
	if (has_plain_counts(fd))
		sections.elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf_kind(sections.elf) != ELF_K_ELF)
		sections_close(&sections);
	return sections;
}

void sections_close(struct sections *sections)
{
	g_clear_pointer(&sections->elf, elf_end);
}

struct section section_at(const struct sections *sections, size_t index)
{
	Elf_Scn *place = elf_getscn(sections->elf, index);
	GElf_Shdr header;

	if (!place || !gelf_getshdr(place, &header) || header.sh_type == SHT_NOBITS ||
	    !header.sh_size || header.sh_size > LARGEST_SECTION || header.sh_flags & SHF_COMPRESSED)
		return (struct section){ 0 };
	return (struct section){ place,
				 header,
				 { sections->fd, header.sh_offset, header.sh_size } };
}

Elf_Data *section_data(struct section section)
{
	Elf_Data *data =
		section.bytes.size > MOST_DATA_BYTES ? NULL : elf_getdata(section.place, NULL);

	return data && data->d_buf ? data : NULL;
}

struct section section_named(const struct sections *sections, const char *name)
{
	size_t names_index = 0, size = strlen(name) + 1;
	const Elf_Data *names = elf_getshdrstrndx(sections->elf, &names_index)
					? NULL
					: section_data(section_at(sections, names_index));
	GElf_Shdr header;

	for (Elf_Scn *place = NULL; names && (place = elf_nextscn(sections->elf, place));)
		if (gelf_getshdr(place, &header) && header.sh_name + size <= names->d_size &&
		    !memcmp((const char *)names->d_buf + header.sh_name, name, size))
			return section_at(sections, elf_ndxscn(place));
	return (struct section){ 0 };
}
