/* What one system costs beyond another, for each unit of work, split into causes. */
#pragma once

#include "explain/explanation.h"

struct gap_cause {
	enum role role;
	const char *cause;
	bool named;
	bool sampled; /* its size comes from samples */
	double reference_ns, cpu_ns;
	double margin_ns; /* of their difference */
};

/* Whether both have a cost, and a profiled trial that divides it. */
bool gap_exists(const struct explanation *reference, const struct explanation *explanation);
/* Of struct gap_cause, the largest difference in either direction first. They add up to the gap. */
GArray *gap_causes(const struct explanation *reference, const struct explanation *explanation);
/* The share of all the differences, each taken as positive, that has a named cause. */
double gap_named_share(const GArray *causes);
