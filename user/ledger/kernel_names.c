#include "ledger/kernel_names.h"

#include "bpf/profile_records.h"

#include <bpf/bpf.h>
#include <glib.h>

#include <kernel_names.skel.h>

#define ENTRY_OF_32_BITS "__ia32_sys_"

static const char *ask_kernel(struct kernel_names_bpf *bpf, uint64_t address)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);
	char *name = bpf->bss->name;

	bpf->bss->address = address;
	/* For want of a name, the kernel prints the number. */
	if (bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.find_name), &options) ||
	    g_str_has_prefix(name, "0x"))
		return NULL;
	/* A module's name follows after a space. */
	name[strcspn(name, ". ")] = '\0';
	return g_intern_string(name);
}

static const char *first_name_of(uint64_t address)
{
	static struct kernel_names_bpf *bpf;
	static GHashTable *known;
	const char *name;

	if (!known) {
		known = g_hash_table_new(NULL, NULL);
		bpf = kernel_names_bpf__open_and_load();
	}
	name = g_hash_table_lookup(known, GSIZE_TO_POINTER(address));
	if (!name) {
		name = (bpf ? ask_kernel(bpf, address) : NULL)
			       ?: g_intern_static_string("[unknown in kernel]");
		g_hash_table_insert(known, GSIZE_TO_POINTER(address), (void *)name);
	}
	return name;
}

/* A call without arguments has one function for programs of either width, under both names. */
const char *kernel_function(uint64_t address, unsigned int syscall)
{
	const char *name = first_name_of(address);
	g_autofree char *alias = NULL;

	if (syscall == SYSCALL_LIMIT || !g_str_has_prefix(name, ENTRY_OF_32_BITS))
		return name;
	alias = g_strconcat("__x64_sys_", name + strlen(ENTRY_OF_32_BITS), NULL);
	return g_intern_string(alias);
}
