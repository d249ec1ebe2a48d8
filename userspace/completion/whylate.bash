# SPDX-License-Identifier: GPL-2.0-or-later
#
# bash completion for whylate. Commands and options are read from --help, so they are always
# those of the installed program.

# _whylate_offer WORD...: a task's name may hold anything, so none goes through compgen -W.
_whylate_offer() {
	local word

	for word; do
		[[ $word != "$current"* ]] || COMPREPLY+=("$(printf %q "$word")")
	done
}

_whylate_offer_lines() {
	local lines

	mapfile -t lines
	_whylate_offer "${lines[@]}"
}

# _whylate_value NAME: NAME is what --help calls the value.
_whylate_value() {
	case $1 in
	*'|'*) _whylate_offer_lines <<<"${1//|/$'\n'}" ;;
	T) _whylate_offer_lines < <(cat /proc/[0-9]*/task/*/comm 2>/dev/null | sort -u) ;;
	FILE | OUT | DIR) compopt -o default 2>/dev/null ;;
	esac
}

_whylate() {
	local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} help value i

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
		return
	done
	if ((COMP_CWORD == 1)) && [[ $current != -* ]]; then
		_whylate_offer_lines < <("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
		return
	fi
	# Without a command, the options are record's, and those of the program itself.
	if [[ $command == -* ]]; then
		help=$("$program" record --help && "$program" --help)
	else
		help=$("$program" "$command" --help 2>/dev/null)
	fi
	# bash splits "--option=value" into three words.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ $previous =~ ^--?[a-z-]+$ ]]; then
		value=$(sed -nE "s/^  (-., |    )$previous ([^ ]+).*/\2/p; s/^  $previous, [^ ]+ ([^ ]+).*/\1/p" \
			<<<"$help")
	fi
	if [[ ${value-} ]]; then
		_whylate_value "$value"
	elif [[ $current == -* ]]; then
		_whylate_offer_lines < <(sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p' <<<"$help" | sort -u)
	else
		compopt -o default 2>/dev/null
	fi
}

complete -F _whylate whylate
