/* ovtrace stat: the ledger for any command. */
#include "base/clock.h"
#include "base/fd.h"
#include "base/process.h"
#include "base/signals.h"
#include "cli/command.h"
#include "host/heartbeat.h"
#include "ledger/ledger.h"
#include "plan/systems.h"
#include "profiler/live_profile.h"
#include "roles/accounts.h"
#include "roles/all_rules.h"
#include "roles/overrun.h"
#include "roles/process_table.h"
#include "store/run_dir.h"
#include "view/explanation.h"
#include "view/usage_summary.h"

#include <fcntl.h>

#define STAT_FORMAT_VERSION 1
#define RUSAGE_BLOCK_BYTES 512
#define MIB 0x1p20

struct stat_options {
	gboolean detail, explain;
	char *json_path, *folded_path;
};

struct ending {
	int exit_code;
	unsigned int survivors;		 /* descendants that ran on */
	uint64_t dirtied_bytes;		 /* by those that were waited for, whether flushed or not */
	GArray *processes;		 /* of struct process_use */
	struct explanation *explanation; /* or NULL */
};

/* The ledger's sink, which also notes when the command really ended. */
struct tally {
	struct accounts *accounts;
	struct process_table *processes;
	struct live_profile *profile; /* or NULL */
	pid_t pid;
	uint32_t process;
	int64_t end_ns;
};

static void tally_add(const struct ledger_record *record, void *context)
{
	struct tally *tally = context;

	accounts_add(record, tally->accounts);
	if (record->type == RECORD_USAGE && role_is_cost(accounts_role(tally->accounts, record)))
		process_table_add(tally->processes, accounts_role(tally->accounts, record), record);
	if (tally->profile)
		live_profile_follow(record, tally->profile);
	if (record->type == RECORD_PROCESS && record->begin.pid == tally->pid)
		tally->process = record->process;
	if (record->type == RECORD_END && record->process == tally->process)
		tally->end_ns = record->time_ns;
}

struct relay {
	int number;
	const struct process *child;
	guint watch;
};

static gboolean pass_on(gpointer context)
{
	const struct relay *relay = context;

	if (!relay->child->exited)
		kill(relay->child->pid, relay->number);
	return G_SOURCE_CONTINUE;
}

/* The command decides what a signal means. Those of the keyboard reach it without our help. */
static bool run_held(struct process *child, const char *name, struct ending *ending, GError **error)
{
	struct relay relays[] = { { SIGTERM, child, 0 }, { SIGHUP, child, 0 } };

	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
	/* The JSON and the exit code are still wanted when nobody reads the table. */
	signal(SIGPIPE, SIG_IGN);
	for (size_t i = 0; i < G_N_ELEMENTS(relays); i++)
		relays[i].watch = signal_watch(relays[i].number, pass_on, &relays[i]);
	process_release(child);
	while (!child->exited)
		g_main_context_iteration(NULL, true);
	for (size_t i = 0; i < G_N_ELEMENTS(relays); i++)
		g_clear_handle_id(&relays[i].watch, g_source_remove);
	ending->exit_code = child->exit_status;
	ending->dirtied_bytes = (uint64_t)child->usage.ru_oublock * RUSAGE_BLOCK_BYTES;
	return !child->start_errno ||
	       fail(error, ERROR_INPUT, "cannot run %s: %s", name, g_strerror(child->start_errno));
}

static bool measure(char **argv, const struct stat_options *chosen,
		    struct usage_summary *usage_summary, struct ending *ending, GError **error)
{
	bool samples = chosen->explain || chosen->folded_path;
	g_autoptr(GPtrArray) systems = systems_load(error);
	g_autoptr(GArray) rules = systems ? all_rules_of(systems) : NULL;
	g_autoptr(accounts_t) accounts = rules ? accounts_new(rules, ROLE_PAYLOAD) : NULL;
	/* The profiler drains the ledger into these as it closes, so they must outlast both. */
	g_autoptr(process_table_t) processes = process_table_new(false);
	struct tally tally = { .accounts = accounts, .processes = processes };
	g_autoptr(ledger_t) ledger =
		accounts ? ledger_open(&(struct ledger_options){ .detail = chosen->detail }, error)
			 : NULL;
	g_autoptr(live_profile_t) profile =
		ledger && samples
			? live_profile_open(ledger, rules, ROLE_PAYLOAD, chosen->explain, error)
			: NULL;
	g_autoptr(GArray) survivors = NULL;
	const struct process_options options = { .argv = (const char *const *)argv,
						 .held = true,
						 .foreground = true };
	g_autoptr(process_t) child = NULL;
	g_autoptr(GArray) absences = g_array_new(FALSE, FALSE, sizeof(struct absence));
	struct heartbeat *heartbeat;
	int64_t origin_ns = clock_now_ns();
	bool ran;

	tally.profile = profile;
	if (!ledger || (samples && !profile) ||
	    !ledger_begin(ledger, "", origin_ns, GEAR_QUIET, tally_add, &tally, error))
		return false;
	child = process_spawn(&options, error);
	if (!child)
		return false;
	tally.pid = child->pid;
	if (!ledger_claim(ledger, child->pid, CLAIM_SANDBOX, error) ||
	    (profile && !live_profile_start(profile, error)) ||
	    !(heartbeat = heartbeat_start(error)))
		return false;
	ran = run_held(child, argv[0], ending, error);
	heartbeat_finish(heartbeat, origin_ns, absences);
	if (!ran)
		return false;
	survivors = ledger_live_processes(ledger);
	ending->survivors = survivors->len;
	if (profile)
		live_profile_stop(profile);
	if (!ledger_end(ledger, error))
		return false;
	accounts_usage_summary(accounts, 0, 1, usage_summary);
	process_table_take(processes, ending->processes, NULL);
	process_uses_sort(ending->processes);
	if (tally.end_ns)
		overrun_remove(usage_summary, overrun_after(absences, tally.end_ns));
	if (profile)
		ending->explanation = live_profile_explain(profile, usage_summary);
	return true;
}

