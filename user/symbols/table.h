/* Functions by address. */
#pragma once

#include "model/auto.h"

#include <stdint.h>

#define LONGEST_SYMBOL 400

struct symbol_table;

struct symbol_table *symbol_table_new(void);
void symbol_table_free(struct symbol_table *table);
DEFINE_AUTO(symbol_table, symbol_table_free)

/*
 * @name ends at a NUL or after @room bytes, and is cut if it is very long. A full table takes no
 * more, so no file can exhaust the memory.
 */
void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, const char *name,
		      size_t room);
/* After the last addition. Of several names for one address, the plainest stays. */
void symbol_table_sort(struct symbol_table *table);
/* Demangled and interned, or NULL if no function covers @address. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t address);
