# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Lateness: the verdict, the lanes of responses, and the tail.

# delayed_by TID DUE END: that task keeps victim from the CPU until just before END.
delayed_by() {
	wakes $(($2 - 20)) 0 "$1" 9
	runs $(($2 - 10)) 0 "$1" 9 runnable
	at "$2" cpu0 timer function=1 late_ns=0
	wakes "$2" 0 10 19 hardirq
	runs $(($3 - 45)) 0 10 19 sleeping
	runs "$3" 0 0 120 sleeping
}

# A hog comes back every 10 ms, and once the timer is late.
hog_and_timer() {
	case $1 in
	1000) task 20 20 hog && false ;;
	45000) delayed_by 20 45000 45900 ;;
	?5000) delayed_by 20 "$1" $(($1 + 600)) ;;
	30000) timed_cycle 30000 30400 30450 ;;
	*) false ;;
	esac
}

one_late() {
	(($1 == 50000)) && timed_cycle 50000 50000 50700
}

ramp() {
	timed_cycle "$1" "$1" $(($1 + 10 + $1 / 150))
}

# many_cycles COUNT LATE: a loop of 10 kHz, in which the cycles that match LATE take 90 us.
many_cycles() {
	task 10 10 victim
	at 0 note label label=1 kind=function name=hrtimer_wakeup
	at 0 cpu0 context
	awk -v count="$1" -v late="$2" 'BEGIN {
		for (n = 1; n <= count; n++) {
			t = n * 100
			print t "us cpu0 timer function=1 late_ns=0"
			print t "us cpu0 waking target=10 prio=19 target_cpu=0 by=hardirq"
			print t + 2 "us cpu0 switch next=10 next_prio=19 prev_state=runnable prev_prio=255"
			print t + (n ~ late ? 90 : 10) "us cpu0 switch next=0 next_prio=120",
				"prev_state=sleeping prev_prio=19"
			if (n % 5000 == 0)
				print t + 95 "us flush"
		}
	}'
}

test_lateness_shows_before_any_key() {
	loop_of_100 one_late | mklog late.rtm
	SIZE=80x24 view late.rtm
	see_order '1 of 100 cycles late · worst 700 us in victim 10 at 0\.050000 s' \
		'whole log 100 ms +▁{28}!▁{28}\n' '>▾victim 10 +RT 81 ' \
		'   1 late +0–\S+ us .[▁-▇]{27}![▁-▇]{27}' 'CPU 0' '! late cycle  ▂ response' 't/T late'
	press 4
	see '! late cycle +over its deadline' '▂ response +under a real-time thread'
}

test_lateness_shows_in_a_printed_frame_and_in_ascii() {
	loop_of_100 one_late | mklog late.rtm
	start sh -c 'rtview --ascii late.rtm > frame; cat frame'
	see '1 of 100 cycles late' 'whole log 100 ms +,{28}!,{28}$' '1 late .*[,oO]{27}![,oO]{27}'
	! LC_ALL=C grep -q '[^ -~]' frame || fail 'the frame is not ASCII'
}

test_lane_rises_with_the_response_up_to_a_deadline() {
	loop_of_100 ramp | mklog ramp.rtm
	view ramp.rtm --deadline 610us
	see '10 of 100 cycles over 610 us' '10 late +0–610 us .▁+▂+▃+▄+▅+▆+▇+!{7,8}'
	view ramp.rtm --deadline 800us
	see 'None of 100 real-time cycles was over 800 us' 'none late'
	see_no '!|t/T late'
	start rtview --deadline soon ramp.rtm
	see 'deadline takes a time' 'status 2'
}

test_lane_spans_each_cycle_when_zoomed_in() {
	loop_of_100 one_late | mklog late.rtm
	view late.rtm --from 0.0499 --to 0.0511
	see '1 late +0–\S+ us  {6}! 700 us !{36,37} {18,20}[▁-▇]{3,4} *$'
	press Down
	go_to 0.0503
	see 'response +700 us at worst in this column, late; usually 50\.0 us'
	go_to 0.0509
	see 'response +no cycle in this column'
}

# The buckets serve the first zooms, and the scan's store the others.
test_lane_keeps_one_late_cycle_in_view_at_every_zoom() {
	local zoom scale

	many_cycles 300000 '^123456$' | mklog many.rtm
	view many.rtm
	see '1 of 300,000 cycles late' 'whole log 30.0 s +[^!]+![^!]+$'
	press Down
	go_to 12.34565
	see '▼ 12\.345650 s'
	for ((zoom = 0; zoom < 14; zoom++)); do
		see '1 late +0–\S+ us [^!]*!{1,5}[^!]*$' 'response +90\.0 us at worst in this column, late'
		scale=$(screen | grep -oP '\S+ \S+/col')
		press +
		see_no " $scale"
	done
}

