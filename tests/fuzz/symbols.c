/* Root reads the programs of any image for their functions. */
#include "base/fd.h"
#include "symbols/elf_file.h"
#include "symbols/go_table.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(symbol_table_t) table = NULL;
	g_autoptr(elf_file_t) file = NULL;
	auto_fd int fd = memfd_create("input", 0);

	if (write(fd, data, size) != (ssize_t)size)
		return 0;
	table = go_table_read((struct file_part){ fd, 0, size }, 0);
	file = elf_file_read(fd, "/nonexistent");
	/* Names are interned for good, so finding them in every input would exhaust the memory. */
	if (size % 64 == 0) {
		symbol_table_find(table, size);
		elf_file_function(file, size / 2);
	}
	return 0;
}
