#include "symbols/file_part.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

struct file_part file_part_within(struct file_part part, uint64_t offset, uint64_t size)
{
	offset = MIN(offset, part.size);
	return (struct file_part){ part.fd, part.offset + offset, MIN(size, part.size - offset) };
}

size_t file_part_read(struct file_part part, void *bytes, size_t size)
{
	ssize_t length = pread(part.fd, bytes, MIN(size, part.size), (off_t)part.offset);

	return MAX(length, 0);
}

static bool holds(const struct cursor *cursor, uint64_t offset, size_t width)
{
	return offset - cursor->at < cursor->held && width <= cursor->held - (offset - cursor->at);
}

uint64_t cursor_number(struct cursor *cursor, uint64_t offset, size_t width)
{
	uint64_t value = 0;

	if (!holds(cursor, offset, width)) {
		cursor->at = offset;
		cursor->held = file_part_read(file_part_within(cursor->part, offset, UINT64_MAX),
					      cursor->bytes, sizeof(cursor->bytes));
	}
	if (holds(cursor, offset, width))
		memcpy(&value, cursor->bytes + (offset - cursor->at), width);
	else
		cursor->overrun = true;
	return GUINT64_FROM_LE(value);
}
