/* The built-in patterns, and the division of measured totals by samples. */
#include "explain/breakdown.h"
#include "explain/gap.h"
#include "model/role_rule.h"
#include "unit.h"

#include <math.h>

#define SENTRY "gvisor.dev/gvisor/pkg/sentry/"
#define TASK SENTRY "kernel.(*Task).run;"
#define CALL TASK SENTRY "syscalls/linux."
#define LISAFS "gvisor.dev/gvisor/pkg/lisafs."
#define SEND LISAFS "(*Client).SndRcvMessage"
#define SERVE LISAFS "(*Connection).service"
/* It ends the user's frames. */
#define KERNEL ";|;"

static struct frames frames_of(const char *folded, const char **names)
{
	g_auto(GStrv) parts = g_strsplit(folded, ";", -1);
	struct frames frames = { names, 0, g_strv_length(parts) };

	for (char **part = parts; *part; part++) {
		if (g_str_equal(*part, "|"))
			frames.user_depth = frames.depth;
		else
			names[frames.depth++] = g_intern_string(*part);
	}
	return frames;
}

TEST(stacks_get_the_cause_that_people_know)
{
	static const struct {
		enum role role;
		bool stub;
		const char *stack, *cause, *call;
	} cases[] = {
		{ ROLE_PAYLOAD, false, "main;work", "its own code", NULL },
		{ ROLE_PAYLOAD, false, "read" KERNEL "__x64_sys_read;vfs_read", "read()", "read" },
		{ ROLE_PAYLOAD, false, "read" KERNEL "__arm64_sys_read;do_mem_abort", "page faults",
		  "read" },
		{ ROLE_PAYLOAD, false, "read" KERNEL "trace_syscall_enter;bpf_trace_run2",
		  "ovtrace's hooks", NULL },
		{ ROLE_PAYLOAD, true, "read" KERNEL "entry_SYSCALL_64;__x64_sys_futex",
		  "platform switch", NULL },
		{ ROLE_SENTRY, false, CALL "Lseek;" SEND KERNEL "__x64_sys_futex", "lseek()",
		  "lseek" },
		{ ROLE_SENTRY, false, CALL "Fstatat", "newfstatat()", "newfstatat" },
		{ ROLE_SENTRY, false, CALL "Preadv2;" SENTRY "syscalls/linux.readv", "preadv2()",
		  "preadv2" },
		{ ROLE_SENTRY, false, CALL "Read;runtime.gcAssistAlloc", "Go's garbage collection",
		  "read" },
		{ ROLE_SENTRY, false, TASK SENTRY "platform/ptrace.(*context).Switch",
		  "platform switch", NULL },
		{ ROLE_SENTRY, false, "main.f" KERNEL "__x64_sys_futex", "the host's futex()",
		  NULL },
		{ ROLE_RUNTIME, false, "main.f" KERNEL "__x64_sys_mount", "mount()", NULL },
		{ ROLE_RUNTIME, false, "main.f", CAUSE_UNNAMED, NULL },
		{ ROLE_GUEST, false, "[guest kernel]", "guest kernel", NULL },
	};
	g_autoptr(causes_t) causes = causes_load(NULL);
	const char *names[16];

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct classification class = causes_classify(
			causes,
			&(struct stack_facts){ .role = cases[i].role,
					       .stub = cases[i].stub,
					       .frames = frames_of(cases[i].stack, names) });

		assert_string_equal(class.cause, cases[i].cause);
		assert_int_equal(class.profilers, g_str_has_prefix(cases[i].cause, "ovtrace"));
		assert_string_equal(class.call ?: "", cases[i].call ?: "");
	}
}

static void add_samples(struct profile_sums *profile, enum role role, const char *stack,
			uint64_t count)
{
	const char *names[16];

	profile_add(&(struct stack_record){ .owner = OWNER_SANDBOX,
					    .process = role,
					    .frames = frames_of(stack, names),
					    .count = count },
		    profile);
}

/* Each of the two roles has a process with its own number. */
static struct stack_owners *sentry_and_gofer(void)
{
	static const char *exes[][2] = { { "sentry" }, { "gofer" } };
	g_autoptr(GArray) rules = g_array_new(false, false, sizeof(struct role_rule));
	struct stack_owners *owners = stack_owners_new(rules, ROLE_UNKNOWN);

	for (enum role role = ROLE_SENTRY; role <= ROLE_GOFER; role++) {
		struct role_rule rule = { .role = role, .exe = exes[role - ROLE_SENTRY] };

		g_array_append_val(rules, rule);
		stack_owners_follow(&(struct ledger_record){ .owner = OWNER_SANDBOX,
							     .process = role,
							     .begin = { .origin = ORIGIN_EXEC,
									.exe = *rule.exe } },
				    owners);
	}
	return owners;
}

static double cost_of(const struct explanation *explanation, const char *call)
{
	return explanation_syscall(explanation, g_intern_string(call))->cpu_ns;
}

