/* Manifests and run directories pass between people: every reader of a file gets the same bytes. */
#include "explain/breakdown.h"
#include "image/reference.h"
#include "plan/manifest.h"
#include "roles/accounts.h"
#include "store/ledger_file.h"
#include "store/result_file.h"
#include "store/results_csv.h"
#include "store/sample_file.h"
#include "store/stack_file.h"
#include "store/switch_file.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A reader gives a value or an error, never both and never neither. */
static void check_outcome(bool succeeded, GError **error)
{
	g_assert(succeeded == !*error);
	g_clear_error(error);
}

static void read_stacks(const char *path)
{
	g_autoptr(stack_owners_t) owners = stack_owners_new(NULL, ROLE_UNKNOWN);
	g_autoptr(explanation_t) explanation = explanation_new();
	g_autoptr(profile_sums_t) profile = NULL;
	static struct causes *causes;
	GError *error = NULL;

	g_setenv("OVTRACE_PATH", ".", false);
	causes = causes ?: causes_load(NULL);
	profile = profile_new(causes);
	profile_begin_trial(profile, owners, 0, 2, USE_ALL);
	check_outcome(stack_file_replay(path, profile_add, profile, &error), &error);
	profile_end_trial(profile);
	explanation->roles[ROLE_UNKNOWN].cpu_ns = 1e9;
	breakdown_fill(explanation, profile);
}

static void read_every_way(const char *path)
{
	g_autoptr(accounts_t) accounts = accounts_new(NULL, ROLE_UNKNOWN);
	g_autoptr(manifest_t) manifest = NULL;
	g_autoptr(result_t) result = NULL;
	g_autoptr(GPtrArray) runs = NULL;
	g_autoptr(GArray) samples = NULL;
	g_autoptr(switch_log_t) switches = NULL;
	g_autofree char *stamp = NULL;
	struct usage_summary usage_summary;
	GError *error = NULL;

	manifest = manifest_load(path, &(struct run_settings){}, &error);
	check_outcome(manifest, &error);
	runs = results_csv_load(path, &error);
	check_outcome(runs, &error);
	result = result_file_load(path, &stamp, &error);
	check_outcome(result, &error);
	samples = sample_file_read(path, &error);
	check_outcome(samples, &error);
	switches = switch_file_read(path, &error);
	check_outcome(switches, &error);
	check_outcome(ledger_file_replay(path, accounts_add, accounts, &error), &error);
	accounts_usage_summary(accounts, 0, 2, &usage_summary);
	read_stacks(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	int fd = memfd_create("input", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	auto_reference reference = {};
	GError *error = NULL;

	if (write(fd, data, size) == (ssize_t)size)
		read_every_way(path);
	close(fd);
	check_outcome(reference_parse(text, &reference, &error), &error);
	g_free(reference_token_url(text));
	return 0;
}
