#include "base/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel gives up on a ".." within a root when anything on the host is renamed or mounted. */
#define MAX_LOOKUPS 1000

int lookup_open(int parent, const char *path, int flags, uint64_t resolve)
{
	struct open_how how = { .flags = flags | O_CLOEXEC, .resolve = resolve };
	int found, lookups = 0;

	do
		found = syscall(SYS_openat2, parent, path, &how, sizeof(how));
	while (found < 0 && errno == EAGAIN && ++lookups < MAX_LOOKUPS);
	return found;
}
