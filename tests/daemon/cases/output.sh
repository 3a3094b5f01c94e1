# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Where the log goes, and what rtmond says.

# logging COUNT [OPTION...]: records a program that logs COUNT events.
logging() {
	rtmond --source none "${@:2}" -- steps "log=$1"
}

test_an_older_log_is_moved_aside() {
	exits 0 logging 3
	exits 0 logging 5
	contains said 'older rtmon.rtm is now rtmon.rtm.old$'
	mv rtmon.rtm.old older.rtm
	expect_counts older 3 0
	expect_counts rtmon 5 0
	equal "$(stat -c %a rtmon.rtm)" 600
}

test_a_refusal_leaves_the_older_log_alone() {
	exits 0 logging 3
	exits 2 rtmond --source none -b 1
	expect_counts rtmon 3 0
}

test_a_link_is_not_followed() {
	echo precious > target
	ln -s target rtmon.rtm
	refuses 1 'symbolic link' rtmond --source none -t 0.01
	equal "$(< target)" precious
}

test_a_log_goes_down_a_pipe_whatever_the_command_prints() {
	rtmond --source none -o - -- sh -c 'echo chatter; steps log=7' 2> said | cat > piped.rtm
	contains said chatter 'standard output'
	rtview check piped.rtm
	expect_counts piped 7 0
}

test_a_reader_that_leaves_ends_the_recording() {
	{ rtmond --source none -o - 2> said || echo "status $?" >> said; } | head -c 1 > /dev/null
	contains said 'Broken pipe' '^status 1$'
}

test_a_full_disk_is_named() {
	refuses 1 '/dev/full: No space left.*nothing was recorded' \
		rtmond --source none -o /dev/full
}

test_the_view_command_can_be_pasted() {
	exits 0 logging 1 -o "-it's \$(a) log.rtm"
	eval "$(sed -n 's/.*view it with: rtview/rtview check/p' said)"
}

test_a_path_cannot_drive_the_terminal() {
	exits 0 logging 1 -o $'a\e[2Jb.rtm'
	equal "$(tr -dc '\033' < said)" ''
}

test_a_terminal_gets_a_status_line_and_no_log() {
	script -qec 'rtmond --source none -t 0.7' /dev/null > shown
	contains shown '[0-9.]+ s +[0-9,]+ events +[0-9.]+ KiB +buffer [0-9]+% +0 dropped'
	exits 1 script -qec 'rtmond --source none -o -' /dev/null
	contains out 'will not write a log to a terminal'
}

test_quiet_says_nothing() {
	exits 0 logging 1 -q
	equal "$(< said)" ''
}
