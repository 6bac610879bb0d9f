/* Which profiled trials `explain` adds to the ordinary ones of a case and system. */
#pragma once

#include "run/run.h"

/* It starts as zeros. */
struct profiling {
	unsigned int due_block;
	bool unhooked; /* from now on */
};

/* Runs those that are due. They go before @trial, so that all are finished once it is. */
bool profiling_run(struct profiling *profiling, const struct run *run, struct planned_trial trial,
		   GError **error);
