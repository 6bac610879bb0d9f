/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Asks the kernel for one function's name. A profile needs few, and /proc/kallsyms prints all. */
#include <vmlinux.h>

#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "Dual BSD/GPL";

__u64 address;
char name[512];

SEC("syscall")
int find_name(void *ctx)
{
	static const char format[] = "%ps";
	__u64 argument = address;

	bpf_snprintf(name, sizeof(name), format, &argument, sizeof(argument));
	return 0;
}
