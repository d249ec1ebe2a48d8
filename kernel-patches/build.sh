#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: kernel-patches/build.sh [fast | debug | kasan | unpatched]
#
# Builds a guest kernel from Debian's source and the series, and prints its folder. The version is
# 6.12, or $WHYLATE_SERIES. It is for x86-64, unless $WHYLATE_ARCH is arm64.
#
#	bzImage		for arm64, Image
#	config  System.map
#	modules/	those of tests/guest/modules, and the kernel's own
#	build/		what other modules are built against
#	source/		the patched tree: scripts, selftests and all; read-only
#
# The folder is named after its inputs, so a kernel that was built before costs nothing. One
# source tree serves every checkout, and only what a changed patch touches is compiled again.
set -euo pipefail
shopt -s nullglob

TOP=$(cd -P "$(dirname "$0")/.." && pwd)
# shellcheck source=tests/harness/cache.sh
. "$TOP/tests/harness/cache.sh"
# shellcheck source=tests/harness/modules.sh
. "$TOP/tests/harness/modules.sh"

VERSION=${WHYLATE_SERIES:-6.12}
ARCH=${WHYLATE_ARCH:-x86}
TARBALL=$("$TOP/kernel-patches/source.sh" "$VERSION")
BUILDS=$CACHE
[[ $VERSION == 6.12 ]] || BUILDS=$CACHE/v$VERSION
TREE=$BUILDS/linux
STATE=$TREE/.whylate
WORK=$CACHE/work-kernel
LAYOUT=1 # of the output folder; part of its name

flavour=${1:-fast}
patches=("$TOP"/kernel-patches/v"$VERSION"/*.patch)
objects=$BUILDS/obj-$flavour
case $flavour in
fast) fragments=(fast) ;;
debug) fragments=(fast debug) ;;
kasan) fragments=(fast debug kasan) ;;
unpatched) fragments=(fast) patches=() objects=$BUILDS/obj-fast ;; # most objects are the same
*) die "unknown flavour '$flavour'; choose fast, debug, kasan or unpatched" ;;
esac
[[ $VERSION == 6.12 && $ARCH == x86 && $flavour != kasan ]] || fragments+=(lean)
[[ ! -e $TOP/kernel-patches/configs/$VERSION.config ]] || fragments+=("$VERSION")
case $ARCH in
x86) image=bzImage ;;
arm64)
	image=Image objects+=-arm64 fragments+=(arm64)
	KERNEL_MAKE_FLAGS=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)
	type -P aarch64-linux-gnu-gcc >/dev/null || die "aarch64-linux-gnu-gcc is missing; run tests/deps long"
	;;
*) die "unknown WHYLATE_ARCH '$ARCH'; choose x86 or arm64" ;;
esac

# The fragments' settings, without their comments.
settings() {
	local fragment

	for fragment in "${fragments[@]}"; do
		grep -E '^(CONFIG_|# CONFIG_.* is not set)' "$TOP/kernel-patches/configs/$fragment.config"
	done | if ((${#patches[@]})); then cat; else grep -v -e FUNCTION_CALL_EVENT -e TRACE_LATE; fi
}

source_stamp() {
	stat -Lc '%s %Y' "$TARBALL"
}

unpack_source() {
	[[ -e $STATE/stamp && $(<"$STATE/stamp") == "$(source_stamp)" ]] && return
	say "unpacking $TARBALL"
	# The objects go too: tar restores mtimes, which may be older than theirs.
	rm -rf "$STATE/stamp" "$BUILDS"/obj-* "$TREE"
	mkdir -p "$STATE"
	tar -C "$TREE" --strip-components=1 --no-same-owner -I 'xz -T0' -xf "$TARBALL"
	source_stamp >"$STATE/stamp"
}

# Keeps Debian's version of each file that a patch names, before anything changes it.
save_originals() {
	local file

	mkdir -p "$STATE/original"
	touch "$STATE/touched"
	sed -nE 's,^(--- a/|\+\+\+ b/|rename (from|to) )([^[:space:]]+).*,\3,p' /dev/null "${patches[@]}" |
		sort -u | while read -r file; do
		grep -qxF "$file" "$STATE/touched" && continue
		[[ ! -e $TREE/$file ]] || (cd "$TREE" && cp -p --parents "$file" "$STATE/original")
		echo "$file" >>"$STATE/touched"
	done
}

# Patches a copy of the originals, and moves in only the files that differ from the tree's.
# Nothing is written in place, since earlier outputs hold hard links into the tree.
apply_patches() {
	local stage=$WORK/stage patch file

	save_originals
	cp -r "$STATE/original" "$stage"
	for patch in "${patches[@]}"; do
		patch -d "$stage" -p1 -s -f --no-backup-if-mismatch <"$patch" >&2 ||
			die "${patch#"$TOP"/} does not apply to $TARBALL"
	done
	while read -r file; do
		if [[ ! -e $stage/$file ]]; then
			rm -f "$TREE/$file"
		elif ! cmp -s "$stage/$file" "$TREE/$file" ||
			[[ $(stat -c %a "$stage/$file") != "$(stat -c %a "$TREE/$file")" ]]; then
			mkdir -p "$(dirname "$TREE/$file")"
			mv "$stage/$file" "$TREE/$file"
		fi
	done <"$STATE/touched"
}

kbuild() {
	kernel_make -C "$TREE" O="$objects" "$@"
}

configure() {
	local ignored

	# Kconfig takes the last of several settings, and so must the check below.
	settings | tac | awk '{ name = $0; sub(/^# /, "", name); sub(/[= ].*/, "", name) }
		!seen[name]++' >"$WORK/settings"
	{
		kbuild tinyconfig && cat "$WORK/settings" >>"$objects/.config" && kbuild olddefconfig
	} >"$objects/build.log" 2>&1 || die "cannot configure the kernel: see $objects/build.log"
	ignored=$(grep -v -e '^#' -e '=n$' "$WORK/settings" | grep -vxFf "$objects/.config" || true)
	[[ -z $ignored ]] || die "the kernel did not take these settings: $ignored"
}

