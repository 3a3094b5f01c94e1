# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The pane that explains a cycle.

test_why_goes_to_the_worst_cycle_and_the_next() {
	view story.rtm
	press W
	see 'victim 101 took 32.0 ms at 0.040000 s' 'preempted +was ready behind hog 200' \
		'^>.victim 101' '^•.hog 200'
	press W
	see 'victim 101: nothing unusual'
	see_no '^•.hog 200'
	press E
	see 'took 32.0 ms'
	press E
	see 'That was the worst cycle'
}

# timed_cycle DUE WOKEN END: victim's timer fires at WOKEN, and it runs until END.
timed_cycle() {
	at "$2" "cpu0 timer function=1 late_ns=$((($2 - $1) * 1000))"
	wakes "$2" 0 10 19 hardirq
	runs $(($2 + 5)) 0 10 19 runnable
	runs "$3" 0 0 120 sleeping
}

# loop_of_100 FUNCTION: a loop of 1 kHz.  FUNCTION may write the cycle that is due at its argument.
loop_of_100() {
	local due

	task 10 10 victim
	at 0 note label label=1 kind=function name=hrtimer_wakeup
	at 0 cpu0 context
	for ((due = 1000; due <= 100000; due += 1000)); do
		"$1" $due || timed_cycle $due $due $((due + 50))
	done
}

worse_than_the_trigger() {
	case $1 in
	30000) timed_cycle 30000 30000 30700 ;;
	50000) timed_cycle 50000 50000 50300 ;;
	80000) timed_cycle 80000 80400 80450 ;;
	*) false ;;
	esac
}

test_why_begins_at_a_snapshots_trigger_and_then_goes_to_the_worst() {
	{
		echo fact trigger 1000080405000
		loop_of_100 worse_than_the_trigger
		at 80405 user10.10 trigger cause=latency target=10 limit_ns=200000
	} | mklog triggered.rtm
	view triggered.rtm
	press W
	see 'victim 10 took 450 us at 0\.080000 s'
	press W
	see 'victim 10 took 700 us at 0\.030000 s'
}

overrun_that_grows() {
	case $1 in
	30000) timed_cycle 30000 30000 31100 ;;
	31000) timed_cycle 31000 31110 32900 ;;
	32000) timed_cycle 32000 32910 32960 ;;
	*) false ;;
	esac
}

test_why_explains_the_worst_of_the_cycles_at_the_cursor() {
	loop_of_100 overrun_that_grows | mklog overlap.rtm
	view overlap.rtm --thread victim
	go_to 0.03105
	press w
	see 'victim 10 took 1\.90 ms at 0\.031000 s'
}

test_why_highlights_the_chain() {
	view story.rtm
	press W
	see_painted 'hog.*\e\[4m.*█'
	press 1
	see 'Inspector\]'
	eventually 'no highlight' lacks painted 'hog.*\e\[4m.*█'
}

test_why_explains_the_cycle_at_the_cursor() {
	view story.rtm --thread victim
	go_to 0.021
	press w
	see 'nothing unusual here\. .* at 0\.020000 s'
	go_to 0.06
	press w
	see 'took 32.0 ms'
}

test_why_explains_a_selection() {
	view story.rtm --thread dd
	go_to 0.047
	press m
	go_to 0.07
	press m w
	see 'dd 400, in the 23.0 ms from 0.047000 s: it waited 23.0 ms for I/O'
}

test_why_jumps_from_a_line_to_its_evidence() {
	view story.rtm
	press W Tab Enter
	see '^>.hog 200'
	press Escape b
	see '^>.victim 101'
}

test_why_keeps_its_tasks_in_view_on_a_small_screen() {
	local rows=('^[>•].slow 11 ' '^[>•].holder 12 ' '^[>•].medium 13 ')

	SIZE=80x24 view inversion.rtm --thread slow
	press W
	see 'priority inversion' "${rows[@]}"
	press Tab
	see 'Esc done' "${rows[@]}"
	press Escape NPage NPage NPage
	see 'bystander' '^•.slow 11 ' "${rows[@]}"
}

test_why_gives_lanes_back_when_it_moves_on() {
	SIZE=80x24 view inversion.rtm --thread slow
	press W
	see '^>▸slow 11 ' '^•▸medium 13 '
	press f
	enter medium,bystander
	press NPage m l m w
	see 'bystander \d+, in the'
	press f C-u
	enter medium
	see '▾medium 13 ' 'system calls'
}

test_why_displaces_the_inspector_only_to_be_whole() {
	SIZE=160x72 view inversion.rtm --thread slow
	press W
	see '│ slow 11 took' 'in all' '^ row +slow 11' '^>▾slow 11 '
	see_no 'more ↓'
	resize 160 44
	see '^ slow 11 took' 'in all'
	see_no 'more ↓'
}

test_why_chooses_the_thread_that_the_report_does() {
	rtview why dispatcher.rtm | grep -q '^steady 12' || fail 'the report chose another'
	view dispatcher.rtm
	press W
	see 'steady 12: nothing unusual'
}

test_why_answers_once_a_long_log_is_surveyed() {
	view long.rtm
	press W
	see 'worker-\d+ \d+.* usually' 'in all|more ↓'
}

test_why_fits_a_breakdown_and_its_advice_on_a_small_screen() {
	SIZE=80x24 view inversion.rtm --thread slow
	press W
	see_order 'slow 11 +RT 50' 'slow 11 took' 'median +cause' 'in all' ' 1\. \w' 'help'
	see 'holder 12 +RT 10 ' 'medium 13 +RT 30'
	SIZE=80x16 view inversion.rtm --thread slow
	press W
	see_order 'slow 11 took' 'median +cause'
	see_no '^ 1\. \w'
}

test_why_gives_the_rows_back_when_it_is_left() {
	SIZE=80x24 view inversion.rtm --thread slow
	press W
	see '^>▸slow 11 ' '^•▸medium 13 '
	press 1
	see '^>▾slow 11 ' '(late|tell) +0–'
	see_no '^•'
	press 6
	see '^>▸slow 11 ' '^•▸medium 13 '
}
