/* The table of functions that every Go program keeps for its own tracebacks, even when stripped. */
#pragma once

#include "symbols/table.h"

#include <stdbool.h>

/* Where a table's header gives the address of the code, in those since Go 1.18. */
#define GO_TEXT_START_OFFSET(pointer_size) (8 + 2 * (pointer_size))

/* Whether these first 8 bytes are those of a little-endian table, of Go 1.2 or later. */
bool go_table_begins(uint64_t header);
/* The functions, up to the first that makes no sense. NULL if there are none. */
struct symbol_table *go_table_read(struct file_part bytes, uint64_t text_start);
