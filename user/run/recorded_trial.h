/* One trial of a run, judged and kept in its folder. */
#pragma once

#include "model/result.h"
#include "run/run.h"

/* The one that it has once it is finished. */
char *recorded_trial_folder(const struct run *run, const struct planned_trial *trial);
struct result *recorded_trial_run(const struct run *run, const struct planned_trial *trial,
				  GError **error);