with_a_loss() {
	(($1 == 40000)) && at 39500 cpu0 dropped count=99 to_ns=60500us
	(($1 == 60000)) && at 60500 cpu0 context tid=0
	(($1 >= 40000 && $1 <= 60000))
}

test_lane_does_not_draw_lost_time_as_healthy() {
	loop_of_100 with_a_loss | mklog lossy.rtm
	view lossy.rtm
	see 'Cannot tell whether victim 10 was late: events were dropped' \
		'cannot tell.* .[▁-▇]{28,}╱{16,19}[▁-▇]{28,}'
}

test_verdict_gives_no_all_clear_for_a_cut_log_or_without_cycles() {
	loop_of_100 false | mklog calm.rtm
	view calm.rtm
	see 'None of 100 real-time cycles was unusually long'
	many_cycles 30000 none | mklog whole.rtm
	head -c $(($(stat -c %s whole.rtm) / 2)) whole.rtm >cut.rtm
	view cut.rtm
	see 'Cannot tell whether .* was late: the log is cut short'
	{
		task 10 10 busy
		at 0 cpu0 context tid=0
		runs 100 0 10 120 runnable
		at 1000 end
	} | mklog loopless.rtm
	view loopless.rtm
	see 'No real-time thread runs in cycles'
	view peak.rtm --thread steady
	see 'Cannot tell whether steady 10 was late' 'cannot tell +╱{70}'
}

test_lanes_follow_a_growing_log_and_a_new_one() {
	local half

	many_cycles 40000 '^35000$' | mklog whole.rtm
	half=$(($(stat -c %s whole.rtm) / 2))
	head -c $half whole.rtm >live.rtm
	view live.rtm --follow
	see '· live' 'None of [\d,]+ real-time cycles was unusually long'
	press W
	see 'nothing unusual'
	tail -c +$((half + 1)) whole.rtm >>live.rtm
	press 7
	see '1 of 40,000 cycles late' 'victim 10 · .* 1 of 40,000 late'
	press Enter
	see 'victim 10 took 90\.0 us at 3\.500000 s'
	cp story.rtm live.rtm
	see 'reloaded' 'late · worst 32\.0 ms in victim 101'
}

test_late_cycles_are_stepped_through_in_time() {
	loop_of_100 hog_and_timer | mklog tail.rtm
	view tail.rtm
	press t
	see 'took 600 us at 0\.015000 s'
	press t t
	see 'took 450 us at 0\.030000 s'
	press T
	see 'took 600 us at 0\.025000 s'
	press End T
	see 'took 600 us at 0\.095000 s'
	press t
	see 'No late cycle is known after this'
	press W
	see 'took 900 us at 0\.045000 s'
}

test_tail_lists_the_causes_and_jumps_to_each() {
	loop_of_100 hog_and_timer | mklog tail.rtm
	SIZE=80x24 view tail.rtm
	press 7
	see_order 'cycles +worst +every +reason +culprit and code' 'victim 10 · RT 81 · 10 of 100 late' \
		' 9 +900 us +10\.0 ms +preempted +hog \(RT 91\)' ' 1 +450 us +- +\w+'
	press Down Enter
	see 'took 900 us at 0\.045000 s' '^•.hog 20'
	press 7 Down Enter
	see 'took 450 us at 0\.030000 s'
}

test_tail_leaves_the_keys_working_while_it_sorts() {
	many_cycles 300000 none | mklog many.rtm
	view many.rtm --deadline 5us
	press 7
	see '300,000 of 300,000 late · [\d,]+ sorted'
	press '?'
	see 'Zoom in / out'
	press '?'
	see '300,000 of 300,000 late · [\d,]+ sorted'
	press q
	see 'status 0'
}

test_verdict_counts_as_the_report_does() {
	local log counts

	loop_of_100 hog_and_timer | mklog tail.rtm
	for log in tail story inversion frames; do
		counts=$(rtview cycles --json $log.rtm |
			jq -r '.threads | "\(map(.late) | add) of \(map(.cycles) | add)"')
		view $log.rtm
		see " $counts cycles late"
	done
}

test_verdict_says_when_the_cycles_cannot_be_kept() {
	many_cycles 600000 '^123456$' | mklog many.rtm
	view TMPDIR=/nowhere many.rtm
	see 'Cannot tell: .*/nowhere' 'cannot tell +.{12}╱{60}'
	press t
	see 'No late cycle is known'
}

# A loop in a large process gives up its priority before it exits, as cyclictest's does.
crowded_loop() {
	local n

	echo fact cpus 0-63
	task 9 9 server
	task 10 9 victim
	task 50 50 irq/9-card kernel=1 policy=fifo prio=1
	at 0 note label label=1 kind=function name=hrtimer_wakeup
	for n in {100..162}; do
		task "$n" 9 stress
	done
	at 0 cpu0 context tid=0
	for n in {100..162}; do
		at 0 "cpu$((n - 99))" context "tid=$n" pid=9 comm=stress
	done
	runs 100 0 50 1 runnable
	runs 200 0 9 120 sleeping
	runs 300 0 0 120 sleeping
	for n in {1..100}; do
		timed_cycle $((n * 1000)) $((n * 1000)) $((n * 1000 + 50))
	done
	at 101000 cpu0 timer function=1 late_ns=0
	wakes 101000 0 10 19 hardirq
	runs 101005 0 10 19 runnable
	at 101050 cpu0 switch next=0 next_prio=120 prev_state=sleeping prev_prio=121
}

