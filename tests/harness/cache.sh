# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The cache that all checkouts share. An entry is named by a hash of what it was made from, and
# appears by rename when it is complete, so using one takes no lock.

CACHE=${WHYLATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/whylate}
[[ $CACHE == /* ]] || CACHE=$PWD/$CACHE

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 2
}

# A short hash of standard input.
digest() {
	local sum

	sum=$(sha256sum)
	echo "${sum:0:16}"
}

# cache_hit ENTRY: whether it exists. Its mtime records the use, for cache_prune.
cache_hit() {
	[[ -e $1 ]] || return 1
	touch -c "$1" 2>/dev/null || true # a guest sees the cache read-only
}

# cache_lock NAME: held on descriptor 9 until the calling (sub)shell ends.
cache_lock() {
	mkdir -p "$CACHE"
	exec 9>"$CACHE/$1.lock"
	flock -n 9 && return
	say "waiting for another build, which holds $CACHE/$1.lock"
	flock 9
}

# cache_prune DIRECTORY COUNT: keeps the COUNT entries used last, and any used in the last hour,
# which a guest may still be running.
cache_prune() {
	local entry

	find "$1" -mindepth 1 -maxdepth 1 -printf '%T@ %p\n' | sort -rn | tail -n "+$(($2 + 1))" |
		while read -r _ entry; do
			[[ $(find "$entry" -maxdepth 0 -mmin +60) ]] || continue
			# Renamed first: half an entry must never look like a whole one.
			mv -T "$entry" "$1/.removing.$$" && rm -rf "$1/.removing.$$"
		done
}
