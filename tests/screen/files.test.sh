# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Files that fill, change or go while the viewer has them open.

# in_small DIRECTORY SIZE SHELL-COMMAND: starts it at 80x24, with a small disk there.
in_small() {
	mkdir -p "$1"
	SIZE=80x24 start "$HERE/../host/sandbox" sh -c "mount -t tmpfs -o size=$2 none $1 && $3"
}

test_a_full_tmpdir_stops_a_live_pipe_and_says_so() {
	in_small t 2m '{ cat long.rtm && df -P t > sent; } | TMPDIR=t rtview -'
	see 'events · stopped: TMPDIR is full' 'shown in part: No space left on device in t; set TMPDIR'
	see_no 'live|none dropped'
	eventually "the pipe's writer to finish" test -s sent
	(($(awk 'END { print $4 }' sent) > 0)) || fail "the disk was filled: $(< sent)"
	press + h
	see 'stopped: TMPDIR is full' 'CPU 0 .*▄▄' 'q quit'
	press q
	see 'rtview: standard input is shown in part' 'status 1'
}

test_a_pipe_that_ends_early_is_cut_short_and_not_live() {
	local title

	head -c $(($(stat -c %s haystack.rtm) / 2)) haystack.rtm >cut.rtm
	title=$(COLUMNS=100 rtview cut.rtm | grep -oP '[\d,]+ events · none dropped · cut short')
	start sh -c 'cat cut.rtm | rtview -'
	see " $title"
	see_no 'live'
	start sh -c 'gzip < haystack.rtm | head -c -100 | rtview -'
	see 'read in part' 'cut short inside its compressed data'
}

test_a_followed_log_is_cut_short_when_its_recorder_dies() {
	local recorder

	head -c -200 story.rtm >locked.rtm
	exec {recorder}<locked.rtm
	flock "$recorder"
	view locked.rtm --follow
	see '· live'
	flock -u "$recorder"
	see 'cut short'
	see_no 'live'
}

test_a_followed_log_that_does_not_grow_is_silent() {
	head -c -200 story.rtm >still.rtm
	view still.rtm --follow
	see '· live · silent \d+ s'
}

test_a_log_that_is_written_over_is_read_again() {
	cp long.rtm open.rtm
	SIZE=80x24 view open.rtm
	cp story.rtm open.rtm
	press + + + + + + + +
	see '121 events · none dropped · reloaded' 'victim'
	cp haystack.rtm open.rtm
	see 'overwritten; this is what it holds now' 'reloaded'
	see_no '121 events'
}

test_a_log_that_is_spoilt_in_the_middle_shows_the_loss() {
	cp long.rtm open.rtm
	view open.rtm
	dd if=/dev/zero of=open.rtm bs=1M seek=2 count=12 conv=notrunc status=none
	go_to 1
	see 'damaged chunks · reloaded' 'CPU 0 .*╳'
}

test_a_log_that_is_emptied_is_waited_for() {
	cp story.rtm open.rtm
	SIZE=80x24 view open.rtm
	: >open.rtm
	see 'open.rtm was truncated or overwritten' 'is empty' 'q quits'
	see_no 'CPU 0'
	cat story.rtm >open.rtm
	see '121 events .* reloaded'
	echo text >open.rtm
	see 'is not an rtmon log'
	press q
	see 'rtview: open.rtm was truncated or overwritten' 'status 1'
}

test_a_followed_log_that_is_written_over_is_followed_anew() {
	head -c -200 story.rtm >open.rtm
	view open.rtm --follow
	head -c 3000000 long.rtm >open.rtm
	see '4 CPUs · \d+,\d+ events · none dropped · live · reloaded'
}

test_a_log_that_is_removed_or_replaced_stays_on_the_screen() {
	cp long.rtm open.rtm
	SIZE=80x24 view open.rtm
	eventually "an index" compgen -G 'rtview/*.index' >/dev/null
	rm open.rtm
	see '2,0\d\d,\d+ events · none dropped · file gone' 'moved or removed'
	cp story.rtm open.rtm
	see '2,0\d\d,\d+ events · none dropped · file replaced' 'this is the log that was opened'
	go_to 0.2
	see '▼ 0\.200000 s' 'CPU 0 .*▄▄'
	press q
	see 'status 0'
	[[ -z $(ls rtview) ]] || fail "its index has stayed"
}

test_a_full_cache_still_shows_the_whole_log() {
	in_small c 3m "XDG_CACHE_HOME=$WORK/c rtview long.rtm"
	see '2,0\d\d,\d+ events · none dropped' 'CPU 0 +[^ ]{50}'
}

test_an_index_that_fits_nowhere_says_how_much_is_shown() {
	echo 'MemAvailable: 4000 kB' >meminfo
	in_small c 3m "mount --bind meminfo /proc/meminfo && XDG_CACHE_HOME=$WORK/c rtview long.rtm"
	see 'events · only \d+% shown' 'too large for memory; set XDG_CACHE_HOME'
	press + End n 3
	see 'only \d+% shown' 'q quit'
	press q
	see 'No space left' 'status 1'
}

test_an_index_that_is_damaged_while_open_is_made_anew() {
	rtview long.rtm >/dev/null
	view long.rtm --from 0.1 --to 0.1001
	truncate -s 8192 rtview/*.index
	go_to 0.3
	see 'index was damaged, and is made anew' '2,0\d\d,\d+ events · none dropped' '0\.30\d+ s'
}
