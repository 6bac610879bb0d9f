#include "symbols/elf_file.h"

#include "base/fd.h"
#include "symbols/demangle.h"
#include "symbols/go_program.h"

#include <fcntl.h>

#define MOST_SEGMENTS 16
#define LONGEST_BUILD_ID 64
#define MOST_GO_EXPORT_BYTES (256 << 10)

struct elf_file {
	GElf_Phdr code[MOST_SEGMENTS];
	unsigned int segments;
	struct symbol_table *go, *symbols; /* each may be NULL */
};

static void read_segments(Elf *elf, struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; file->segments < MOST_SEGMENTS && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			file->code[file->segments++] = segment;
}

static struct symbol_table *read_symbols(const struct sections *sections, const char *section_name)
{
	struct section section = section_named(sections, section_name);
	Elf_Data *data = section_data(section);
	struct symbol_table *table;
	GElf_Sym symbol;

	if (!data)
		return NULL;
	table = symbol_table_new(section_at(sections, section.header.sh_link).bytes, demangled);
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);

		if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF &&
		    !symbol_table_add(table, symbol.st_value, symbol.st_size, symbol.st_name))
			break;
	}
	return table;
}

static char *debug_path(const struct sections *sections, const char *debug_folder)
{
	Elf_Data *data = section_data(section_named(sections, ".note.gnu.build-id"));
	size_t name, id;
	GElf_Nhdr note;
	GString *path;

	if (!data || !gelf_getnote(data, 0, &note, &name, &id) || note.n_descsz > LONGEST_BUILD_ID)
		return NULL;
	path = g_string_new(debug_folder);
	g_string_append(path, "/.build-id/");
	for (size_t i = 0; i < note.n_descsz; i++)
		g_string_append_printf(path, i ? "%02x" : "%02x/",
				       ((const uint8_t *)data->d_buf)[id + i]);
	return g_string_free(g_string_append(path, ".debug"), false);
}

static struct symbol_table *read_debug_file(const struct sections *sections,
					    const char *debug_folder)
{
	g_autofree char *path = debug_path(sections, debug_folder);
	auto_fd int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	g_auto(sections_t) debug = sections_open(fd);

	return debug.elf ? read_symbols(&debug, ".symtab") : NULL;
}

struct elf_file *elf_file_read(int fd, const char *debug_folder)
{
	struct elf_file *file = g_new0(struct elf_file, 1);
	g_auto(sections_t) sections = sections_open(fd);

	if (!sections.elf)
		return file;
	read_segments(sections.elf, file);
	file->go = go_program_read(&sections);
	file->symbols =
		read_symbols(&sections, ".symtab") ?: read_debug_file(&sections, debug_folder);
	/* A Go program that can load plug-ins exports megabytes of what its table has anyway. */
	if (!file->symbols &&
	    !(file->go && section_named(&sections, ".dynsym").bytes.size > MOST_GO_EXPORT_BYTES))
		file->symbols = read_symbols(&sections, ".dynsym");
	return file;
}

uint64_t elf_file_code_end(int fd)
{
	g_auto(sections_t) sections = sections_open(fd);
	struct elf_file file = { 0 };
	const GElf_Phdr *last;

	if (sections.elf)
		read_segments(sections.elf, &file);
	last = &file.code[MAX(file.segments, 1) - 1];
	return last->p_offset + last->p_filesz;
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	symbol_table_free(file->go);
	symbol_table_free(file->symbols);
	g_free(file);
}

/* Go's names come first, so that a program has the same ones whether it is stripped or not. */
const char *elf_file_function(const struct elf_file *file, uint64_t offset)
{
	for (const GElf_Phdr *code = file->code; code < file->code + file->segments; code++) {
		uint64_t address = offset - code->p_offset + code->p_vaddr;

		if (offset - code->p_offset < code->p_filesz)
			return symbol_table_find(file->go, address)
				       ?: symbol_table_find(file->symbols, address);
	}
	return NULL;
}
