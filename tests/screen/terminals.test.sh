# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sizes, colours and character sets; leaving the terminal; logs that change.

test_small_terminal() {
	SIZE=80x24 view story.rtm
	see '121 events · none dropped' 'CPU 1 .*hog' 'victim 101 .*ready' 'TSTAMP_EV' '\? help'
}

test_large_terminal() {
	SIZE=250x70 view story.rtm
	see 'victim 101 +RT 50 .{200}' 'effect +The \w+'
}

test_resize_keeps_the_interval() {
	view story.rtm --from 0.04 --to 0.08
	resize 200 50
	see ' 0.0400?–0.080\d? s' 'CPU 1 .{180}'
	resize 30 8
	see 'rtview needs 40x12'
	press j 2 n
	resize 40 12
	see 'row 2' '\[2 Events\]'
	resize 100 30
	see ' 0.040–0.080 s'
}

test_256_colours_leave_the_background_alone() {
	view story.rtm
	see_painted '\e\[38;5;172m.*░'
	lacks painted '\e\[(4[0-8]|10\d)' || fail "a background was set"
}

test_8_colours() {
	view TERM=xterm story.rtm
	see_painted '\e\[33m.*░'
	lacks painted '38;5' || fail "more than 8 colours"
}

test_no_colour_loses_no_character() {
	local coloured

	view story.rtm
	see '\? help'
	coloured=$(screen)
	view NO_COLOR=1 story.rtm
	see '\? help'
	[[ $(screen) == "$coloured" ]] || fail "the text differs"
	lacks painted '\e\[([\d;]*;)?3[0-8]' || fail "there is colour"
}

is_ascii() {
	! LC_ALL=C grep -n '[^ -~]'
}

test_ascii_without_utf8() {
	local pane

	view LC_ALL=C TERM=vt100 story.rtm
	see 'CPU 1 .*#hog#' 'victim 101 .*ready:::'
	for pane in '2 Events' '3 Summary' '4 Legend' '5 Display'; do
		press "${pane::1}"
		see "\\[$pane\\]"
		screen | is_ascii || fail "not ASCII"
	done
	rtview --ascii odd.rtm | is_ascii || fail "--ascii is not ASCII"
}

test_terminal_that_cannot_draw() {
	start TERM=dumb rtview story.rtm
	see 'cannot draw on a terminal of type "dumb"' 'status 1'
}

test_no_terminal_prints_one_frame() {
	local frame

	frame=$(COLUMNS=120 LINES=40 rtview --thread victim story.rtm </dev/null) || fail "status $?"
	[[ $(wc -l <<<"$frame") == 40 && $frame == *'>▾victim 101'* && $frame != *$'\e'* ]] ||
		fail "$frame"
}

test_no_terminal_reports_a_full_disk() {
	start sh -c 'rtview story.rtm >/dev/full'
	see 'No space left on device' 'status 1'
}

in_shell() {
	start PS1='ready$ ' bash --norc --noprofile +o history
	enter "ulimit -c 0; modes=\$(stty -g); sh -c 'echo \$\$ >pid; exec rtview story.rtm'"
	see '121 events'
	has_state '#{alternate_on}#{cursor_flag}#{mouse_any_flag}' 101 || fail "not full screen"
}

is_restored() {
	eventually "the shell's screen, cursor and mouse" \
		has_state '#{alternate_on}#{cursor_flag}#{mouse_any_flag}' 010
	# shellcheck disable=SC2016
	enter '[[ $(stty -g) == "$modes" ]]; echo "changed=$?"'
	see 'changed=0'
}

test_quit_and_ctrl_c_restore_the_terminal() {
	local key

	for key in q C-c; do
		in_shell
		press "$key"
		is_restored
	done
}

test_ctrl_z_restores_the_terminal_and_fg_resumes() {
	in_shell
	press C-z
	is_restored
	enter fg
	see '121 events'
	press j
	see 'row 2 of'
	click 5 8
	see 'row 3 of'
}

# A shell would put the modes right by itself after a signal, so none is used.
test_crash_restores_the_terminal() {
	local signal

	for signal in SEGV ABRT TERM; do
		start sh -c "ulimit -c 0; stty -g >modes
			sh -c 'echo \$\$ >pid; exec rtview story.rtm'; stty -g | cmp - modes"
		see '121 events'
		kill -"$signal" "$(<pid)"
		see 'status 0'
		has_state '#{alternate_on}#{cursor_flag}#{mouse_any_flag}' 010 || fail "after $signal"
	done
}

