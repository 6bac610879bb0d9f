/* The functions of files, each read only once however many copies of it there are. */
#pragma once

#include "symbols/elf_file.h"

#include <stdbool.h>
#include <sys/stat.h>

struct symbol_files;

struct symbol_files *symbol_files_new(void);
void symbol_files_free(struct symbol_files *files);

/* A container decides what lies at a path, so a file is found as an O_PATH @handle, and checked. */
bool handle_is_regular(int handle, struct statx *status);
/* After that check: a descriptor to read from, or -1. */
int handle_open(int handle);

const struct elf_file *symbol_files_read(struct symbol_files *files, int fd,
					 const struct statx *status);
/* What symbol_files_read() has returned is no longer used, and may give way to other files. */
void symbol_files_release(struct symbol_files *files);
