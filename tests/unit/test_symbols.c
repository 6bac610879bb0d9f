#include "base/fd.h"
#include "scratch.h"
#include "symbols/demangle.h"
#include "symbols/elf_file.h"
#include "symbols/go_table.h"
#include "symbols/syscalls.h"
#include "unit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define TEXT 0x401000

static void put(GByteArray *bytes, uint64_t value, size_t width)
{
	g_byte_array_append(bytes, (const guint8 *)&value, width);
}

/* Two functions, of 0x40 and 0x20 bytes, laid out as Go's runtime/symtab.go describes. */
static GByteArray *go_table(uint32_t magic, size_t header_words, size_t width)
{
	static const char names[16] = "main.a\0os.Exit";
	const uint64_t base = width == 4 ? 0 : TEXT;
	const size_t header = 8 + 8 * header_words, pairs = 5 * width, record = width + 4;
	/* The first version counts all offsets from the table's start. */
	const size_t records = header_words == 1 ? header + pairs : pairs;
	const size_t first_name = header_words == 1 ? header + pairs + 2 * record : 0;
	GByteArray *bytes = g_byte_array_new();

	put(bytes, magic | UINT64_C(0x0801) << 48, 8);
	put(bytes, 2, 8);
	for (size_t word = 1; word < header_words; word++)
		put(bytes,
		    word == header_words - 1   ? header
		    : word == header_words - 5 ? header + pairs + 2 * record
					       : 0,
		    8);
	for (size_t i = 0; i < 2; i++) {
		put(bytes, base + 0x40 * i, width);
		put(bytes, records + i * record, width);
	}
	put(bytes, base + 0x60, width);
	for (size_t i = 0; i < 2; i++) {
		put(bytes, base + 0x40 * i, width);
		put(bytes, first_name + 7 * i, 4);
	}
	return g_byte_array_append(bytes, (const guint8 *)names, sizeof(names));
}

TEST(go_tables_of_every_version_are_read_and_none_beyond_its_end)
{
	static const struct {
		uint32_t magic;
		size_t header_words, width;
	} versions[] = { { 0xfffffffb, 1, 8 },
			 { 0xfffffffa, 7, 8 },
			 { 0xfffffff0, 8, 4 },
			 { 0xfffffff1, 8, 4 } };

	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
		g_autoptr(GByteArray) bytes =
			go_table(versions[i].magic, versions[i].header_words, versions[i].width);
		auto_fd int fd = memfd_create("table", MFD_CLOEXEC);
		struct file_part whole = { fd, 0, write(fd, bytes->data, bytes->len) };
		g_autoptr(symbol_table_t) table = go_table_read(whole, TEXT);

		assert_null(symbol_table_find(table, TEXT - 1));
		assert_string_equal(symbol_table_find(table, TEXT + 0x3f), "main.a");
		assert_string_equal(symbol_table_find(table, TEXT + 0x40), "os.Exit");
		assert_null(symbol_table_find(table, TEXT + 0x60));
		for (size_t size = 0; size < bytes->len - 16; size++) {
			g_autoptr(symbol_table_t) cut =
				go_table_read(file_part_within(whole, 0, size), TEXT);

			assert_null(symbol_table_find(cut, TEXT));
		}
	}
}

static char *shell(const struct scratch *scratch, const char *script)
{
	const char *argv[] = { "sh", "-ec", script, NULL };
	char *output;
	int status;

	assert_true(g_spawn_sync(scratch->path, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL,
				 NULL, &output, NULL, &status, NULL));
	assert_int_equal(status, 0);
	return output;
}

static const char *function_in(const struct scratch *scratch, const char *name, uint64_t offset)
{
	auto_fd int fd = open(scratch_path(scratch, name), O_RDONLY | O_CLOEXEC);
	g_autoptr(elf_file_t) file = elf_file_read(fd, scratch_path(scratch, "debug"));

	return elf_file_function(file, offset);
}

/* In a library's code, addresses are offsets in the file. */
static uint64_t address_from_nm(const struct scratch *scratch, const char *function)
{
	g_autofree char *script = g_strdup_printf("nm whole | grep -w %s", function);
	g_autofree char *line = shell(scratch, script);

	return g_ascii_strtoull(line, NULL, 16);
}

TEST(a_stripped_library_has_its_exports_and_with_a_debug_file_all)
{
	g_autoptr(scratch_t) scratch = scratch_new();
	uint64_t shown, hidden;

	scratch_write(scratch, "a.c",
		      "int shown(void) { return 1; }\n"
		      "static int hidden(void) { return 2; }\n");
	g_free(shell(scratch, "gcc -shared -Wl,--build-id=0xabcdef01 a.c -o whole\n"
			      "strip whole -o stripped; head -c 2000 whole >cut"));
	shown = address_from_nm(scratch, "shown");
	hidden = address_from_nm(scratch, "hidden");
	assert_string_equal(function_in(scratch, "whole", hidden + 1), "hidden");
	assert_string_equal(function_in(scratch, "stripped", shown + 1), "shown");
	/* Not the export before it. */
	assert_null(function_in(scratch, "stripped", hidden + 1));
	assert_null(function_in(scratch, "cut", shown));
	assert_null(function_in(scratch, "a.c", 0));
	g_free(shell(scratch, "mkdir -p debug/.build-id/ab\n"
			      "objcopy --only-keep-debug whole debug/.build-id/ab/cdef01.debug"));
	assert_string_equal(function_in(scratch, "stripped", hidden + 1), "hidden");
}

