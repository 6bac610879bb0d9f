/* The files that processes run. Each is read while it can still be reached. */
#pragma once

#include "profiler/binary.h"
#include "profiler/code_events.h"
#include "profiler/symbol_files.h"

/* For one trial at most, since devices get reused. */
struct binaries;

struct binaries *binaries_new(struct symbol_files *files);
void binaries_free(struct binaries *binaries);

/* @relatives, ended by 0, are processes that may see the same files, in case the mapper has gone.
 */
const struct binary *binaries_find(struct binaries *binaries, const struct code_event *mapping,
				   const pid_t *relatives);
/* It grows with each file that is new or has changed. */
unsigned int binaries_count(const struct binaries *binaries);
