/* Opening a path with limits on what its lookup may cross. */
#pragma once

#include <linux/openat2.h>
#include <stdint.h>

/* openat2() with O_CLOEXEC. @resolve takes the RESOLVE_* flags. */
int lookup_open(int parent, const char *path, int flags, uint64_t resolve);
