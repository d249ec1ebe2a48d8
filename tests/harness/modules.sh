# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Joins a cached kernel with the test modules, built for it. Needs cache.sh.

# build_modules KERNEL OUTPUT SOURCE...: each C file is a module of its own.
build_modules() (
	local base=$1 output=$2 work=$CACHE/work-modules source entry

	shopt -s nullglob
	cache_lock modules
	[[ -e $output ]] && return
	rm -rf "$work"
	mkdir -p "$work/source" "$work/output/modules" "${output%/*}"
	for source in "${@:3}"; do
		cp "$source" "$work/source"
		[[ $source == *.c ]] || continue
		echo "obj-m += $(basename "$source" .c).o" >>"$work/source/Kbuild"
	done
	if [[ -e $work/source/Kbuild ]]; then
		say "building the test modules"
		# Without BTF, which Debian's headers would want pahole for.
		kernel_make -s -C "$base/build" M="$work/source" CONFIG_DEBUG_INFO_BTF_MODULES= \
			CONFIG_PAHOLE_VERSION=0 modules >&2 ||
			die "the modules in tests/guest/modules do not build"
	fi
	for entry in "$work"/source/*.ko "$base"/modules/*.ko; do
		cp "$entry" "$work/output/modules"
	done
	for entry in "$base"/*; do
		[[ $entry == */modules ]] || ln -s "../../kernels/${base##*/}/${entry##*/}" "$work/output"
	done
	mv -T "$work/output" "$output"
	rm -rf "$work"
	cache_prune "${output%/*}" 24
)

# The caller's compiler flags and make options are meant for whylate, not for a kernel.
# $KERNEL_MAKE_IN is a command that runs make where the kernel's own compiler is.
# $KERNEL_MAKE_FLAGS is an array that names another architecture and its compiler.
KERNEL_MAKE_FLAGS=()
kernel_make() {
	${KERNEL_MAKE_IN:+"$KERNEL_MAKE_IN"} env -i PATH="$PATH" LC_ALL=C \
		KBUILD_BUILD_USER=whylate KBUILD_BUILD_HOST=guest make "${KERNEL_MAKE_FLAGS[@]}" "$@" 9>&-
}

# print_with_modules KERNEL SOURCE...
print_with_modules() {
	local output

	output=$CACHE/guests/${1##*/}-$({ printf '%s\n' "${@##*/}" && cat /dev/null "${@:2}"; } | digest)
	cache_hit "$output" || build_modules "$1" "$output" "${@:2}"
	echo "$output"
}
