/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What the profiler's BPF programs hand to user space. */
#pragma once

#include "bpf/records.h"

#define SAMPLE_PART_DEPTH 127

#define SYSCALL_LIMIT 1023 /* stands for all higher numbers, and for calls of 32-bit programs */
#define NO_NUMBER 0xffff   /* of a system call, or of an exit's reason */

enum sample_kind {
	SAMPLE_THREAD,
	SAMPLE_SOFTIRQ,
	SAMPLE_WORK_ITEM,
	SAMPLE_GUEST, /* where the processor does not tell in which mode */
	SAMPLE_GUEST_KERNEL,
	SAMPLE_GUEST_USER,
	SAMPLE_WAIT,
};

/* Samples with the same bytes here are added up. It ends with the last address. */
struct sample_key {
	__u64 process;
	__u32 netns;
	__u32 tid;
	__u16 syscall;
	__u16 exit;
	__u8 kind;
	__u8 vcpu;
	__u8 kernel_depth;
	__u8 user_depth;
	char comm[COMM_BYTES];
	__u64 addresses[2 * SAMPLE_PART_DEPTH]; /* the kernel's, then the user's; each leaf first */
};

struct stack_sample {
	__u64 time_ns;	  /* of a wait: its end */
	__u64 blocked_ns; /* and then */
	__u64 runnable_ns;
	struct sample_key key;
};

/* A wait of less than this is kept by chance, and then stands for this much. */
#define SHORTEST_WAIT_NS 4000000

/* Each CPU counts in a table of these. One that has to give way goes to the ring. */
struct call_count {
	__u64 process;
	__u16 syscall; /* may have CALL_TRACED added */
	__u16 span;
	__u32 count;
};

/* It stopped the process for its tracer. Under gVisor's ptrace platform, it goes no further. */
#define CALL_TRACED 0x8000

/* Where each program's slots begin. They share none, since one can interrupt the other. */
#define ENTERED_SLOTS 0
#define TRACED_SLOTS 1472
#define REFUSED_SLOTS 1984
#define CALL_SLOTS 2048

struct call_counts {
	struct call_count slots[CALL_SLOTS];
};

/* User space notes processes whose stacks it does not want, each at this index. */
#define STRANGER_SLOTS 1024
#define STRANGER_SLOT(process) ((process) % STRANGER_SLOTS)
