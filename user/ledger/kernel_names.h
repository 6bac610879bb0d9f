/* The running kernel's functions, those of modules and BPF programs included. It takes root. */
#pragma once

#include <stdint.h>

/* Interned, and without a compiler's suffix such as ".isra.0". @syscall is the one under way, if
 * any. */
const char *kernel_function(uint64_t address, unsigned int syscall);
