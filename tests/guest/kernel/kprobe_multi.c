// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: kprobe_multi FUNCTION CALLS COMMAND...
 *
 * Runs COMMAND while the shortest BPF program that can count is attached to FUNCTION, and fails
 * unless that counted CALLS.
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int bpf(int command, union bpf_attr *attr, const char *what)
{
	long result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "%s", what);
	return (int)result;
}

static int load_counter(int map)
{
	const struct bpf_insn program[] = {
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, map },
		{ 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 1 },
		{ BPF_STX | BPF_ATOMIC | BPF_DW, BPF_REG_1, BPF_REG_0, 0, BPF_ADD },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	static const char license[] = "GPL";
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_KPROBE;
	attr.expected_attach_type = BPF_TRACE_KPROBE_MULTI;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = sizeof(program) / sizeof(*program);
	attr.license = (uintptr_t)license;
	return bpf(BPF_PROG_LOAD, &attr, "loading the program");
}

int main(int argc, char **argv)
{
	static union bpf_attr create, link, lookup; /* the kernel wants the rest of each zero */
	static uint64_t count;
	static uint32_t key;
	int map, status;

	if (argc < 4)
		errx(2, "usage: kprobe_multi FUNCTION CALLS COMMAND...");

	create.map_type = BPF_MAP_TYPE_ARRAY;
	create.key_size = sizeof(key);
	create.value_size = sizeof(count);
	create.max_entries = 1;
	map = bpf(BPF_MAP_CREATE, &create, "creating the map");

	link.link_create.prog_fd = load_counter(map);
	link.link_create.attach_type = BPF_TRACE_KPROBE_MULTI;
	link.link_create.kprobe_multi.cnt = 1;
	link.link_create.kprobe_multi.syms = (uintptr_t)&argv[1];
	bpf(BPF_LINK_CREATE, &link, argv[1]);

	if (!fork()) {
		execvp(argv[3], argv + 3);
		err(1, "%s", argv[3]);
	}
	if (wait(&status) < 0 || status)
		errx(1, "%s failed", argv[3]);

	lookup.map_fd = map;
	lookup.key = (uintptr_t)&key;
	lookup.value = (uintptr_t)&count;
	bpf(BPF_MAP_LOOKUP_ELEM, &lookup, "reading the count");
	if (count != strtoull(argv[2], NULL, 10))
		errx(1, "counted %llu calls, not %s", (unsigned long long)count, argv[2]);
	return 0;
}
