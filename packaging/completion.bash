# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion for rtmond, rtmon-client and rtview.  Every word comes from --help.

# Prints what option $2 calls its value in the help $1, if it takes one.
_rtmon_value_name() {
	[[ $2 =~ ^--?[a-zA-Z][a-z-]*$ ]] || return 0
	sed -nE "s/^ {2,6}(-.*, )?$2(, --[a-z-]+)? ([[A-Z][^ ,]*).*/\3/p" <<< "$1"
}

# Prints the words that may be a value called $2, by the help $1.
_rtmon_choices() {
	local entry

	entry=$(sed -nE "/^ +-.* $2  /{ s/.* $2 +//; :more; N; /\n {8}[^\n]*\$/b more;
		s/\n[^\n]*\$//; p; }" <<< "$1")
	case $2 in
	CLASSES) sed -nE 's/^ +[a-z]+: //p' <<< "$entry" ;;
	FORMAT | ARCH) echo "${entry##* on }" ;;
	SOURCE) tr ';' '\n' <<< "$entry" | sed -E 's/^ (or )?//; s/[,: ].*//' ;;
	esac | tr ', ' '\n' | grep -vx or
}

_rtmon_value() {
	local list=${cur%"${cur##*[+,]}"}

	case $2 in
	LOG | OUT | PATH) _filedir ;;
	DIR) _filedir -d ;;
	HOST) _known_hosts_real -a -- "$cur" ;;
	*) mapfile -t COMPREPLY < <(compgen -P "$list" -W "$(_rtmon_choices "$@")" -- "${cur#"$list"}") ;;
	esac
}

# Prints the commands in the help $1.  Only rtview has any.
_rtmon_commands() {
	sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' <<< "$1"
}

# Prints the command that has been typed, if any.
_rtmon_typed_command() {
	printf '%s\n' "${words[@]:1:cword-1}" | grep -m1 -xFf <(_rtmon_commands "$1")
}

# Prints the options in the help $1.
_rtmon_options() {
	grep '^ ' <<< "$1" | grep -oE -- '--[a-z][a-z-]*' | sort -u
}

# rtview takes a command, and then logs.
_rtmon_operand() {
	local commands

	commands=$(_rtmon_commands "$1")
	[[ $commands ]] || return 0
	_filedir
	[[ $(_rtmon_typed_command "$1") ]] ||
		mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$commands" -- "$cur")
}

_rtmon() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split overview command help value i

	_init_completion -s || return
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- && $1 == *rtmond ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	overview=$("$1" --help 2> /dev/null)
	help=$overview
	command=$(_rtmon_typed_command "$overview") && help=$("$1" "$command" --help 2> /dev/null)
	value=$(_rtmon_value_name "$help" "$prev")
	if [[ $value ]]; then
		_rtmon_value "$help" "$value"
	elif [[ $cur == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "$(_rtmon_options "$help")" -- "$cur")
	else
		_rtmon_operand "$overview"
	fi
}

complete -F _rtmon rtmond rtmon-client rtview
