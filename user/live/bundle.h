/* What a sandbox's OCI bundle says of it. Files are read as its shim sees them. */
#pragma once

#include "model/engine.h"

#include <stdint.h>

struct bundle {
	const struct engine *engine;
	const char *proc; /* "/proc", but for tests */
	int32_t shim;
	const char *path; /* NULL for the shim's working folder */
};

/* Each is NULL where the bundle has none. */
struct bundle_names {
	char *text[ANNOTATION_COUNT];
};

void bundle_names_clear(struct bundle_names *names);
/* Fills in what @names lacks. False if the bundle or its shim is gone, so that more may be had. */
bool bundle_read_names(const struct bundle *bundle, const char *id, struct bundle_names *names);
/* The same for another sandbox's bundle, which lies beside this one. */
bool bundle_read_names_beside(const struct bundle *bundle, const char *id,
			      struct bundle_names *names);
/* The ids of those; NULL if the shim is gone. */
GDir *bundle_list_beside(const struct bundle *bundle);
/* The file name of the OCI runtime that the shim was given; NULL if not noted. */
char *bundle_read_runtime(const struct bundle *bundle);