static void assert_demangled(const char *symbol, const char *expected)
{
	g_autofree char *name = demangled(symbol);

	assert_string_equal(name, expected);
}

TEST(cpp_and_rust_names_read_as_in_their_source)
{
	assert_demangled("_ZN7rocksdb6DBImpl3GetERKNS_5SliceE", "rocksdb::DBImpl::Get");
	assert_demangled("_ZN3vmm6virtio3net7process17h0123456789abcdefE",
			 "vmm::virtio::net::process");
	assert_demangled("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar");
	assert_demangled("_RNvC0_3bar", "::bar");
	assert_demangled("_Z4sorti.isra.0", "sort");
	assert_demangled("memcpy@@GLIBC_2.14", "memcpy");
	assert_demangled("_Zebra", "_Zebra");
	assert_demangled("main.(*T).Run", "main.(*T).Run");
}

TEST(a_name_that_would_take_years_to_print_stays_mangled)
{
	const char *lifetimes = "_RINvC1a1fFGzzzzzzzz_EuE";
	g_autoptr(GString) doubling = g_string_new("_Z1fI1aIiiE");

	for (int earlier = '1'; earlier <= 'Z'; earlier += earlier == '9' ? 'A' - '9' : 1)
		g_string_append_printf(doubling, "S0_IS%c_S%c_E", earlier, earlier);
	g_string_append(doubling, "Evv");
	assert_demangled(doubling->str, doubling->str);
	assert_demangled(lifetimes, lifetimes);
}

TEST(a_name_of_hundreds_of_megabytes_is_cut)
{
	g_autofree char *name = demangled(
		"_RINvC1a1fFFGZ_EuFGZ_EuFGZ_EuFGZ_EuFGZ_EuFGZ_EuFGZ_EuFGZ_EuFGZ_EuFGZ_EuEuFB7"
		"_B7_B7_EuFB18_B18_B18_EuFB1k_B1k_B1k_EuFB1z_B1z_B1z_EuFB1O_B1O_B1O_EuFB23_B2"
		"3_B23_EuFB2i_B2i_B2i_EuFB2x_B2x_B2x_EuFB2M_B2M_B2M_EuFB31_B31_B31_EuE");

	assert_true(g_str_has_prefix(name, "a::f::<fn(for<'a, 'b, "));
	assert_int_equal(strlen(name), LONGEST_SYMBOL);
}

TEST(a_name_cut_in_a_word_that_is_not_ascii_leaks_nothing)
{
	g_autofree char *crate = g_strnfill(LONGEST_SYMBOL - strlen("::g"), 'a');
	g_autofree char *symbol = g_strdup_printf("_RNvC%zu%su8gdel_5qa", strlen(crate), crate);
	g_autofree char *cut = g_strconcat(crate, "::g", NULL);

	assert_demangled("_RNvC1au8gdel_5qa", "a::gödel");
	assert_demangled(symbol, cut);
}

TEST(the_tables_of_all_files_have_one_limit)
{
	const size_t size = MOST_TABLE_BYTES * 0.6;
	auto_fd int fd = memfd_create("names", 0);
	struct file_part names = { fd, 0, size };
	struct symbol_table *tables[2];

	assert_int_equal(pwrite(fd, "last", sizeof("last"), size - sizeof("last")), sizeof("last"));
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		tables[i] = symbol_table_new(names, g_strdup);
		symbol_table_add(tables[i], 0, 1, size - sizeof("last"));
	}
	assert_string_equal(symbol_table_find(tables[0], 0), "last");
	assert_null(symbol_table_find(tables[1], 0));
	symbol_table_free(tables[0]);
	symbol_table_free(tables[1]);
	assert_int_equal(symbol_tables_bytes(), 0);
}

TEST(system_calls_have_the_names_of_the_manual)
{
	assert_string_equal(syscall_name(SYS_pwrite64), "pwrite64");
	assert_string_equal(syscall_name(1023), "syscall_1023");
	assert_string_equal(syscall_spelt_like("RtSigaction"), "rt_sigaction");
	assert_string_equal(syscall_spelt_like("GetSockOpt"), "getsockopt");
	assert_null(syscall_spelt_like("Readx"));
	assert_null(syscall_spelt_like(""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(go_tables_of_every_version_are_read_and_none_beyond_its_end),
		cmocka_unit_test(a_stripped_library_has_its_exports_and_with_a_debug_file_all),
		cmocka_unit_test(cpp_and_rust_names_read_as_in_their_source),
		cmocka_unit_test(a_name_that_would_take_years_to_print_stays_mangled),
		cmocka_unit_test(a_name_of_hundreds_of_megabytes_is_cut),
		cmocka_unit_test(a_name_cut_in_a_word_that_is_not_ascii_leaks_nothing),
		cmocka_unit_test(the_tables_of_all_files_have_one_limit),
		cmocka_unit_test(system_calls_have_the_names_of_the_manual),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
