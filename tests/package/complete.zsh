# SPDX-License-Identifier: GPL-2.0-or-later
#
# usage: zsh complete.zsh FUNCTION_DIRECTORY LINE...
#
# Presses tab after each LINE in a real interactive zsh. The matches for the Nth go to ./N.

zmodload zsh/zpty
cat >.zshrc <<END
fpath=(${(q)1} \$fpath)
autoload -U compinit && compinit -u -D
compadd() {
	local -a found
	if [[ \${@[1,(i)(-|--)]} != *-(O|A|D)\ * ]]; then
		builtin compadd -O found "\$@"
		print -rl -- \$found >>\$count
	fi
	builtin compadd "\$@"
}
list() { ((++count)); : >\$count; zle complete-word; BUFFER= }
zle -N list
bindkey '^I' list
unsetopt auto_list
PS1='ready>'
END
zpty shell env ZDOTDIR=$PWD TERM=dumb zsh -d -i
zpty -r -m shell output '*ready>*'
for line in ${@:2}; do
	zpty -w -n shell $line$'\t'
done
zpty -w shell 'print fin""ished'
zpty -r -m shell output '*finished*'
zpty -d shell
