#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Turns the kernel series into a git tree, and the tree back into the series.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)

usage() {
	cat <<-EOF
		usage: series.sh edit DIR [VERSION]  unpack Linux 6.12, or VERSION, with a commit per patch
		       series.sh track DIR FILE...   before the first change to a file that no patch touches
		       series.sh export DIR          write DIR's commits back to $here/vVERSION
		       series.sh carry DIR OTHER     apply DIR's new commits to the tree of another version,
		                                     fold fixups into their patches, and export both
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

# By their number, which a rebase onto a new base leaves alone.
remember_patches() {
	in_tree config whylate.exported "$(in_tree rev-list --count base..)"
}

# Adding a whole kernel to git takes minutes, so the base commit holds only what the series changes.
edit() {
	[ ! -e "$tree" ] || die "$tree exists already; name a new folder"
	local version=${1:-6.12} tarball patches file
	tarball=$("$here/source.sh" "$version")
	shopt -s nullglob
	patches=("$here/v$version"/*.patch)

	mkdir -p "$tree"
	tar -C "$tree" --strip-components=1 -xf "$tarball"
	in_tree init -q -b series
	in_tree config user.name "The whylate project"
	in_tree config user.email whylate@example.org
	in_tree config whylate.version "$version"
	in_tree config status.showUntrackedFiles no
	sed -n 's,^--- a/,,p' "${patches[@]}" </dev/null | sort -u | while read -r file; do
		[ ! -e "$tree/$file" ] || in_tree add -f "$file"
	done
	in_tree commit -q --allow-empty -m "Linux $version, the files that the series changes"
	in_tree tag base
	# With as little context as patch(1) needs, for another stable release than the series was made on.
	[ ${#patches[@]} -eq 0 ] || in_tree am -q -C1 "${patches[@]}"
	remember_patches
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
	local fresh series
	series=$here/v$(in_tree config whylate.version)
	fresh=$(mktemp -d)
	in_tree format-patch -q --zero-commit --no-signature --no-numbered --no-renames --abbrev=12 \
		--diff-algorithm=myers --filename-max-length=80 -o "$fresh" base
	compgen -G "$fresh/*.patch" >/dev/null || die "$tree has no commits on top of 'base'"
	mkdir -p "$series"
	rm -f "$series"/*.patch
	mv "$fresh"/*.patch "$series"
	rmdir "$fresh"
	remember_patches
}

fold_and_export() {
	GIT_SEQUENCE_EDITOR=: in_tree rebase -q -i --autosquash base ||
		die "$tree: a fixup conflicts; resolve it, git rebase --continue, and export both trees"
	export_series
}

carry() {
	[ $# -eq 1 ] || die "carry needs two trees"
	local from=$tree to=$1 count file untracked=()
	need_clean_tree
	count=$(($(in_tree rev-list --count base..) - $(in_tree config whylate.exported)))
	((count > 0)) || die "$from has no new commit; carry before you fold or export"

	tree=$to
	need_clean_tree
	[ "$(in_tree config whylate.version)" != "$(git -C "$from" config whylate.version)" ] ||
		die "$from and $to are of the same version"
	while read -r file; do
		[ ! -f "$to/$file" ] || [ -n "$(in_tree ls-files -- "$file")" ] || untracked+=("$file")
	done < <(git -C "$from" diff --name-only "HEAD~$count")
	[ ${#untracked[@]} -eq 0 ] || track "${untracked[@]}"
	in_tree fetch -q --no-tags "$(realpath "$from")" series
	in_tree cherry-pick "FETCH_HEAD~$count..FETCH_HEAD" >/dev/null ||
		die "$to: resolve the conflict and git cherry-pick --continue; then, in both trees," \
			"git rebase -i --autosquash base, and export"
	fold_and_export
	tree=$from
	fold_and_export
}

if [ $# -lt 2 ]; then
	usage >&2
	exit 2
fi
command=$1 tree=$2
shift 2
case $command in
edit) edit "$@" ;;
carry) carry "$@" ;;
track) track "$@" ;;
export) export_series ;;
*)
	usage >&2
	exit 2
	;;
esac
