/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The profiler. It shares the ledger's maps, to tag each sample with whom the ledger charges. */
#include "bpf/state.h"
#include "bpf/syscall.h"
#include "bpf/vcpu_exit.h"

#include "bpf/profile_records.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

#define PF_VCPU 0x1
#define TASK_TRACED 0x8
#define STOPPED_AT_CALL 0x85 /* SIGTRAP, as PTRACE_O_TRACESYSGOOD marks it */
#define PART_BYTES (SAMPLE_PART_DEPTH * sizeof(__u64))
#define STOP_SLOTS 32768
#define RETURN_SLOT_BITS 16

__u16 span;
bool counts_calls;
__u64 lost_calls;
__u16 session; /* counts the starts, since `stops` and `returned` outlast them */
__u64 strangers[STRANGER_SLOTS];

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} stack_samples SEC(".maps");

/* One for the timer, and one for the scheduler. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, struct stack_sample);
} sample_scratch SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct call_counts);
} call_tables SEC(".maps");

/* The reader comes by on a timer, and is woken only if the ring fills sooner. */
static __always_inline bool send(void *record, __u64 size)
{
	bool filling = bpf_ringbuf_query(&stack_samples, BPF_RB_AVAIL_DATA) >
		       bpf_ringbuf_query(&stack_samples, BPF_RB_RING_SIZE) / 4;

	return !bpf_ringbuf_output(&stack_samples, record, size,
				   filling ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

static __always_inline bool is_stranger(__u64 process)
{
	return strangers[STRANGER_SLOT(process)] == process;
}

static __always_inline struct stack_sample *begin_sample(enum sample_kind kind, __u64 process)
{
	__u32 index = kind == SAMPLE_WAIT;
	struct stack_sample *sample = bpf_map_lookup_elem(&sample_scratch, &index);

	if (!sample)
		return NULL;
	__builtin_memset(sample, 0, offsetof(struct stack_sample, key.addresses));
	sample->time_ns = bpf_ktime_get_ns();
	sample->key.process = process;
	sample->key.kind = kind;
	sample->key.syscall = NO_NUMBER;
	sample->key.exit = NO_NUMBER;
	return sample;
}

static __always_inline void note_guest(struct sample_key *key, struct vcpu_svm *amd)
{
	struct vmcb *vmcb =
		svm && bpf_core_field_exists(amd->vmcb) ? BPF_CORE_READ(amd, vmcb) : NULL;

	/* VMX keeps the privilege level where only an instruction can read it. */
	key->kind = SAMPLE_GUEST;
	if (bpf_core_field_exists(amd->vmcb) && vmcb)
		key->kind = BPF_CORE_READ(vmcb, save.cpl) ? SAMPLE_GUEST_USER : SAMPLE_GUEST_KERNEL;
}

static __always_inline void note_thread(struct sample_key *key, struct task_struct *task)
{
	struct vcpu_state *state = bpf_task_storage_get(&vcpu_states, task, NULL, 0);
	void *vcpu = state ? (void *)state->vcpu : NULL;

	key->tid = task->pid;
	key->vcpu = state || task->gtime;
	bpf_core_read(key->comm, sizeof(key->comm), &task->comm);
	key->syscall = syscall_under_way(task);
	/* The timer's interrupt ends the guest's turn, and is taken before this flag is cleared. */
	if (key->kind == SAMPLE_THREAD && task->flags & PF_VCPU)
		note_guest(key, vcpu);
	else if (vcpu)
		key->exit = exit_reason(vcpu);
}

static __always_inline __u64 depth_of(long bytes)
{
	return bytes > 0 ? (__u64)bytes / sizeof(__u64) & SAMPLE_PART_DEPTH : 0;
}

static __always_inline void finish_sample(struct stack_sample *sample, __u64 kernel, __u64 user)
{
	sample->key.kernel_depth = kernel;
	sample->key.user_depth = user;
	if (!send(sample,
		  offsetof(struct stack_sample, key.addresses) + (kernel + user) * sizeof(__u64)))
		count_loss();
}

SEC("perf_event")
int take_sample(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct cpu_state *cpu = this_cpu();
	struct stack_sample *sample;
	struct interrupt *soft;
	__u64 kernel = 0, user = 0, process;

	if (!cpu)
		return 0;
	soft = &cpu->interrupt[INTERRUPT_SOFT];
	process = soft->since_ns ? soft->process : task->pid ? task_cause(task) : 0;
	if (!(soft->since_ns && soft->netns) && (!process || is_stranger(process)))
		return 0;
	sample = begin_sample(SAMPLE_THREAD, process);
	if (!sample)
		return 0;
	if (soft->since_ns) {
		sample->key.kind = SAMPLE_SOFTIRQ;
		sample->key.netns = soft->netns;
	} else if (task->flags & PF_WQ_WORKER) {
		sample->key.kind = SAMPLE_WORK_ITEM;
	} else {
		note_thread(&sample->key, task);
	}
	if (sample->key.kind < SAMPLE_GUEST)
		kernel = depth_of(bpf_get_stack(ctx, sample->key.addresses, PART_BYTES, 0));
	if (sample->key.kind == SAMPLE_THREAD && has_user_side(task))
		user = depth_of(bpf_get_stack(ctx, sample->key.addresses + kernel, PART_BYTES,
					      BPF_F_USER_STACK));
	finish_sample(sample, kernel, user);
	return 0;
}

static __always_inline void count(__u64 process, __u16 call, __u32 first_slot, __u32 end_slot)
{
	__u32 zero = 0, hash = (process * GOLDEN_RATIO >> 32) + call;
	struct call_counts *table = bpf_map_lookup_elem(&call_tables, &zero);
	__u64 index = first_slot + hash % (end_slot - first_slot);
	struct call_count *slot;

	/* The verifier knows no bounds of a remainder. */
	barrier_var(index);
	if (!table || is_stranger(process) || index >= CALL_SLOTS)
		return;
	slot = &table->slots[index];
	if (slot->process != process || slot->syscall != call || slot->span != span ||
	    slot->count == ~0U) {
		if (slot->count && !send(slot, sizeof(*slot)))
			__sync_fetch_and_add(&lost_calls, 1);
		*slot = (struct call_count){ process, call, span };
	}
	slot->count++;
}

/* The threads that have returned from a call and entered none since. A collision forgets. */
static __u32 returned[1 << RETURN_SLOT_BITS];

/* Threads with near ids run at once, and must not share a cache line. */
static __always_inline __u32 *return_slot(struct task_struct *task)
{
	return &returned[task->pid * GOLDEN_RATIO >> (64 - RETURN_SLOT_BITS)];
}

SEC("tp_btf/sys_enter")
int BPF_PROG(count_call, struct pt_regs *regs, __u64 number)
{
	struct task_struct *task = bpf_get_current_task_btf();

	*return_slot(task) = 0;
	count(process_of(task), number > SYSCALL_LIMIT || is_32_bit(regs) ? SYSCALL_LIMIT : number,
	      ENTERED_SLOTS, TRACED_SLOTS);
	return 0;
}

/* A call that seccomp refuses or answers returns without having been entered. */
SEC("tp_btf/sys_exit")
int BPF_PROG(count_refusal)
{
	struct task_struct *task = bpf_get_current_task_btf();
	/* An id can be reused, or taken over by the thread that calls execve(). */
	__u32 thread = (task->start_time + task->self_exec_id + ((__u32)session << 16)) << 1 | 1;
	__u32 *slot = return_slot(task);
	__u16 call;

	if (*slot == thread && counts_calls) {
		call = syscall_under_way(task);
		if (call != NO_NUMBER)
			count(process_of(task), call, REFUSED_SLOTS, CALL_SLOTS);
	}
	*slot = thread;
	return 0;
}

/* A tracer can resume a task only once it is off its CPU, so each stop passes here just once. */
static __always_inline void count_traced_call(struct task_struct *task)
{
	__u16 call;

	if (!(task->__state & TASK_TRACED) ||
	    BPF_CORE_READ(task, last_siginfo, si_code) != STOPPED_AT_CALL)
		return;
	call = syscall_under_way(task);
	count(process_of(task), CALL_TRACED | (call < SYSCALL_LIMIT ? call : SYSCALL_LIMIT),
	      TRACED_SLOTS, REFUSED_SLOTS);
}

/* When each thread last left a CPU. A table is cheaper than task storage; a collision forgets. */
static struct stop {
	__u64 clock_ns;
	__u64 run_delay_ns;
	__u32 tid;
	__u16 session;
	bool slept;
} stops[STOP_SLOTS];

static __always_inline void note_stop(struct task_struct *task, bool preempted, __u64 clock_ns)
{
	if (task->flags & PF_KTHREAD)
		return;
	stops[(__u32)task->pid % STOP_SLOTS] = (struct stop){
		.clock_ns = clock_ns,
		.run_delay_ns = task->sched_info.run_delay,
		.tid = task->__state == TASK_DEAD ? 0 : task->pid,
		.session = session,
		.slept = !preempted && task->__state,
	};
}

/* The scheduler adds the last stretch in a run queue only after this hook. */
static __always_inline __u64 runnable_since(const struct stop *stop, struct task_struct *task,
					    __u64 clock_ns)
{
	__u64 queued_ns = task->sched_info.last_queued;

	return task->sched_info.run_delay - stop->run_delay_ns +
	       (queued_ns && clock_ns > queued_ns ? clock_ns - queued_ns : 0);
}

/* Walking a stack costs more than a switch, so it is done as a wait ends, and only for some. */
SEC("tp_btf/sched_switch")
int BPF_PROG(sample_wait, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	struct stop stop = stops[(__u32)next->pid % STOP_SLOTS];
	__u64 clock_ns = run_queue_of(next)->clock, runnable_ns, depth = 0;
	__s64 waited_ns = clock_ns - stop.clock_ns;
	struct stack_sample *sample;

	if (!preempt && counts_calls)
		count_traced_call(prev);
	note_stop(prev, preempt, clock_ns);
	if (stop.tid != next->pid || stop.session != session || !next->pid ||
	    waited_ns <= bpf_get_prandom_u32() % SHORTEST_WAIT_NS || is_stranger(process_of(next)))
		return 0;
	sample = begin_sample(SAMPLE_WAIT, process_of(next));
	if (!sample)
		return 0;
	runnable_ns = runnable_since(&stop, next, clock_ns);
	sample->runnable_ns = stop.slept && runnable_ns < waited_ns ? runnable_ns : waited_ns;
	sample->blocked_ns = waited_ns - sample->runnable_ns;
	note_thread(&sample->key, next);
	/* Where a thread lost its CPU says nothing about why. */
	if (stop.slept)
		depth = depth_of(bpf_get_task_stack(next, sample->key.addresses, PART_BYTES, 0));
	else
		sample->key.syscall = sample->key.exit = NO_NUMBER;
	finish_sample(sample, depth, 0);
	return 0;
}
