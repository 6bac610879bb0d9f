/* A run directory as judged trials. Needs no privileges. */
#pragma once

#include "base/json.h"
#include "model/result.h"

struct run_results {
	char *path;
	cJSON *run;	     /* run.json */
	cJSON *host;	     /* host.json */
	int64_t started_us;  /* since 1970, where run_dates_normalise() has set it */
	GPtrArray *results;  /* of struct result, in the run's order */
	GPtrArray *warnings; /* of texts: what is damaged or passed over; NULL for a CSV */
	bool lost_header;    /* then @run has only an id */
};

/* ERROR_INPUT if @path is no run directory, or one of a later format. */
struct run_results *run_results_load(const char *path, GError **error);
/* The same with a @kind of profiled trials in place of the ordinary ones. */
struct run_results *run_results_load_profiled(const char *path, const char *kind, GError **error);
/* The same without its trials. */
struct run_results *run_results_load_facts(const char *path, GError **error);
void run_results_free(struct run_results *results);
DEFINE_AUTO(run_results, run_results_free)
