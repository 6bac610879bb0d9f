#include "base/clock.h"
#include "live/board.h"
#include "live/bundle.h"
#include "plan/engines.h"
#include "plan/systems.h"
#include "roles/process_table.h"
#include "scratch.h"
#include "unit.h"
#include "view/top/columns.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* No process has it, so /proc adds nothing. */
#define NO_PID INT32_MAX

static GPtrArray *systems;
static GArray *engines;

static void start_program(struct board *board, uint32_t process, uint32_t parent, const char **argv)
{
	board_add(&(struct ledger_record){ .type = RECORD_PROCESS,
					   .owner = OWNER_SANDBOX,
					   .sandbox = "web",
					   .process = process,
					   .begin = { ORIGIN_EXEC, parent, NO_PID, false, argv[0],
						      argv } },
		  board);
}

static void start_shim(struct board *board, uint32_t process, const char *space)
{
	start_program(board, process, 0,
		      (const char *[]){ "containerd-shim-kata-v2", "-namespace", space, "-id",
					"web", NULL });
}

static void add(struct board *board, enum record_type type, uint32_t process, uint64_t cpu_ns)
{
	board_add(&(struct ledger_record){ .type = type,
					   .owner = OWNER_SANDBOX,
					   .sandbox = "web",
					   .process = process,
					   .usage.value[COUNTER_CPU_NS] = cpu_ns },
		  board);
}

static struct frame *close_second(struct board *board, unsigned int span)
{
	board_add(&(struct ledger_record){ .type = RECORD_SPAN,
					   .span = span,
					   .totals = { .wall_ns = NS_PER_S,
						       .cpus = 1,
						       .idle_ns = NS_PER_S / 2,
						       .known = COUNTERS_TASK } },
		  board);
	return board_take_frame(board, WATCH_QUIET);
}

static int load_definitions(G_GNUC_UNUSED void **state)
{
	g_setenv("OVTRACE_PATH", ".", true);
	systems = systems_load(NULL);
	engines = engines_load(NULL);
	return !systems || !engines;
}

TEST(one_id_in_two_namespaces_is_two_sandboxes_and_the_machine_balances)
{
	g_autoptr(board_t) board = board_new(systems, engines, "/proc");
	g_autoptr(GPtrArray) rows = NULL;
	g_autoptr(frame_t) frame = NULL;
	const struct sandbox_use *first;

	start_shim(board, 1, "blue");
	start_shim(board, 2, "green");
	start_shim(board, 3, "green");
	add(board, RECORD_USAGE, 1, 200 * NS_PER_MS);
	add(board, RECORD_USAGE, 2, 150 * NS_PER_MS);
	add(board, RECORD_USAGE, 3, 150 * NS_PER_MS);
	frame = close_second(board, 0);
	rows = frame_select(frame, &(struct selection){ .sort = COLUMN_CPU });
	assert_int_equal(rows->len, 2);
	first = rows->pdata[0];
	assert_string_equal(first->identity->containerd_namespace, "green");
	assert_string_equal(first->identity->runtime, "kata");
	assert_int_equal(first->usage_summary.role[ROLE_SHIM].value[COUNTER_CPU_NS],
			 300 * NS_PER_MS);
	assert_int_equal(first->usage_summary.role[ROLE_IDLE].value[COUNTER_CPU_NS], 0);
	assert_true(isnan(first->memory_bytes));
	assert_int_equal(frame->machine.remainder_ns, 0);
}

TEST(an_ended_sandbox_goes_and_its_late_costs_stay_in_the_machine)
{
	g_autoptr(board_t) board = board_new(systems, engines, "/proc");

	start_shim(board, 1, "blue");
	add(board, RECORD_END, 1, 0);
	for (unsigned int span = 0; span < 10; span++) {
		uint64_t cpu_ns = span == 0 || span == 9 ? 7 : 0;
		g_autoptr(frame_t) frame = NULL;

		add(board, RECORD_USAGE, 1, cpu_ns);
		frame = close_second(board, span);
		assert_int_equal(frame->sandboxes->len, span == 0);
		assert_int_equal(frame->machine.total.value[COUNTER_CPU_NS], cpu_ns);
	}
}

