#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: kernel-patches/check.sh
#
# With warnings as errors, links a kernel after each patch, and compiles the files that the series
# touches in the configurations that no guest has. `make test` has no time for it. The version is
# 6.12, or $WHYLATE_SERIES.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../tests/harness/tap.sh"

version=${WHYLATE_SERIES:-6.12}
tree=$SCRATCH/linux
objects=$SCRATCH/x86

# What the guests have and no line of the series depends on: half of their files.
UNRELATED=(ACPI PCI NET TTY VIRTIO_MENU NETWORK_FILESYSTEMS BLK_DEV_INITRD SECURITY_LOCKDOWN_LSM
	NAMESPACES CPU_SUP_{INTEL,AMD,HYGON,CENTAUR,ZHAOXIN})

kbuild() {
	make -s -C "$tree" O="$objects" "${toolchain[@]}" "$@"
}

# configure SETTING...: fast.config less what is unrelated, changed by settings that must all take
# effect. The objects stay, and kbuild knows which of them a setting makes stale.
configure() {
	local config=$objects/.config setting

	kbuild tinyconfig || return
	cat "$TOP/kernel-patches/configs/fast.config" >>"$config"
	printf 'CONFIG_%s\n' WERROR=y PROCESSOR_SELECT=y "${UNRELATED[@]/%/=n}" "$@" >>"$config"
	kbuild olddefconfig 2>/dev/null || return # it warns of each setting that tinyconfig had too
	for setting; do
		if [[ $setting == *=n ]]; then
			! grep "^CONFIG_${setting%=n}=" "$config"
		else
			grep -x "CONFIG_$setting" "$config"
		fi || return
	done
}

# Those files that exist so far and that the configuration builds.
compile() {
	local config=$objects/.config source targets=()

	kbuild olddefconfig || return
	for source in $(git -C "$tree" diff --name-only base HEAD -- 'kernel/*.c'); do
		case $source in
		kernel/events/*) grep -q ^CONFIG_PERF_EVENTS= "$config" || continue ;;
		*/trace_function_call.c) grep -q ^CONFIG_FUNCTION_CALL_EVENT= "$config" || continue ;;
		*/trace_late*) grep -q ^CONFIG_TRACE_LATE= "$config" || continue ;;
		esac
		targets+=("${source%.c}.o")
	done
	kbuild -j"$(nproc)" "${targets[@]}"
}

link() {
	kbuild olddefconfig && kbuild -j"$(nproc)" vmlinux
}

variant() {
	configure "$@" && compile
}

must "the tools for arm64 are installed" type clang ld.lld llvm-ar aarch64-linux-gnu-gcc
must "the series applies" "$TOP/kernel-patches/series.sh" edit "$tree" "$version"
toolchain=()

must "the configuration is accepted" configure FUNCTION_CALL_EVENT=y TRACE_LATE=y
for commit in $(git -C "$tree" rev-list --reverse base..series); do
	git -C "$tree" checkout -q "$commit"
	# An option is dropped while no patch has defined it yet.
	printf 'CONFIG_%s=y\n' FUNCTION_CALL_EVENT TRACE_LATE >>"$objects/.config"
	check "after $(git -C "$tree" log -1 --format=%s)" link
done
check "that kernel has the event and the watcher" \
	test "$(grep -cE ' (function_call_func|late_tasks_scan|ftrace_gated_caller)$' "$objects/System.map")" = 3

check "with the watcher alone" variant FUNCTION_CALL_EVENT=n TRACE_LATE=y
check "with the event alone" variant FUNCTION_CALL_EVENT=y TRACE_LATE=n
check "with neither" variant FUNCTION_CALL_EVENT=n TRACE_LATE=n
check "without DYNAMIC_FTRACE, modules or SMP" variant FUNCTION_CALL_EVENT=y DYNAMIC_FTRACE=n MODULES=n SMP=n
check "with PREEMPT_RT" variant FUNCTION_CALL_EVENT=y PREEMPT_RT=y

# The arm64 guest is built by gcc, so this is clang's turn; Debian 12's is too old for later kernels.
objects=$SCRATCH/arm64 toolchain=(ARCH=arm64 LLVM=1)
[[ $version == 6.12 ]] || toolchain=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)
check "for arm64" variant FUNCTION_CALL_EVENT=y ARM64=y PERF_EVENTS=y
# x86 cannot be built without perf.
check "for arm64 without PERF_EVENTS" variant FUNCTION_CALL_EVENT=y PERF_EVENTS=n
