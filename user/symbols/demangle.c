#include "symbols/demangle.h"

#include "symbols/table.h"

#include <libiberty/demangle.h>
#include <stdbool.h>

/* S, T and B begin references to earlier parts, and each few of those can double the work. */
#define MOST_REFERENCES 32

/* libiberty sets no limit to its work, and an image's symbols are anybody's. */
static bool is_tame(const char *symbol)
{
	unsigned int references = 0;

	for (const char *at = symbol; (at = strpbrk(at, "STB")); at++)
		references++;
	/* Rust's G is followed by a count of lifetimes to print. */
	return references <= MOST_REFERENCES &&
	       (symbol[1] != 'R' ||
		!g_regex_match_simple("[FD]G[[:alnum:]]{2,}_", symbol, G_REGEX_RAW, 0));
}

static char *without_suffix(const char *symbol)
{
	static const char *const marks[] = { "@", ".constprop.", ".isra.", ".part.", ".cold" };
	char *plain = g_strdup(symbol);

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
		char *mark = strstr(plain, marks[i]);

		if (mark && mark != plain)
			*mark = '\0';
	}
	return plain;
}

char *demangled(const char *symbol)
{
	g_autofree char *plain = without_suffix(symbol), *name = NULL;

	if ((g_str_has_prefix(plain, "_Z") || g_str_has_prefix(plain, "_R")) && is_tame(plain))
		name = cplus_demangle(plain, DMGL_AUTO);
	return g_strndup(name && *name ? name : plain, LONGEST_SYMBOL);
}
