/* GLib drops its table of interned strings on purpose whenever it grows: no leak of ours. */
#include <glib.h>
#include <sanitizer/lsan_interface.h>

const gchar *g_intern_string(const gchar *string)
{
	GQuark quark;

	__lsan_disable();
	quark = g_quark_from_string(string);
	__lsan_enable();
	return g_quark_to_string(quark);
}

/* The first table is made as GLib is loaded. */
__attribute__((used, section(".preinit_array"))) static void (*before_glib)(void) = __lsan_disable;

__attribute__((constructor)) static void after_glib(void)
{
	__lsan_enable();
}
