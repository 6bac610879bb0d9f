#include "symbols/file_part.h"

#include <glib.h>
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

void cursor_move(struct cursor *cursor, uint64_t offset)
{
	cursor->at = offset;
	cursor->held = file_part_read(file_part_within(cursor->part, offset, UINT64_MAX),
				      cursor->bytes, sizeof(cursor->bytes) - sizeof(uint64_t));
}
