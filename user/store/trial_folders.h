/* The folders of a run's trials. @kind is RUN_FOLDER_TRIALS, _PROFILED or _UNHOOKED. */
#pragma once

#include "model/trial_record.h"

struct trial_folder {
	unsigned int number;
	char *path;
};

/*
 * Of struct trial_folder: the finished trials in the run's order, each once. @plan, of struct
 * plan_entry, tells them from copies, and may be NULL. The paths of all else go to @strays.
 */
GArray *trial_folders_list(const char *run_path, const char *kind, const GArray *plan,
			   GPtrArray *strays, GError **error);
/* Where the trial is once it has finished. */
char *trial_folder_path(const char *run_path, const char *kind, const struct plan_entry *entry);
/* Makes that folder, marked as partial, and returns its path. */
char *trial_folder_begin(const char *finished, GError **error);
/* Takes the mark off. */
bool trial_folder_finish(const char *path, GError **error);
/* Puts it back on, so that the trial can be run again. */
bool trial_folder_set_aside(const char *path, GError **error);