TEST(the_gofer_is_divided_among_the_calls_that_sent_its_requests)
{
	g_autoptr(causes_t) causes = causes_load(NULL);
	g_autoptr(stack_owners_t) owners = sentry_and_gofer();
	g_autoptr(profile_sums_t) profile = profile_new(causes);
	g_autoptr(explanation_t) explanation = explanation_new(), nothing = explanation_new();
	g_autoptr(GArray) gap = NULL;
	double sum = 0;

	profile_begin_trial(profile, owners, 0, 1, USE_WORKLOAD);
	add_samples(profile, ROLE_SENTRY, CALL "Lseek;" LISAFS "(*ClientFD).StatTo;" SEND, 30);
	add_samples(profile, ROLE_SENTRY, CALL "Fsync;" LISAFS "(*ClientFD).Sync;" SEND, 10);
	add_samples(profile, ROLE_SENTRY, CALL "Read", 60);
	add_samples(profile, ROLE_GOFER, SERVE ";" LISAFS "FSyncHandler", 6);
	add_samples(profile, ROLE_GOFER, SERVE, 4);
	profile_end_trial(profile);
	explanation->roles[ROLE_SENTRY].cpu_ns = 1000;
	explanation->roles[ROLE_GOFER].cpu_ns = 500;
	explanation->roles[ROLE_KERNEL] = (struct role_cost){ .cpu_ns = 100, .divided_ns = 20 };
	explanation->work = 4;
	breakdown_fill(explanation, profile);

	assert_float_equal(cost_of(explanation, "lseek"), 300 + 150, 1e-3);
	assert_float_equal(cost_of(explanation, "fsync"), 100 + 300 + 50, 1e-3);
	assert_float_equal(cost_of(explanation, "read"), 600, 1e-3);
	assert_true(isnan(explanation_syscall(explanation, g_intern_string("read"))->count));
	gap = gap_causes(nothing, explanation);
	for (guint i = 0; i < gap->len; i++)
		sum += g_array_index(gap, struct gap_cause, i).cpu_ns;
	assert_float_equal(sum, 1600.0 / 4, 1e-3);
	/* The kernel's role has no sample. */
	assert_float_equal(gap_named_share(gap), 1 - 80.0 / 1600, 1e-6);
}

/* A Sentry of that cost, with all its samples in one call. */
static struct explanation *sentry_in(const char *call, int samples, double cpu_ns)
{
	g_autoptr(causes_t) causes = causes_load(NULL);
	g_autoptr(stack_owners_t) owners = sentry_and_gofer();
	g_autoptr(profile_sums_t) profile = profile_new(causes);
	struct explanation *explanation = explanation_new();

	profile_begin_trial(profile, owners, 0, 1, USE_WORKLOAD);
	if (samples)
		add_samples(profile, ROLE_SENTRY, call, samples);
	profile_end_trial(profile);
	explanation->roles[ROLE_SENTRY].cpu_ns = cpu_ns;
	explanation->work = 1;
	breakdown_fill(explanation, profile);
	return explanation;
}

static struct gap_cause largest_gap(struct explanation *from, struct explanation *to)
{
	g_autoptr(explanation_t) reference = from, explanation = to;
	g_autoptr(GArray) gap = gap_causes(reference, explanation);

	return g_array_index(gap, struct gap_cause, 0);
}

TEST(a_cause_is_no_sure_gap_just_because_the_other_system_has_few_samples)
{
	struct gap_cause gap =
		largest_gap(sentry_in(CALL "Read", 1, 900), sentry_in(CALL "Write", 1000, 1000));

	assert_string_equal(gap.cause, "write()");
	assert_true(gap.margin_ns > 300);
	gap = largest_gap(sentry_in(CALL "Read", 1000, 900), sentry_in(CALL "Write", 1000, 1000));
	assert_true(gap.margin_ns < 10);

	gap = largest_gap(sentry_in(NULL, 0, 900), sentry_in(CALL "Write", 1, 1000));
	assert_string_equal(gap.cause, "not sampled");
	assert_float_equal(gap.cpu_ns - gap.reference_ns, 100, 1e-3);
	gap = largest_gap(sentry_in(NULL, 0, 50), sentry_in(CALL "Write", 1000, 1000));
	assert_string_equal(gap.cause, "write()");
	assert_float_equal(gap.margin_ns, 50, 1);
}

TEST(a_device_is_known_by_its_program_and_a_wait_is_added_to_its_cause)
{
	static const struct {
		struct stack_facts facts;
		const char *stack, *cause;
	} cases[] = {
		{ { .role = ROLE_VMM, .program = "virtiofsd" },
		  "f" KERNEL "do_sys_poll",
		  "virtio-fs" },
		{ { .role = ROLE_VMM, .program = "qemu-system-x86_64" },
		  "f" KERNEL "do_sys_poll",
		  "the VMM's event loop" },
		{ { .role = ROLE_VMM, .program = "qemu-system-x86_64", .vcpu = true },
		  "f",
		  "VM exits that the VMM emulates" },
		{ { .role = ROLE_RUNTIME, .syscall = "umount2", .asleep = true },
		  "synchronize_rcu_expedited;schedule",
		  "umount2(): RCU grace period" },
	};
	g_autoptr(causes_t) causes = causes_load(NULL);
	const char *names[16];

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct stack_facts facts = cases[i].facts;

		facts.frames = frames_of(cases[i].stack, names);
		assert_string_equal(causes_classify(causes, &facts).cause, cases[i].cause);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_device_is_known_by_its_program_and_a_wait_is_added_to_its_cause),
		cmocka_unit_test(
			a_cause_is_no_sure_gap_just_because_the_other_system_has_few_samples),
		cmocka_unit_test(stacks_get_the_cause_that_people_know),
		cmocka_unit_test(the_gofer_is_divided_among_the_calls_that_sent_its_requests),
	};

	g_setenv("OVTRACE_PATH", ".", true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
