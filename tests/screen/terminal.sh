# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Drives a program in a private tmux.  Every check waits for the screen to
# show something, and ends the test if it never does.

PATIENCE=${PATIENCE:-60} # seconds

# The test's sandbox has a /run of its own.
term() {
	tmux -u -S /run/tmux -f /dev/null "$@"
}

screen() {
	term capture-pane -p -t "$TEST" "$@"
}

# The screen with its colours and attributes, as escape sequences.
painted() {
	screen -e
}

fail() {
	echo "$*"
	screen
	exit 1
}

# skip REASON
skip() {
	echo "$1"
	exit "$SKIPPED"
}

# start COMMAND...: runs it at $SIZE, and leaves the screen up when it ends.
start() {
	local size=${SIZE:-100x30}

	term kill-session -t "$TEST" 2>/dev/null
	term new-session -d -s "$TEST" -c "$WORK" -x "${size%x*}" -y "${size#*x}" \
		sh -c 'trap : INT; "$@"; echo "status $?"; exec cat' sh \
		env -u NO_COLOR TERM=tmux-256color LC_ALL=C.UTF-8 "$@"
}

# view [VARIABLE=VALUE]... LOG [OPTION]...: waits until the log is indexed.
view() {
	local settings=()

	while [[ $1 == *=* ]]; do
		settings+=("$1")
		shift
	done
	start "${settings[@]}" rtview "$@"
	see '\d events?'
	see_no 'indexing'
}

# press [-N TIMES] KEY...
press() {
	term send-keys -t "$TEST" "$@"
}

# enter TEXT: types it, and Enter.
enter() {
	term send-keys -t "$TEST" -l -- "$1"
	press Enter
}

# mouse BUTTON COLUMN LINE M|m: a press (M) or release (m), counting from 1, in
# the encoding that the program has asked for.
mouse() {
	local button=$1 bytes

	if has_state '#{mouse_sgr_flag}' 1; then
		press -l "$(printf '\033[<%d;%d;%d%s' "$@")"
		return
	fi
	[[ $4 == M ]] || button=3
	read -ra bytes < <(printf '%x ' $((button + 32)) $(($2 + 32)) $(($3 + 32)))
	press -H 1b 5b 4d "${bytes[@]}"
}

click() {
	mouse 0 "$1" "$2" M
	mouse 0 "$1" "$2" m
}

go_to() {
	press g
	enter "$1"
}

search() {
	press /
	enter "$1"
}

resize() {
	term resize-window -t "$TEST" -x "$1" -y "$2"
}

# eventually WHAT COMMAND...
eventually() {
	local what=$1 deadline=$((SECONDS + PATIENCE))

	shift
	until "$@"; do
		((SECONDS < deadline)) || fail "expected $what"
		sleep 0.01
	done
}

shows() {
	local text pattern

	text=$("$1")
	for pattern in "${@:2}"; do
		grep -qP -- "$pattern" <<<"$text" || return
	done
}

lacks() {
	! shows "$@"
}

# see PATTERN...: all in one frame.  Patterns are Perl's, within a line.
see() {
	eventually "$*" shows screen "$@"
}

# Use it after a `see` that proves that the last key has been handled.
see_no() {
	eventually "no $1" lacks screen "$1"
}

see_painted() {
	eventually "$*" shows painted "$@"
}

in_order() {
	local IFS=$'\1' pattern

	pattern="$*"
	screen | grep -qzP -- "(?s)${pattern//$'\1'/.*}"
}

# see_order PATTERN...: each comes after the one before.
see_order() {
	eventually "in order: $*" in_order "$@"
}

# state FORMAT: what tmux knows of the terminal, such as '#{alternate_on}'.
state() {
	term display-message -p -t "$TEST" "$1"
}

has_state() {
	[[ $(state "$1") == "$2" ]]
}