# Passes the compiler's messages on, and turns kbuild's own lines into a line of progress.
show_progress() {
	local line count=0 shown=$SECONDS

	while IFS= read -r line; do
		if [[ $line =~ ^\ \ [A-Z_]+(\ \[M\])?\ +([^ ]+) ]]; then
			[[ $line != '  CC '* ]] || count=$((count + 1))
			((SECONDS - shown >= 15)) || continue
			shown=$SECONDS
			say "$flavour: $count files compiled in $SECONDS s (${BASH_REMATCH[2]})"
		elif [[ $line == *[Ee]rror* || $line == *[Ww]arning:* || $line == *undefined* ]]; then
			echo "$line" >&2
		fi
	done
}

# A compiler that was killed outright leaves half an object, newer than the .cmd file that
# kbuild writes after it.
remove_unfinished_objects() {
	local object

	[[ -e $objects/.building ]] || return 0
	find "$objects" -name '*.o' -newer "$objects/.building" | while read -r object; do
		[[ ! $object -nt ${object%/*}/.${object##*/}.cmd ]] || rm "$object"
	done
}

compile() {
	remove_unfinished_objects
	touch "$objects/.building"
	kbuild -j"$(nproc)" "$image" modules 2>&1 | tee -a "$objects/build.log" | show_progress ||
		die "the kernel does not build: see $objects/build.log"
	rm "$objects/.building"
}

publish() {
	local output=$WORK/output

	mkdir -p "$output/modules" "$output/source" "${1%/*}"
	cp "$objects/arch/$ARCH/boot/$image" "$objects/System.map" "$output"
	cp "$objects/.config" "$output/config"
	sed "s,^,$objects/,; s,\.o$,.ko," "$objects/modules.order" | xargs -rd '\n' cp -t "$output/modules"
	# Modules are built on this machine, so kbuild's own programs must not be cross-built.
	# shellcheck disable=SC2016 # for kbuild's shell to expand
	kbuild -s run-command \
		KBUILD_RUN_COMMAND='CC=$${HOSTCC} $${srctree}/scripts/package/install-extmod-build '"$output/build" >&2
	cp -al "$TREE"/* "$output/source"
	touch "$output"
	mv -T "$output" "$1"
}

build_kernel() (
	cache_lock kernel
	[[ -e $1 ]] && return
	SECONDS=0
	say "building the $flavour kernel in $CACHE; the first time, about 1500 files"
	rm -rf "$WORK"
	mkdir -p "$WORK"
	unpack_source
	mkdir -p "$objects"
	apply_patches
	configure
	compile
	publish "$1"
	rm -rf "$WORK"
	cache_prune "${1%/*}" 8
	say "$flavour: built in $SECONDS s"
)

inputs=$(echo "$LAYOUT" && source_stamp && settings && cat /dev/null "${patches[@]}")
kernel=$CACHE/kernels/$(digest <<<"$inputs")
cache_hit "$kernel" || build_kernel "$kernel"
print_with_modules "$kernel" "$TOP"/tests/guest/modules/*.[ch]
