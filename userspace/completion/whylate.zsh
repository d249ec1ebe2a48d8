#compdef whylate
# SPDX-License-Identifier: GPL-2.0-or-later
#
# zsh completion for whylate. Commands and options are read from --help, so they are always
# those of the installed program.

local program=${~words[1]} line name value text action
local -a commands specs tasks match mbegin mend
local -i dashes=${words[(i)--]}

if ((dashes < CURRENT)); then
	shift $dashes words
	((CURRENT -= dashes))
	_normal
	return
fi

if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
	commands=(${(f)"$($program --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
	_describe command commands
	return
fi

# Without a command, the options are record's, and those of the program itself.
if [[ $words[2] == -* ]]; then
	text=$($program record --help && $program --help)
else
	text=$($program $words[2] --help 2>/dev/null)
	shift words
	((CURRENT--))
fi

# A long option's description is on the next line.
for line in ${(f)${text//$'\n'          ##/  }}; do
	[[ $line =~ '^  (-., |    )(--[a-z0-9-]+) ?([^ ]*) *(.*)' ]] || continue
	name=$match[2] value=$match[3] text=${match[4]//(#b)([][:\\])/\\$match[1]}
	case $value in
	*'|'*) action="(${value//|/ })" ;;
	T)
		tasks=(${(f)"$(cat /proc/<->/task/*/comm(N) </dev/null 2>/dev/null | sort -u)"})
		action='compadd -a tasks'
		;;
	FILE | OUT | DIR) action=_files ;;
	*) action=' ' ;;
	esac
	specs+=("*${name}${value:+=}[$text]${value:+:${value//:/ }:$action}")
	[[ $line != '  -'?,* ]] || specs+=("*${line[3,4]}[$text]${value:+:${value//:/ }:$action}")
done
_arguments $specs '*:file:_files'
