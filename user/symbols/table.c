#include "symbols/table.h"

#include <string.h>

struct symbol {
	uint64_t start;
	uint32_t size;
	uint32_t name : 31; /* its offset, or a quark once it has been found */
	bool found : 1;
};

struct symbol_table {
	GArray *symbols;
	char *names;
	size_t names_size;
	symbol_speller spell;
	bool unsorted;
};

static size_t bytes_in_all;

size_t symbol_tables_bytes(void)
{
	return bytes_in_all;
}

struct symbol_table *symbol_table_new(struct file_part names, symbol_speller spell)
{
	struct symbol_table *table = g_new0(struct symbol_table, 1);
	/* Some is left for the symbols, and for the files that come later. */
	size_t room = MIN(names.size, (MOST_TABLE_BYTES - bytes_in_all) / 3 * 2);
	const char *end;

	table->symbols = g_array_new(false, false, sizeof(struct symbol));
	table->names = g_malloc(room + 1);
	end = memrchr(table->names, '\0', file_part_read(names, table->names, room));
	table->names_size = end ? end - table->names : 0;
	table->names = g_realloc(table->names, table->names_size + 1);
	bytes_in_all += table->names_size;
	table->spell = spell;
	return table;
}

void symbol_table_free(struct symbol_table *table)
{
	if (!table)
		return;
	bytes_in_all -= table->names_size + table->symbols->len * sizeof(struct symbol);
	g_array_unref(table->symbols);
	g_free(table->names);
	g_free(table);
}

static struct symbol *symbol_at(const struct symbol_table *table, guint index)
{
	return &g_array_index(table->symbols, struct symbol, index);
}

bool symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, uint64_t name)
{
	struct symbol symbol = { start, MIN(size, UINT32_MAX), name, false };
	guint count = table->symbols->len;

	if (bytes_in_all + sizeof(symbol) > MOST_TABLE_BYTES)
		return false;
	if (size && name < table->names_size && table->names[name]) {
		table->unsorted |= count && symbol_at(table, count - 1)->start >= start;
		g_array_append_val(table->symbols, symbol);
		bytes_in_all += sizeof(symbol);
	}
	return true;
}

static int clutter_of(const char *name)
{
	int underscores = name[0] == '_' ? 1 + (name[1] == '_') : 0;

	return underscores * LONGEST_SYMBOL + (int)strnlen(name, LONGEST_SYMBOL - 1);
}

/* The last of one address is found: `write` rather than `__libc_write`. */
static int by_start(gconstpointer left, gconstpointer right, gpointer names)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return clutter_of((char *)names + b->name) - clutter_of((char *)names + a->name);
}

static const char *name_of(const struct symbol_table *table, struct symbol *symbol)
{
	if (!symbol->found) {
		g_autofree char *name = g_strndup(table->names + symbol->name, LONGEST_SYMBOL);
		g_autofree char *spelt = table->spell(name);

		symbol->name = g_quark_from_string(spelt);
		symbol->found = true;
	}
	return g_quark_to_string(symbol->name);
}

const char *symbol_table_find(struct symbol_table *table, uint64_t address)
{
	guint low = 0, high;
	struct symbol *symbol;

	if (!table)
		return NULL;
	if (table->unsorted)
		g_array_sort_with_data(table->symbols, by_start, table->names);
	table->unsorted = false;
	for (high = table->symbols->len; low < high;) {
		guint middle = low + (high - low) / 2;

		if (symbol_at(table, middle)->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	symbol = low ? symbol_at(table, low - 1) : NULL;
	return symbol && address - symbol->start < symbol->size ? name_of(table, symbol) : NULL;
}