TEST(a_new_sandbox_appears_under_its_final_runtime_with_all_its_costs)
{
	g_autoptr(board_t) board = board_new(systems, engines, "/proc");
	g_autoptr(frame_t) first = NULL, second = NULL;
	const struct sandbox_use *row;

	start_program(board, 1, 0,
		      (const char *[]){ "containerd-shim-runc-v2", "-id", "web", NULL });
	add(board, RECORD_USAGE, 1, 5);
	first = close_second(board, 0);
	start_program(board, 2, 1, (const char *[]){ "runsc", "create", NULL });
	add(board, RECORD_USAGE, 2, 7);
	second = close_second(board, 1);
	assert_int_equal(first->sandboxes->len, 0);
	assert_int_equal(second->sandboxes->len, 1);
	row = (const struct sandbox_use *)second->sandboxes->data;
	assert_string_equal(row->identity->runtime, "gvisor");
	assert_int_equal(row->usage_summary.wall_ns, NS_PER_S);
	assert_int_equal(row->totals.value[COUNTER_CPU_NS], 12);
	assert_int_equal(second->totals.value[COUNTER_CPU_NS], 12);
}

static void add_thread(struct process_table *table, int32_t pid, int32_t tid, enum usage_end until)
{
	process_table_add(table, ROLE_VMM,
			  &(struct ledger_record){
				  .type = RECORD_USAGE,
				  .label = { pid, pid == 1 ? 2 : 1, pid == 1 ? "qemu" : "brief" },
				  .usage = { .tid = tid,
					     .thread = "exe",
					     .until = until,
					     .guest_ns = tid == 2 ? 6 : 0,
					     .value[COUNTER_CPU_NS] = 10 } });
}

TEST(threads_add_up_to_their_process_and_ended_processes_to_their_name)
{
	static const struct process_use expected[] = {
		{ 0, 0, ROLE_VMM, 10000, "brief", { 100000 } },
		{ 1, 0, ROLE_VMM, 0, "qemu", { 14 } },
		{ 1, 0, ROLE_GUEST, 0, "qemu", { 6 } }
	};
	g_autoptr(process_table_t) table = process_table_new(false);
	g_autoptr(GArray) processes = process_uses_new();

	add_thread(table, 1, 1, UNTIL_SWEEP);
	add_thread(table, 1, 2, UNTIL_EXIT);
	for (int32_t pid = 100; pid < 10100; pid++)
		add_thread(table, pid, pid, UNTIL_EXIT);
	process_table_take(table, processes, NULL);
	process_uses_sort(processes);
	assert_int_equal(processes->len, G_N_ELEMENTS(expected));
	assert_memory_equal(processes->data, expected, sizeof(expected));
}

TEST(a_bundle_is_not_read_through_links_or_pipes_or_for_another_user)
{
	g_autoptr(scratch_t) scratch = scratch_new();
	struct bundle bundle = { engines_find_shim(engines, "containerd-shim"), scratch->path, 1,
				 NULL };
	g_autofree char *stranger = g_strdup_printf("Uid:\t%u", getuid() + 1);
	struct bundle_names names = { 0 };

	scratch_write(scratch, "1/status", "Uid:\t0");
	scratch_write(scratch, "1/cwd/secret", "{}");
	scratch_write(scratch, "1/root/real/config.json", "{}");
	assert_int_equal(symlink("secret", scratch_path(scratch, "1/cwd/config.json")), 0);
	assert_int_equal(symlink("/real", scratch_path(scratch, "1/root/link")), 0);
	assert_int_equal(mkfifo(scratch_path(scratch, "1/cwd/runtime"), 0600), 0);
	assert_false(bundle_read_names(&bundle, "web", &names));
	assert_null(bundle_read_runtime(&bundle));
	bundle.path = "/link";
	assert_true(bundle_read_names(&bundle, "web", &names));
	scratch_write(scratch, "1/status", stranger);
	assert_false(bundle_read_names(&bundle, "web", &names));
}

