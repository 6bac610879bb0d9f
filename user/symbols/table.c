#include "symbols/table.h"

#include "symbols/demangle.h"

#include <stdbool.h>
#include <string.h>

#define MOST_BYTES (48 << 20)

struct symbol {
	uint64_t start;
	uint32_t size;
	uint32_t name : 31; /* its offset, or a quark once it has been found */
	bool found : 1;
};

struct symbol_table {
	GArray *symbols;
	GString *names;
	bool unsorted;
};

struct symbol_table *symbol_table_new(void)
{
	struct symbol_table *table = g_new0(struct symbol_table, 1);

	table->symbols = g_array_new(false, false, sizeof(struct symbol));
	table->names = g_string_new(NULL);
	return table;
}

void symbol_table_free(struct symbol_table *table)
{
	if (!table)
		return;
	g_array_unref(table->symbols);
	g_string_free(table->names, true);
	g_free(table);
}

static struct symbol *symbol_at(const struct symbol_table *table, guint index)
{
	return &g_array_index(table->symbols, struct symbol, index);
}

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, const char *name,
		      size_t room)
{
	struct symbol symbol = { start, MIN(size, UINT32_MAX), table->names->len, false };
	size_t length = strnlen(name, MIN(room, LONGEST_SYMBOL));
	guint count = table->symbols->len;

	if (!length || !size || table->names->len + count * sizeof(symbol) > MOST_BYTES)
		return;
	table->unsorted |= count && symbol_at(table, count - 1)->start >= start;
	g_array_append_val(table->symbols, symbol);
	g_string_append_c(g_string_append_len(table->names, name, length), '\0');
}

/* The last of one address is found: `write` rather than `__libc_write`. */
static int by_start(gconstpointer left, gconstpointer right, gpointer names)
{
	const struct symbol *a = left, *b = right;
	const char *a_name = (const char *)names + a->name, *b_name = (const char *)names + b->name;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (int)strspn(b_name, "_") - (int)strspn(a_name, "_")
		       ?: (int)strlen(b_name) - (int)strlen(a_name);
}

void symbol_table_sort(struct symbol_table *table)
{
	if (table->unsorted)
		g_array_sort_with_data(table->symbols, by_start, table->names->str);
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	guint low = 0, high = table->symbols->len;
	struct symbol *symbol;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (symbol_at(table, middle)->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	symbol = low ? symbol_at(table, low - 1) : NULL;
	if (!symbol || address - symbol->start >= symbol->size)
		return NULL;
	if (!symbol->found)
		symbol->name =
			g_quark_from_static_string(demangled(table->names->str + symbol->name));
	symbol->found = true;
	return g_quark_to_string(symbol->name);
}