has_ended() {
	[[ $(ps -o stat= -p "$1") != [RSD]* ]]
}

test_hang_up_ends_the_viewer() {
	start sh -c 'echo $$ >pid; exec rtview story.rtm'
	see '121 events'
	term kill-session -t "$TEST"
	eventually "its end" has_ended "$(<pid)"
}

test_cut_log_is_shown_with_a_warning() {
	head -c $(($(stat -c %s haystack.rtm) / 2)) haystack.rtm >cut.rtm
	view cut.rtm
	see 'cut short' 'CPU 0 .*▷'
}

test_damaged_chunk_is_shown_as_lost() {
	cp haystack.rtm damaged.rtm
	printf spoilt | dd of=damaged.rtm bs=1 seek=$(($(stat -c %s haystack.rtm) / 4)) \
		conv=notrunc status=none
	view damaged.rtm
	see '1 damaged chunk' 'CPU 0 .*╳.*▷'
}

test_other_file_is_refused() {
	start rtview /etc/passwd
	see 'rtview: /etc/passwd' 'status 1'
}

# Each read of a chunk is delayed, so that indexing lasts however fast the machine is.
test_keys_work_while_indexing() {
	start strace -o /dev/null -e trace=preadv -e inject=preadv:delay_enter=20ms rtview wide.rtm
	see 'indexing [█░]{10} \d+%' 'row 1 of'
	press j
	see 'indexing' 'row 2 of'
}

test_random_keys_do_no_harm() {
	local keys=(+ + + - h l L H a End Home n p s S . ',' e c b m z '[' ']' "\\" j j k NPage PPage
		Enter v o P x X 1 2 3 4 5 Tab r '?') log pressed

	RANDOM=${SEED:-1}
	for log in story odd haystack crowd; do
		view "$log.rtm"
		for _ in {1..5}; do
			pressed=()
			for _ in {1..60}; do
				pressed+=("${keys[RANDOM % ${#keys[@]}]}")
			done
			press "${pressed[@]}" '~'
			resize $((40 + RANDOM % 200)) $((12 + RANDOM % 60))
		done
		press g
		see 'Go to time'
		press C-c
		see 'status 0'
	done
}

test_index_is_kept_for_the_next_time() {
	local first

	first=$(rtview long.rtm)
	[[ $(echo rtview/*) == rtview/*.index && -s $(echo rtview/*) ]] || fail "no index was kept"
	[[ $(rtview long.rtm) == "$first" ]] || fail "the kept index shows something else"
}

# The first frame is drawn long before the index gets that far.
test_window_and_cursor_do_not_depend_on_the_index_being_ready() {
	local options=(--cpu 1 --from 3.2 --to 3.20008) header

	header=$(XDG_CACHE_HOME=$WORK/other COLUMNS=100 LINES=30 rtview long.rtm "${options[@]}" |
		sed -n '1p; 5p')
	[[ $header == *'3.200000–3.200080 s'*▼* ]] || fail "printed: $header"
	view long.rtm "${options[@]}"
	see "^\Q${header%%$'\n'*}\E" "^\Q${header#*$'\n'}\E"
}

test_follow_a_log_as_it_grows() {
	local size

	size=$(stat -Lc %s long.rtm)
	head -c $((size / 3)) long.rtm >live.rtm
	view live.rtm --follow
	see '· live ' ' [3-6]\d\d,\d+ events'
	press h
	see 'live, paused' 'End/Home follow'
	press End
	tail -c +$((size / 3 + 1)) long.rtm >>live.rtm
	see ' 2,0\d\d,\d+ events · none dropped  '
}

test_follow_rtmond() {
	local recorder

	mkfifo recording go
	rtmond --source none -o followed.rtm --ready-fd 3 3>recording &>/dev/null -- \
		sh -c "read _ <go; $BUILD/examples/control-loop; read _ <go" &
	recorder=$!
	# shellcheck disable=SC2064
	trap "kill $recorder 2>/dev/null" EXIT
	read -r <recording
	view followed.rtm --follow
	see '0 events .* live'
	echo >go
	see 'live' 'spans .*[▁-█]'
	echo >go
	see_no 'live'
}

test_ascii_names_no_key_by_a_stand_in() {
	view story.rtm --ascii
	see 'h/l move'
	press '?'
	see 'Right l / Left h' 'k/j move'
}

test_ascii_parts_a_mark_from_a_name() {
	view story.rtm --ascii --from 0.039 --to 0.072
	see 'victim 101 .*w:ready:'
}
