/* The functions of a program or library, which may come from an image that nobody vouches for. */
#pragma once

#include "model/auto.h"

#include <stdint.h>

#define DEBUG_FOLDER "/usr/lib/debug"

struct elf_file;

/*
 * Reads Go's table and the symbols, those of a debug file under @debug_folder with the same build
 * id included. It keeps nothing open. What is no ELF file has no functions.
 */
struct elf_file *elf_file_read(int fd, const char *debug_folder);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file, elf_file_free)

/* The offset at which a file's code ends, or 0. It reads only the headers. */
uint64_t elf_file_code_end(int fd);

/* The function at that offset in the file: interned, or NULL. */
const char *elf_file_function(const struct elf_file *file, uint64_t offset);
