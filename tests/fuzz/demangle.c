/* An image chooses the names of its functions, and root demangles them. */
#include "symbols/demangle.h"
#include "symbols/table.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *symbol = g_strndup((const char *)data, MIN(size, LONGEST_SYMBOL));
	g_autofree char *name = demangled(symbol);

	if (!g_str_has_prefix(symbol, "_") && !g_str_has_prefix(symbol, name))
		abort();
	return 0;
}
