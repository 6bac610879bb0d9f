/* A range of a file that nobody vouches for. It is read and not mapped, since it might shrink. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct file_part {
	int fd;
	uint64_t offset, size;
};

/* What @part has of @size bytes from @offset on, which may be nothing. */
struct file_part file_part_within(struct file_part part, uint64_t offset, uint64_t size);
/* Fills @bytes from the start of @part, as far as that goes, and returns how far. */
size_t file_part_read(struct file_part part, void *bytes, size_t size);

/* For many small reads that lie close together. Start it as { part }. */
struct cursor {
	struct file_part part;
	uint64_t at, held;
	bool overrun;
	uint8_t bytes[32 << 10];
};

/* Reads on from @offset. It leaves the last word of `bytes` free, so that words can be loaded
 * whole. */
void cursor_move(struct cursor *cursor, uint64_t offset);

static inline bool cursor_holds(const struct cursor *cursor, uint64_t offset, size_t width)
{
	return offset - cursor->at < cursor->held && width <= cursor->held - (offset - cursor->at);
}

/* Little-endian, of 1 to 8 bytes. Beyond the part's end it is 0, and sets `overrun`. */
static inline uint64_t cursor_number(struct cursor *cursor, uint64_t offset, size_t width)
{
	uint64_t word = 0;

	if (!cursor_holds(cursor, offset, width))
		cursor_move(cursor, offset);
	if (cursor_holds(cursor, offset, width))
		memcpy(&word, cursor->bytes + (offset - cursor->at), sizeof(word));
	else
		cursor->overrun = true;
	return le64toh(word) & UINT64_MAX >> (64 - 8 * width);
}
