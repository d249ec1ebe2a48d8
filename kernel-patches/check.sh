#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: kernel-patches/check.sh
#
# With warnings as errors, links a kernel after each patch, and compiles the files that the series
# touches in the configurations that no guest has. `make test` has no time for it.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../tests/harness/tap.sh"

tree=$SCRATCH/linux
fast=$TOP/kernel-patches/configs/fast.config

kbuild() {
	make -s -C "$tree" O="$SCRATCH/objects" "${toolchain[@]}" "$@"
}

# configure SETTING...: fast.config, changed by settings that must all take effect.
configure() {
	local config=$SCRATCH/objects/.config setting

	rm -rf "$SCRATCH/objects"
	kbuild tinyconfig || return
	{ cat "$fast" && printf 'CONFIG_%s\n' WERROR=y "$@"; } >>"$config"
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
	local config=$SCRATCH/objects/.config source objects=()

	kbuild olddefconfig || return
	for source in $(git -C "$tree" diff --name-only base HEAD -- 'kernel/*.c'); do
		case $source in
		kernel/events/*) grep -q ^CONFIG_PERF_EVENTS= "$config" || continue ;;
		*/trace_function_call.c) grep -q ^CONFIG_FUNCTION_CALL_EVENT= "$config" || continue ;;
		*/trace_late*) grep -q ^CONFIG_TRACE_LATE= "$config" || continue ;;
		esac
		objects+=("${source%.c}.o")
	done
	kbuild -j"$(nproc)" "${objects[@]}"
}

link() {
	kbuild olddefconfig && kbuild -j"$(nproc)" vmlinux
}

variant() {
	configure "$@" && compile
}

must "the tools for arm64 are installed (clang, lld, llvm)" type clang ld.lld llvm-ar
must "the series applies" "$TOP/kernel-patches/series.sh" edit "$tree"
toolchain=()

must "the guest's configuration, less its devices, is accepted" \
	configure FUNCTION_CALL_EVENT=y ACPI=n PCI=n NET=n TTY=n
for commit in $(git -C "$tree" rev-list --reverse base..series); do
	git -C "$tree" checkout -q "$commit"
	# An option is dropped while no patch has defined it yet.
	printf 'CONFIG_%s=y\n' FUNCTION_CALL_EVENT TRACE_LATE >>"$SCRATCH/objects/.config"
	check "after $(git -C "$tree" log -1 --format=%s)" link
done

check "with the watcher alone" variant FUNCTION_CALL_EVENT=n TRACE_LATE=y
check "with the event alone" variant FUNCTION_CALL_EVENT=y TRACE_LATE=n
check "with neither" variant FUNCTION_CALL_EVENT=n TRACE_LATE=n
check "without DYNAMIC_FTRACE, modules or SMP" variant FUNCTION_CALL_EVENT=y DYNAMIC_FTRACE=n MODULES=n SMP=n
check "with PREEMPT_RT" variant FUNCTION_CALL_EVENT=y PREEMPT_RT=y

# x86 cannot be built without perf.
toolchain=(ARCH=arm64 LLVM=1)
check "for arm64" variant FUNCTION_CALL_EVENT=y ARM64=y PERF_EVENTS=y
check "for arm64 without PERF_EVENTS" variant FUNCTION_CALL_EVENT=y PERF_EVENTS=n
