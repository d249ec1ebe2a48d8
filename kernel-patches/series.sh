#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Turns the kernel series into a git tree, and the tree back into the series.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
series=$here/v6.12
tarball=${WHYLATE_KERNEL_TARBALL:-/usr/src/linux-source-6.12.tar.xz}

usage() {
	cat <<-EOF
		usage: series.sh edit DIR            unpack the kernel in DIR, one commit per patch
		       series.sh track DIR FILE...   before the first change to a file that no patch touches
		       series.sh export DIR          write DIR's commits back to $series
	EOF
}

die() {
	echo "series.sh: $*" >&2
	exit 2
}

in_tree() {
	git -C "$tree" "$@"
}

need_clean_tree() {
	if [ ! -d "$tree/.git" ] || ! in_tree rev-parse -q --verify refs/tags/base >/dev/null; then
		die "$tree is not a tree of the series; make one with: series.sh edit DIR"
	fi
	in_tree symbolic-ref -q HEAD >/dev/null || die "$tree is in the middle of a rebase; finish it first"
	in_tree diff --quiet HEAD || die "$tree has uncommitted changes; commit them first"
}

# Adding a whole kernel to git takes minutes, so the base commit holds only what the series changes.
edit() {
	[ ! -e "$tree" ] || die "$tree exists already; name a new folder"
	[ -r "$tarball" ] || die "cannot read $tarball; install linux-source-6.12"
	local patches file
	shopt -s nullglob
	patches=("$series"/*.patch)

	mkdir -p "$tree"
	tar -C "$tree" --strip-components=1 -xf "$tarball"
	in_tree init -q -b series
	in_tree config user.name "The whylate project"
	in_tree config user.email whylate@example.org
	in_tree config status.showUntrackedFiles no
	sed -n 's,^--- a/,,p' "${patches[@]}" </dev/null | sort -u | while read -r file; do
		[ ! -e "$tree/$file" ] || in_tree add -f "$file"
	done
	in_tree commit -q --allow-empty -m "Linux 6.12, the files that the series changes"
	in_tree tag base
	[ ${#patches[@]} -eq 0 ] || in_tree am -q "${patches[@]}"
	echo "$tree: $(in_tree rev-list --count base..) patches on top of the tag 'base'"
}

track() {
	[ $# -gt 0 ] || die "track needs the files, relative to $tree"
	need_clean_tree
	local file base
	for file; do
		[ -f "$tree/$file" ] || die "$tree/$file: no such file; a new file needs only git add"
	done
	in_tree checkout -q --detach base
	in_tree add -f -- "$@"
	in_tree commit -q --amend --no-edit
	base=$(in_tree rev-parse HEAD)
	in_tree rebase -q --onto "$base" base series
	in_tree tag -f base "$base" >/dev/null
}

# No commit ids, numbering or git version, so that an unchanged patch gives an unchanged file.
export_series() {
	need_clean_tree
	local fresh
	fresh=$(mktemp -d)
	in_tree format-patch -q --zero-commit --no-signature --no-numbered --no-renames --abbrev=12 \
		--diff-algorithm=myers --filename-max-length=80 -o "$fresh" base
	compgen -G "$fresh/*.patch" >/dev/null || die "$tree has no commits on top of 'base'"
	mkdir -p "$series"
	rm -f "$series"/*.patch
	mv "$fresh"/*.patch "$series"
	rmdir "$fresh"
}

if [ $# -lt 2 ]; then
	usage >&2
	exit 2
fi
command=$1 tree=$2
shift 2
case $command in
edit) edit ;;
track) track "$@" ;;
export) export_series ;;
*)
	usage >&2
	exit 2
	;;
esac
