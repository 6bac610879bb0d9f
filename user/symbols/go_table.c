#include "symbols/go_table.h"

#define HEADER_BYTES 8

/* Which words after the header hold the offsets of two parts; 0 where there are no parts. */
static const struct version {
	uint32_t magic;
	unsigned int names_word, functions_word;
	bool relative; /* addresses are 32-bit offsets from the start of the code */
} versions[] = {
	{ 0xfffffffb, 0, 0, false }, /* Go 1.2 */
	{ 0xfffffffa, 2, 6, false }, /* 1.16 */
	{ 0xfffffff0, 3, 7, true },  /* 1.18 */
	{ 0xfffffff1, 3, 7, true },  /* 1.20 */
};

static size_t pointer_size_of(uint64_t header)
{
	return header >> 56 == 4 ? 4 : 8;
}

static const struct version *version_of(uint64_t header)
{
	if (header >> 56 != pointer_size_of(header))
		return NULL;
	/* Two zero bytes follow the magic number. */
	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
		if (versions[i].magic == (header & UINT64_C(0xffffffffffff)))
			return &versions[i];
	return NULL;
}

bool go_table_begins(uint64_t header)
{
	return version_of(header);
}

static uint64_t header_word(struct cursor *cursor, unsigned int index)
{
	size_t pointer_size = pointer_size_of(cursor_number(cursor, 0, HEADER_BYTES));

	return cursor_number(cursor, HEADER_BYTES + index * pointer_size, pointer_size);
}

/* The next part begins where they end. */
static struct file_part names_of(struct cursor *cursor, const struct version *version)
{
	uint64_t start = header_word(cursor, version->names_word);

	if (!version->names_word)
		return cursor->part;
	return file_part_within(cursor->part, start,
				header_word(cursor, version->names_word + 1) - start);
}

struct symbol_table *go_table_read(struct file_part bytes, uint64_t text_start)
{
	struct cursor pairs = { .part = bytes }, records = { .part = bytes };
	uint64_t header = cursor_number(&pairs, 0, HEADER_BYTES), count, base, at, last_record = 0;
	const struct version *version = version_of(header);
	g_autoptr(symbol_table_t) table = NULL;
	size_t width;

	if (!version)
		return NULL;
	width = version->relative ? sizeof(uint32_t) : pointer_size_of(header);
	count = header_word(&pairs, 0);
	base = version->functions_word ? header_word(&pairs, version->functions_word) : 0;
	at = version->functions_word ? base : HEADER_BYTES + width;
	/* Pairs of a function's address and the offset of its record; then the end of the last. */
	for (; count--; at += 2 * width) {
		uint64_t start = cursor_number(&pairs, at, width);
		uint64_t record = base + cursor_number(&pairs, at + width, width);
		uint64_t end = cursor_number(&pairs, at + 2 * width, width);
		uint64_t repeated = cursor_number(&records, record, width);
		uint64_t name = cursor_number(&records, record + width, sizeof(uint32_t));

		/* Records are in order, so no part of the file is read twice. */
		if (repeated != start || end < start || record <= last_record || pairs.overrun ||
		    records.overrun)
			break;
		last_record = record;
		table = table ?: symbol_table_new(names_of(&pairs, version), g_strdup);
		if (!symbol_table_add(table, start + (version->relative ? text_start : 0),
				      end - start, name))
			break;
	}
	return g_steal_pointer(&table);
}