/* The costs that the command caused, and that fall after its end. */
static void print_omissions(const struct usage_summary *usage_summary, const struct ending *ending)
{
	double unwritten_mib =
		(ending->dirtied_bytes - account_get(&usage_summary->total, COUNTER_WRITE_BYTES)) /
		MIB;

	if (unwritten_mib >= 1)
		fprintf(stderr,
			"Not counted: %.1f MiB written to the page cache only. To include them, "
			"end "
			"the command with `sync`.\n",
			unwritten_mib);
	if (ending->survivors)
		fprintf(stderr, "Not counted: what %u surviving process%s from now on.\n",
			ending->survivors, ending->survivors == 1 ? " does" : "es do");
}

/* A new file is the caller's, also under sudo. An existing one keeps its owner. */
static bool open_output(const char *path, int *file, GError **error)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC;

	if (!path)
		return true;
	*file = open(path, flags | O_EXCL, 0666);
	if (*file >= 0)
		return run_dir_hand_over(path, error);
	*file = open(path, flags | O_TRUNC, 0666);
	return *file >= 0 ||
	       fail(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

static bool write_json(int file, const struct usage_summary *usage_summary, bool detail,
		       const struct ending *ending)
{
	g_autoptr(cJSON) json = cJSON_CreateObject();
	g_autofree char *text = NULL;

	cJSON_AddNumberToObject(json, "format_version", STAT_FORMAT_VERSION);
	cJSON_AddNumberToObject(json, "exit_code", ending->exit_code);
	usage_summary_add_json(json, usage_summary, detail);
	processes_add_json(json, "processes", ending->processes);
	if (ending->explanation)
		cJSON_AddItemToObject(json, "explanation",
				      explanation_to_json(ending->explanation));
	text = cJSON_Print(json);
	return dprintf(file, "%s\n", text) > 0;
}

static bool write_folded(int *file, const struct explanation *explanation, const char *program)
{
	FILE *stream = fdopen(g_steal_fd(file), "w");

	if (stream)
		explanation_write_stacks(explanation, program, stream);
	return stream && !fclose(stream);
}

static int stat_command(char **words, const struct stat_options *chosen, GError **error)
{
	g_autofree struct usage_summary *usage_summary = g_new(struct usage_summary, 1);
	g_autoptr(GPtrArray) explanations =
		g_ptr_array_new_with_free_func((GDestroyNotify)explanation_free);
	auto_fd int json_file = -1, folded_file = -1;
	g_autoptr(GArray) processes = process_uses_new();
	struct ending ending = { .processes = processes };

	/* Opened first, so that a wrong path is refused before the command runs. */
	if (!open_output(chosen->json_path, &json_file, error) ||
	    !open_output(chosen->folded_path, &folded_file, error))
		return EXIT_WRONG_INPUT;
	if (!measure(words, chosen, usage_summary, &ending, error))
		return EXIT_COULD_NOT;
	usage_summary_print(stderr, usage_summary, chosen->detail);
	print_omissions(usage_summary, &ending);
	processes_print(stderr, processes);
	g_ptr_array_add(explanations, ending.explanation);
	if (chosen->explain) {
		fputc('\n', stderr);
		explanation_write_case(&(struct prose){ &prose_terminal, stderr }, explanations);
	}
	if (chosen->json_path && !write_json(json_file, usage_summary, chosen->detail, &ending))
		return fail_errno(error, "writing %s", chosen->json_path);
	if (chosen->folded_path && !write_folded(&folded_file, ending.explanation, words[0]))
		return fail_errno(error, "writing %s", chosen->folded_path);
	return ending.exit_code;
}

static int run_stat(const struct command *command, int argc, char **argv, GError **error)
{
	g_autofree char *json_path = NULL, *folded_path = NULL;
	gboolean detail = false, explain = false;
	const GOptionEntry options[] = {
		{ "json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Also write the figures to FILE",
		  "FILE" },
		{ "detail", 0, 0, G_OPTION_ARG_NONE, &detail,
		  "Hook every context switch, and add latency histograms", NULL },
		{ "explain", 0, 0, G_OPTION_ARG_NONE, &explain,
		  "Run the profiler, and add causes, system calls and waits", NULL },
		{ "folded", 0, 0, G_OPTION_ARG_FILENAME, &folded_path,
		  "Sample stacks, and write them to FILE for a flame graph", "FILE" },
		G_OPTION_ENTRY_NULL,
	};
	char **words;

	if (!command_parse(command, options, &argc, &argv, error))
		return EXIT_WRONG_INPUT;
	/* GLib leaves the "--" in when an option follows it. */
	words = argv + 1 + (argc > 1 && g_str_equal(argv[1], "--"));
	if (words == argv + argc)
		return fail(error, ERROR_INPUT, "no command to run; try `ovtrace stat -- sleep 1`");
	if (!command_require_root(command, error))
		return EXIT_COULD_NOT;
	return stat_command(
		words, &(struct stat_options){ detail, explain, json_path, folded_path }, error);
}

const struct command command_stat = {
	.name = "stat",
	.arguments = "-- COMMAND [ARGUMENT...]",
	.summary = "Run a command, and show what it and its descendants cost the host",
	.examples =
		"  sudo ovtrace stat -- sh -c 'head -c 100M /dev/zero | gzip >/dev/null'\n"
		"  sudo ovtrace stat --detail --json cost.json -- runsc --network=none do true\n"
		"  sudo ovtrace stat --explain -- find /usr -name core\n",
	.run = run_stat,
};
