#include "profiler/hooks.h"

#include "base/clock.h"
#include "base/fd.h"
#include "ledger/exit_reasons.h"
#include "ledger/shared_maps.h"
#include "model/stack_record.h"

#include <bpf/bpf.h>
#include <linux/perf_event.h>
#include <malloc.h>
#include <sys/syscall.h>

#include <profile.skel.h>

G_STATIC_ASSERT(SAMPLE_PART_DEPTH == STACK_PART_DEPTH);

#define RING_BYTES_PER_CPU (512 << 10)
#define SMALLEST_RING (2 << 20)
#define LARGEST_RING (16 << 20)

struct hooks {
	struct profile_bpf *bpf;
	struct ring_buffer *ring;
	struct hooks_reader reader;
	GPtrArray *links;
	uint64_t skipped_before;
};

static int on_record(void *context, void *data, size_t size)
{
	const struct hooks_reader *reader = context;

	if (size == sizeof(struct call_count))
		reader->calls(data, reader->context);
	else
		reader->sample(data, size, reader->context);
	return 0;
}

static bool load(struct hooks *hooks, const struct bpf_object *ledger, bool only_samples)
{
	struct profile_bpf *bpf = hooks->bpf = profile_bpf__open();
	size_t ring_bytes = (size_t)RING_BYTES_PER_CPU
			    << g_bit_storage(libbpf_num_possible_cpus() - 1);
	struct bpf_program *program;

	if (!bpf)
		return false;
	bpf_object__for_each_program(program, bpf->obj)
		bpf_program__set_autoload(program,
					  !only_samples || program == bpf->progs.take_sample);
	bpf->rodata->svm = vendor_of_host() == VENDOR_SVM;
	bpf_map__set_max_entries(bpf->maps.stack_samples,
				 CLAMP(ring_bytes, SMALLEST_RING, LARGEST_RING));
	if (!shared_maps_reuse(bpf->obj, ledger) || profile_bpf__load(bpf))
		return false;
	hooks->ring = ring_buffer__new(bpf_map__fd(bpf->maps.stack_samples), on_record,
				       &hooks->reader, NULL);
	return hooks->ring;
}

static void destroy_link(void *link)
{
	bpf_link__destroy(link);
}

struct hooks *hooks_open(const struct bpf_object *ledger, bool only_samples,
			 const struct hooks_reader *reader, GError **error)
{
	struct hooks *hooks = g_new0(struct hooks, 1);

	hooks->reader = *reader;
	hooks->links = g_ptr_array_new_with_free_func(destroy_link);
	if (!load(hooks, ledger, only_samples)) {
		fail_errno(error, "loading the profiler's BPF programs");
		g_clear_pointer(&hooks, hooks_close);
	}
	malloc_trim(0);
	return hooks;
}

void hooks_close(struct hooks *hooks)
{
	if (!hooks)
		return;
	g_ptr_array_unref(hooks->links);
	ring_buffer__free(hooks->ring);
	profile_bpf__destroy(hooks->bpf);
	g_free(hooks);
}

int hooks_fd(const struct hooks *hooks)
{
	return ring_buffer__epoll_fd(hooks->ring);
}

static bool keep_link(struct hooks *hooks, struct bpf_link *link)
{
	if (link)
		g_ptr_array_add(hooks->links, link);
	return link;
}

/* A timer for each thread would have to be set anew at every context switch. */
static bool start_timer(struct hooks *hooks, int cpu)
{
	struct perf_event_attr timer = { .size = sizeof(timer),
					 .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = NS_PER_S / SAMPLES_PER_S,
					 .disabled = true };
	auto_fd int event = syscall(SYS_perf_event_open, &timer, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (event < 0)
		return errno == ENODEV; /* it is offline */
	if (!keep_link(hooks, bpf_program__attach_perf_event(hooks->bpf->progs.take_sample, event)))
		return false;
	g_steal_fd(&event);
	return true;
}

/* The kernel skips a program on a CPU where another task was preempted inside it. */
static uint64_t skipped_runs(const struct bpf_program *program)
{
	struct bpf_prog_info info = { 0 };
	__u32 size = sizeof(info);

	bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size);
	return info.recursion_misses;
}

static uint64_t skipped_calls(const struct hooks *hooks)
{
	return skipped_runs(hooks->bpf->progs.count_call) +
	       skipped_runs(hooks->bpf->progs.count_refusal);
}

bool hooks_attach(struct hooks *hooks, bool calls, bool waits, GError **error)
{
	struct profile_bpf *bpf = hooks->bpf;

	bpf->bss->session++;
	bpf->bss->counts_calls = calls;
	bpf->bss->span = bpf->bss->lost = bpf->bss->lost_calls = 0;
	memset(bpf->bss->strangers, 0, sizeof(bpf->bss->strangers));
	hooks->skipped_before = skipped_calls(hooks);
	if (calls && (!keep_link(hooks, bpf_program__attach(bpf->progs.count_call)) ||
		      !keep_link(hooks, bpf_program__attach(bpf->progs.count_refusal))))
		return fail_errno(error, "hooking system calls");
	if (waits && !keep_link(hooks, bpf_program__attach(bpf->progs.sample_wait)))
		return fail_errno(error, "hooking context switches");
	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++)
		if (!start_timer(hooks, cpu))
			return fail_errno(error, "starting the profiler's timer on CPU %d", cpu);
	return true;
}

void hooks_set_span(struct hooks *hooks, unsigned int span)
{
	hooks->bpf->bss->span = span;
}

void hooks_pass_over(struct hooks *hooks, uint64_t process)
{
	hooks->bpf->bss->strangers[STRANGER_SLOT(process)] = process;
}

void hooks_drain(struct hooks *hooks)
{
	ring_buffer__consume(hooks->ring);
	/* Polling also takes the ring off epoll's ready list, once it is empty. */
	ring_buffer__poll(hooks->ring, 0);
}

static bool collect_calls(struct hooks *hooks)
{
	int map = bpf_map__fd(hooks->bpf->maps.call_tables), cpus = libbpf_num_possible_cpus();
	g_autofree struct call_counts *tables = g_new(struct call_counts, cpus);
	__u32 zero = 0;

	if (bpf_map_lookup_elem(map, &zero, tables))
		return false;
	for (int cpu = 0; cpu < cpus; cpu++)
		for (size_t i = 0; i < G_N_ELEMENTS(tables->slots); i++)
			if (tables[cpu].slots[i].count)
				hooks->reader.calls(&tables[cpu].slots[i], hooks->reader.context);
	memset(tables, 0, cpus * sizeof(*tables));
	return !bpf_map_update_elem(map, &zero, tables, BPF_ANY);
}

struct losses hooks_detach(struct hooks *hooks)
{
	/* Without the hook on entry, each call would pass for a refused one. */
	hooks->bpf->bss->counts_calls = false;
	g_ptr_array_set_size(hooks->links, 0);
	hooks_drain(hooks);
	return (struct losses){ hooks->bpf->bss->lost,
				!collect_calls(hooks) || hooks->bpf->bss->lost_calls ||
					skipped_calls(hooks) != hooks->skipped_before };
}
