#include "symbols/demangle.h"

#include "symbols/table.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>

/* S, T and B begin references to earlier parts, and each few of those can double the work. */
#define MOST_REFERENCES 32

/* libiberty sets no limit to its work, some of which prints nothing. */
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

struct spelling {
	char text[LONGEST_SYMBOL + 1];
	size_t length;
	bool is_rust;
	jmp_buf full;
};

/* Rust's demangler hands over a name that is not ASCII in memory that it has yet to free. */
static bool may_stop_at(const struct spelling *spelling, const char *part)
{
	return !spelling->is_rust || (g_ascii_ispunct(*part) && *part != '_');
}

/* A short symbol can spell gigabytes, and libiberty has no way to stop but this. */
static void append(const char *part, size_t length, void *context)
{
	struct spelling *spelling = context;

	/* An empty Rust name comes as NULL. */
	if (!length)
		return;
	length = MIN(length, LONGEST_SYMBOL - spelling->length);
	memcpy(spelling->text + spelling->length, part, length);
	spelling->length += length;
	if (spelling->length == LONGEST_SYMBOL && may_stop_at(spelling, part))
		longjmp(spelling->full, 1);
}

static bool spell(typeof(rust_demangle_callback) demangler, const char *symbol,
		  struct spelling *spelling)
{
	spelling->length = 0;
	spelling->is_rust = demangler == rust_demangle_callback;
	if (setjmp(spelling->full))
		return true;
	return demangler(symbol, DMGL_NO_OPTS, append, spelling) && spelling->length;
}

char *demangled(const char *symbol)
{
	g_autofree char *plain = without_suffix(symbol);
	struct spelling spelling;

	/* Rust's older symbols are valid C++ ones too. */
	if ((g_str_has_prefix(plain, "_Z") || g_str_has_prefix(plain, "_R")) && is_tame(plain) &&
	    (spell(rust_demangle_callback, plain, &spelling) ||
	     spell(cplus_demangle_v3_callback, plain, &spelling)))
		return g_strndup(spelling.text, spelling.length);
	return g_steal_pointer(&plain);
}
