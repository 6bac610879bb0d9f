/* The layout of a run directory. docs/results.md describes it for its readers. */
#pragma once

#include "base/json.h"
#include "model/run_settings.h"

#define RUN_FORMAT 1

#define RUN_FILE_HEADER "run.json"
#define RUN_FILE_HOST "host.json"
#define RUN_FOLDER_LOGS "logs"
#define RUN_FOLDER_RUNTIMES "runtimes"
#define RUN_FOLDER_TRIALS "trials"
/* Each has the name of the ordinary trial that follows it. Only `explain` reads them. */
#define RUN_FOLDER_PROFILED "profiled"
#define RUN_FOLDER_UNHOOKED "unhooked"

/* Refuses, with ERROR_INPUT, a @path that exists, unless it is an empty directory. */
bool run_dir_check_new(const char *path, GError **error);
/* With those above it, if they are missing. They belong to the user who called sudo. */
bool run_dir_make_folder(const char *path, GError **error);
/* Those that are missing. */
bool run_dir_make_folders(const char *path, GError **error);
bool run_dir_has_trials(const char *path);
/* Also one that has lost its header. */
bool run_dir_is_run(const char *path);
/*
 * Root runs what a run directory's manifests say, and writes into it. So this refuses, with
 * ERROR_INPUT, one that holds a link or that a user other than the caller could have changed.
 */
bool run_dir_check_trusted(const char *path, GError **error);
/* Gives @path and all below it to the user who called sudo, if there is one. */
bool run_dir_hand_over(const char *path, GError **error);

/* A header that holds the format, the version, the start time and @settings. */
cJSON *run_dir_new_header(const char *id, const struct run_settings *settings);
/* ERROR_INPUT if @path is no run directory, or one of a later format. */
cJSON *run_dir_load_header(const char *path, struct run_settings *settings, GError **error);
bool run_dir_save(const char *path, const char *file, const cJSON *value, GError **error);
cJSON *run_dir_load(const char *path, const char *file, GError **error);

/* In place. Names come from manifests and from other people's runs: none may reach outside. */
char *run_dir_make_name_safe(char *name);
char *run_dir_manifest_path(const char *path, const char *experiment);
/* ERROR_INPUT unless the frozen manifest has the checksum that @header gives it. */
bool run_dir_check_manifest(const char *path, const cJSON *header, const char *experiment,
			    GError **error);
