/* The names of C++ and Rust functions, as their source spells them. */
#pragma once

/* Interned, and without parameters or a hash. Any other name comes back as it is. */
const char *demangled(const char *symbol);
