/*
 * gVisor's loader clears the rest of a program's last page of code, and so runs a copy of that page
 * in its own memory. A small program has no other. It is known by its bytes among the open files.
 */
#pragma once

#include "profiler/binary.h"
#include "profiler/code_events.h"
#include "profiler/symbol_files.h"

struct copied_pages;

struct copied_pages *copied_pages_new(struct symbol_files *files);
void copied_pages_free(struct copied_pages *pages);

bool may_be_copied_page(const struct mapped_code *code);
/* @handle is for the mapped file. NULL if the page cannot be read. */
const struct binary *copied_pages_find(struct copied_pages *pages, const struct code_event *mapping,
				       int handle);