static void write_docker_shim(const struct scratch *scratch)
{
	scratch_write(scratch, "1/status", "Uid:\t0");
	scratch_write(
		scratch, "1/cwd/config.json",
		"{\"mounts\": [{\"destination\": \"/etc/hosts\", \"source\": \"/id/hosts\"}]}");
}

/* As when the shim ends between the two files: its root is no longer to be had. */
TEST(a_name_that_went_with_its_shim_is_asked_of_the_next)
{
	g_autoptr(scratch_t) scratch = scratch_new();
	struct bundle bundle = { engines_find_shim(engines, "containerd-shim"), scratch->path, 1,
				 NULL };
	struct bundle_names names = { 0 };

	write_docker_shim(scratch);
	assert_false(bundle_read_names(&bundle, "id", &names));
	scratch_write(scratch, "1/root/id/hosts", "");
	assert_true(bundle_read_names(&bundle, "id", &names));
	assert_null(names.text[ANNOTATION_NAME]);
}

static void *rename_until_gone(void *scratch)
{
	g_autofree char *one = g_build_filename(scratch, "one", NULL);
	g_autofree char *two = g_build_filename(scratch, "two", NULL);

	while (!renameat2(AT_FDCWD, one, AT_FDCWD, two, RENAME_EXCHANGE))
		continue;
	return NULL;
}

TEST(a_name_is_read_while_other_files_are_renamed)
{
	g_autoptr(scratch_t) scratch = scratch_new();
	struct bundle bundle = { engines_find_shim(engines, "containerd-shim"), scratch->path, 1,
				 NULL };
	GThread *renamer;
	int unnamed = 0;

	write_docker_shim(scratch);
	scratch_write(scratch, "1/root/id/config.v2.json", "{\"Name\": \"/web\"}");
	scratch_write(scratch, "one", "");
	scratch_write(scratch, "two", "");
	renamer = g_thread_new("renamer", rename_until_gone, scratch->path);
	for (int i = 0; i < 1000; i++) {
		struct bundle_names names = { 0 };

		bundle_read_names(&bundle, "id", &names);
		unnamed += g_strcmp0(names.text[ANNOTATION_NAME], "web") != 0;
		bundle_names_clear(&names);
	}
	assert_int_equal(unlink(scratch_path(scratch, "one")), 0);
	g_thread_join(renamer);
	assert_int_equal(unnamed, 0);
}

TEST(a_cell_never_outgrows_its_column)
{
	char cell[CELL_BYTES];

	assert_string_equal(cell_format(cell, KIND_PERCENT, 49.84), "49.8");
	assert_string_equal(cell_format(cell, KIND_BYTES, 1.5 * (1 << 30)), "1.5G");
	assert_string_equal(cell_format(cell, KIND_COUNT, 999999), "1.0M");
	assert_string_equal(cell_format(cell, KIND_COUNT, NAN), "-");
	for (enum cell_kind kind = KIND_PERCENT; kind <= KIND_COUNT; kind++)
		for (int step = -500; step < 6000; step++)
			assert_in_range(strlen(cell_format(cell, kind, pow(1.01, step))), 1, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			one_id_in_two_namespaces_is_two_sandboxes_and_the_machine_balances),
		cmocka_unit_test(an_ended_sandbox_goes_and_its_late_costs_stay_in_the_machine),
		cmocka_unit_test(a_new_sandbox_appears_under_its_final_runtime_with_all_its_costs),
		cmocka_unit_test(threads_add_up_to_their_process_and_ended_processes_to_their_name),
		cmocka_unit_test(a_bundle_is_not_read_through_links_or_pipes_or_for_another_user),
		cmocka_unit_test(a_name_that_went_with_its_shim_is_asked_of_the_next),
		cmocka_unit_test(a_name_is_read_while_other_files_are_renamed),
		cmocka_unit_test(a_cell_never_outgrows_its_column),
	};

	return cmocka_run_group_tests(tests, load_definitions, NULL);
}
