/* Runtime definitions. */
#pragma once

#include "base/error.h"
#include "model/system.h"

/* Appends the systems (struct system *) of every *.yaml in @folder; a known name is replaced. */
bool systems_load_folder(GPtrArray *systems, const char *folder, GError **error);
/* The built-in systems, then those of the user's folders. They are read once, and shared. */
GPtrArray *systems_load(GError **error);
/* ERROR_INPUT, with the nearest name, if there is none. */
const struct system *systems_find(const GPtrArray *systems, const char *name, GError **error);
/* What to run when @system is asked for: its fallback if only that has its shim installed. */
const struct system *systems_resolve(const GPtrArray *systems, const struct system *system);
