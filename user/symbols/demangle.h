/* The names of C, C++ and Rust functions, as their source spells them. */
#pragma once

/* A copy without parameters, a hash, a version or a compiler's suffix such as ".isra.0". */
char *demangled(const char *symbol);