test_realtime_threads_come_before_many_cpus_and_their_process() {
	crowded_loop | mklog crowded.rtm
	SIZE=80x24 view crowded.rtm
	see_order 'row 1 of' '>▾victim 10 +RT 81 ' '0–\S+ us' 'CPU 0'
	press f
	enter victim,irq,server
	see_order 'victim 10' 'irq/9-card 50 +RT 99' 'server 9' '├ stress'
}

test_priority_fits_beside_a_long_name_and_tid() {
	{
		task 4194303 4194303 a_long_loop_nam
		at 0 cpu0 context tid=0
		runs 100 0 4194303 19 runnable
		at 1000 end
	} | mklog long-name.rtm
	SIZE=80x24 view long-name.rtm
	see '^>.a_long… 4194303 RT81 '
}

# shellcheck source=tests/cli/loops.sh
. "$HERE/../cli/loops.sh"

test_verdict_gives_no_all_clear_for_a_hung_loop() {
	extra='3000ms end' loop_log hung.rtm 500
	view hung.rtm --deadline 500us
	see 'Cannot tell whether servo 10 was late: its timer stopped while it lived on' \
		'cannot tell.*[▁-▇]{10}╱{55,}'
}

test_verdict_says_that_the_named_thread_has_no_cycles() {
	extra=$'100.5ms cpu0 switch next=12 next_prio=120 prev_prio=121\n100.9ms end' loop_log calm.rtm 100
	view calm.rtm --thread rival --deadline 1ms
	see '^ rival has no cycles to judge *$'
}

# A normal thread with victim's name wakes first, and then every 10 ms.
with_a_namesake() {
	(($1 == 1000)) && task 9 9 victim
	(($1 % 10000 == 1000)) || return
	wakes $(($1 - 500)) 0 9 120 hardirq
	runs $(($1 - 490)) 0 9 120 runnable
	runs $(($1 - 400)) 0 0 120 sleeping
	false
}

test_verdict_leaves_out_a_normal_namesake() {
	loop_of_100 with_a_namesake | mklog twins.rtm
	view twins.rtm --thread victim --deadline 1ms
	see 'None of 100 cycles was over' '^>▾victim 10 '
	view twins.rtm --thread 9 --deadline 1ms
	see ' of 1(09|10) cycles' '^>▾victim 9 '
}

test_verdict_judges_normal_loops_if_none_is_realtime() {
	prio=120 loop_log normal.rtm 200 70=hog:700
	view normal.rtm
	see '1 of 200 cycles late · worst 810 us in servo 10' '1 late '
	prio=120 loop_log calm.rtm 200
	view calm.rtm
	see "None of 200 normal threads' cycles"
}

test_overview_keeps_late_marks_beside_the_window() {
	loop_log edges.rtm 2000 700=hog:700 1300=hog:700
	SIZE=80x24 view edges.rtm --from 0.71 --to 1.29
	see 'whole log [^!]+!\[[^!]+\]![^!]+$'
}

test_verdict_cuts_no_number_on_a_narrow_screen() {
	loop_log late.rtm 756 700=hog:700
	SIZE=40x12 view late.rtm --deadline 500us
	see '^ 1 of 756 cycles over 500 us *$' '^ whole log +[^ \d]'
	SIZE=40x12 view late.rtm --deadline 900us
	see '^ None of 756 cycles was over 900 us *$'
}

# victim is a SCHED_DEADLINE thread.
reserved_cycle() {
	at "$1" cpu0 timer function=1 late_ns=0
	wakes "$1" 0 10 0 hardirq
	at $(($1 + 5)) cpu0 switch next=10 next_prio=0 next_policy=deadline prev_state=runnable prev_prio=121
	at $(($1 + 49)) cpu0 deadline runtime_ns=300us deadline_ns=800us period_ns=1ms left_ns=250us due_ns=751us
	at $(($1 + 50)) cpu0 switch next=0 next_prio=121 prev_state=sleeping prev_prio=0
}

test_verdict_names_a_threads_own_deadline() {
	loop_of_100 reserved_cycle | mklog reserved.rtm
	view reserved.rtm
	see 'None of 100 real-time cycles was over the deadline of 800 us'
}

test_tail_has_its_heading_in_line_with_the_longest_reason() {
	loop_log late.rtm 200 70=hog:700
	view late.rtm
	press 7
	see 'every  reason {9}culprit' '  preempted {6}\S'
}
