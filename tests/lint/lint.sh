# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Shared by the lint tests. Each checks the files given as its arguments, or the whole tree.

# shellcheck source=../harness/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../harness/tap.sh"
# shellcheck source=../harness/cache.sh
. "$TOP/tests/harness/cache.sh"

if (($#)); then
	mapfile -t ALL_FILES < <(realpath -e --relative-to="$TOP" "$@")
	((${#ALL_FILES[@]} == $#)) || exit 2
fi
cd "$TOP" || exit 2
(($#)) || mapfile -t ALL_FILES < <(find . \( -path ./build -o -name .git -o -name node_modules \
	-o -name __pycache__ \) -prune -o -type f -printf '%P\n' | sort)

# select_files PATH_REGEX [SHEBANG_REGEX]: sets $files to those that match either.
select_files() {
	local file first

	files=()
	for file in "${ALL_FILES[@]}"; do
		first=
		[[ -z ${2-} ]] || IFS= read -r -n 80 first <"$file"
		if [[ $file =~ $1 || ($first == '#!'* && $first =~ ${2-}) ]]; then
			files+=("$file")
		fi
	done
}

# lint_one FILE NAME: a clean result is remembered under a hash of all that "inputs FILE" prints.
lint_one() {
	local clean report

	clean=$CACHE/lint/$({ echo "$1" && declare -f lint && inputs "$1" 2>&1; } | digest)
	cache_hit "$clean" && return
	if report=$(lint "$1" 2>&1); then
		touch "$clean"
	else
		printf '%s\n' "${report:-$1: failed without a message}" >"$SCRATCH/$2.report"
	fi
}

# lint_each WHAT: calls "lint FILE" for each of $files, on every CPU; the test defines lint and
# inputs. One result stands for all the files.
lint_each() {
	local lanes lane i reports

	((${#files[@]})) || return 0
	mkdir -p "$CACHE/lint"
	find "$CACHE/lint" -type f -mtime +30 -delete
	lanes=$(nproc)
	for ((lane = 0; lane < lanes; lane++)); do
		for ((i = lane; i < ${#files[@]}; i += lanes)); do
			lint_one "${files[i]}" "$i"
		done &
	done
	wait
	reports=$(find "$SCRATCH" -name '*.report' -exec cat {} +)
	rm -f "$SCRATCH"/*.report
	none "$1 (${#files[@]} files)" "$reports"
}

# none WHAT FINDINGS
none() {
	if [[ -z $2 ]]; then pass "$1"; else fail "$1" "$2"; fi
}
