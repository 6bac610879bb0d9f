/* Functions by address. Few are ever looked for, so all that can wait is done only then. */
#pragma once

#include "model/auto.h"
#include "symbols/file_part.h"

#define LONGEST_SYMBOL 400
/* Of all tables together, so that no files can exhaust the memory. */
#define MOST_TABLE_BYTES ((size_t)56 << 20)

/* Makes a copy of a name as its file has it, spelt as people should read it. */
typedef char *(*symbol_speller)(const char *name);

struct symbol_table;

size_t symbol_tables_bytes(void);

/* Reads as many of @names as there is room for. */
struct symbol_table *symbol_table_new(struct file_part names, symbol_speller spell);
void symbol_table_free(struct symbol_table *table);
DEFINE_AUTO(symbol_table, symbol_table_free)

/* @name is an offset among the names. Returns false if there is no more room. */
bool symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, uint64_t name);
/*
 * After the last addition. NULL if no function covers @address, or @table is NULL. Of several names
 * for one address it is the plainest, and a very long one is cut.
 */
const char *symbol_table_find(struct symbol_table *table, uint64_t address);
