/* Finds a Go program's table of functions, however it was linked. */
#pragma once

#include "symbols/sections.h"
#include "symbols/table.h"

/* NULL for a program in another language. */
struct symbol_table *go_program_read(const struct sections *sections);
