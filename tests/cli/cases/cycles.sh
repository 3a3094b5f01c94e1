# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# rtview cycles, on one log.

# shellcheck source=tests/cli/loops.sh
. "$top/tests/cli/loops.sh"

faulty_log() {
	loop_log run.rtm 1000 100=hog:600 300=hog:700 500=hog:600 700=hog:600 900=hog:600 \
		250=rival:450 555=rival:100 777=work:500
}

test_cycles_keeps_the_json_contract() {
	faulty_log
	exits 0 rtview cycles run.rtm --deadline 500us --json
	json_is '.threads | map([.tid, .comm, .cycles, .missed, .unknown])' '[[10, "servo", 1000, 7, 0]]'
	json_is '.threads[0].latency | [.median_ns, .p99_ns, .p999_ns, .max_ns, .max_at_ns]' \
		'[1e4, 1e4, 61e4, 71e4, 3e8]'
	json_is '.threads[0].response | [.median_ns, .p99_ns, .p999_ns, .max_ns, .max_at_ns]' \
		'[110005, 110009, 71e4, 81e4, 3e8]'
	json_is '.threads[0].causes | map([.cause, .reason, .culprit.comm, .where, .cycles, .worst_ns, .every_ns])' \
		'[["preempted", "preemptor", "hog", null, 5, 81e4, 2e8],
		  ["running", "running", "servo", null, 1, 610007, null],
		  ["preempted", "preemptor", "rival", null, 1, 56e4, null]]'
}

test_cycles_prints_times_and_the_tail() {
	faulty_log
	exits 0 rtview cycles run.rtm --deadline 500us
	contains out '^servo 10   FIFO 50   1,000 cycles of 1.00 ms   7 over 500 us$' \
		'^ +latency +10.0 us +10.0 us +610 us +710 us at 0.300000 s$' \
		'^ +5  preempted  hog \(FIFO 80\) +worst 810 us at 0.300000 s   every 200 ms$' \
		'^ +1  running    itself +worst 610 us at 0.777000 s$'
	COLUMNS=50 rtview cycles run.rtm --deadline 500us | grep -v '^ *\(median\|latency\|response\) ' > narrow
	equal "$(grep -c '.\{51\}' narrow || true)" 0
}

test_cycles_without_a_limit_lists_the_unusual_ones() {
	faulty_log
	exits 0 rtview cycles run.rtm --json
	json_is '.threads[0] | [.missed, .late]' '[null, 8]'
	exits 0 rtview cycles run.rtm --latency --json
	json_is '.threads[0].causes | map([.culprit.comm, .cycles, .worst_ns])' '[["hog", 5, 71e4], ["rival", 2, 46e4]]'
	loop_log calm.rtm 200
	exits 0 rtview cycles calm.rtm
	contains out '200 cycles of 1.00 ms   none unusual$'
}

test_cycles_explains_the_part_that_broke_a_limit() {
	faulty_log
	exits 0 rtview cycles run.rtm --max-latency 100us --json
	json_is '.threads[0] | [.missed, (.causes | map(.worst_ns))]' '[7, [71e4, 46e4]]'
	exits 0 rtview cycles run.rtm --latency --deadline 500us
	contains out ' running +itself +worst 610 us \(response\)'
}

# The work is most of such a cycle, but is not why it alone was late.
test_cycles_blames_what_a_late_cycle_has_over_the_median() {
	loop_log run.rtm 200 100=hog:20
	exits 0 rtview cycles run.rtm --deadline 120us --json
	json_is '.threads[0].causes | map([.cause, .culprit.comm])' '[["preempted", "hog"]]'
	exits 0 rtview cycles run.rtm --deadline 50us --json
	json_is '.threads[0].causes | map([.cause, .cycles])' '[["running", 200]]'
}

test_cycles_counts_a_selection() {
	faulty_log
	exits 0 rtview cycles run.rtm --deadline 500us --from 0.2005 --to 0.6005 --json
	json_is '.threads[0] | [.cycles, .missed]' '[400, 3]'
}

test_cycles_gives_a_row_for_each_cycle() {
	name='=cmd(1),"x"' hog='h\x1bog' faulty_log
	exits 0 rtview cycles run.rtm --deadline 500us --csv
	equal "$(wc -l < out) $(grep -c ',1,1,[a-z]' out)" '1001 7'
	contains out '^tid,comm,release_ns,latency_ns,response_ns,running_ns,cpu,whole,inferred,missed,late,cause,reason,culprit,function,log$' \
		"^10,\"'=cmd\\(1\\),\"\"x\"\"\",1000000,10000,110001,100001,0,1,0,0,0,,,,,\"run.rtm\"$" \
		',300000000,710000,810000,100000,0,1,0,1,1,preempted,preemptor,"h\\x1bog",,"run.rtm"$'
}

# More cycles than the sorter holds at once, and more than have exact percentiles.
test_cycles_groups_a_long_run_alike_in_each_form() {
	loop_log run.rtm 140000 {1..139}000=hog:600 65536=rival:500 65537=rival:500
	exits 0 rtview cycles run.rtm --deadline 500us --json
	json_is '.threads[0].causes | map([.culprit.comm, .cycles, .every_ns])' '[["hog", 139, 1e9], ["rival", 2, null]]'
	json_is '.threads[0].response.median_ns / 110005 | . > 0.992 and . < 1.008' true
	rtview cycles run.rtm --deadline 500us --csv | cut -d, -f14 | sort | uniq -c > counts
	contains counts '^ +139 "hog"$' '^ +2 "rival"$' '^ +139859 $'
}

test_cycles_prints_cyclictests_histogram() {
	faulty_log
	exits 0 rtview cycles run.rtm --histogram 1us
	equal "$(grep -cv -e '^#' -e '^$' out)" 711
	equal "$(grep -v -e '^#' -e '^$' -e ' 000000$' out | xargs)" \
		'000010 000993 000110 000001 000460 000001 000610 000004 000710 000001'
	contains out '^# Histogram$' '^# Total: 000001000$' '^# Min Latencies: 00010$' '^# Avg Latencies: 00013$' \
		'^# Max Latencies: 00710$' '^# Histogram Overflows: 00000$'
	exits 0 rtview cycles run.rtm --histogram 100us --response
	contains out '^000100 000992$' '^000800 000001$'
	exits 0 rtview cycles run.rtm --histogram 7ns
	contains out '^009996 000993$' '^# Total: 000000999$' '^# Histogram Overflows: 00001$' '^# Thread 0: 00299$'
}

test_cycles_says_first_that_events_were_lost() {
	extra=$'100.5ms cpu0 dropped count=49 to_ns=150ms\n151ms end' loop_log lossy.rtm 100
	exits 0 rtview cycles lossy.rtm --deadline 500us
	equal "$(head -1 out)" 'lossy.rtm lost 49 events.'
	contains out '100 cycles of 1.00 ms   cannot tell   1 unknown$'
	exits 0 rtview cycles lossy.rtm --deadline 500us --json
	json_is '[.threads[0].unknown, .logs[0].dropped, .logs[0].whole]' '[1, 49, false]'
	for form in --csv --histogram=1us; do
		exits 0 rtview cycles lossy.rtm $form
		contains said 'lost 49 events' 'servo 10: Cycles may have been late'
	done
}

test_cycles_takes_normal_threads_only_for_want_of_others() {
	prio=121 loop_log normal.rtm 100 50=work:600
	exits 0 rtview cycles normal.rtm
	contains out '^servo 10 +nice 0 .* 1 late$' '^No real-time thread is seen to run in cycles'
	mklog empty.rtm <<< '1ms cpu0 context tid=0'
	exits 0 rtview cycles empty.rtm --json
	json_is '[.threads, .remark]' '[[], "empty.rtm has no thread with a steady loop."]'
}

# The scan does not yet know that it is to keep that thread's cycles.
test_cycles_finds_a_thread_that_is_named_late() {
	extra=$'100.5ms cpu0 rename target=10 comm=control\n101ms end' loop_log run.rtm 100 50=hog:600
	exits 0 rtview cycles run.rtm --thread control --deadline 500us --json
	json_is '.threads | map([.comm, .cycles, .missed])' '[["control", 100, 1]]'
}

test_cycles_refuses_what_it_cannot_do() {
	loop_log run.rtm 50
	refuses 1 "run.rtm has no thread 'nobody'" rtview cycles run.rtm --thread nobody
	refuses 1 "has a thread 'hog', but it has no cycles" rtview cycles run.rtm --thread hog --csv
	equal "$(wc -c < out)" 0
	refuses 1 'has no thread with a whole span of that name' rtview cycles run.rtm --span nothing
	refuses 2 'only one of --json, --csv and --histogram' rtview cycles run.rtm --json --csv
	refuses 2 '--histogram takes a time above 0' rtview cycles run.rtm --histogram 0
	refuses 2 '--response needs --histogram' rtview cycles run.rtm --response
	refuses 2 '--max-latency counts from a release' rtview cycles run.rtm --max-latency 1ms --span s
}

test_cycles_says_what_the_log_omits() {
	{
		echo fact classes task,intr
		loop_script 100 | grep -v ' timer '
	} | mklog timerless.rtm
	exits 0 rtview cycles timerless.rtm
	contains out "leave out a timer's own lateness"
	loop_script 100 | grep -v ' waking \| timer \| tick \| intrexit ' | mklog switches.rtm
	exits 0 rtview cycles switches.rtm --deadline 500us --json
	json_is '.threads[0] | [.missed, .unknown > 90, .response.max_ns]' '[0, true, null]'
	json_is '.threads[0].doubt | test("wake-ups")' true
	exits 1 rtview gate switches.rtm --thread servo --deadline 500us
}

test_cycles_tells_groups_apart_by_their_code() {
	loop_log run.rtm 1000 {1,3}00=card_poll:600 200=card_reset:500
	exits 0 rtview cycles run.rtm --deadline 500us --json
	json_is '.threads[0].causes | map([.reason, .culprit.comm, .where.function, .where.module, .cycles])' \
		'[["masked", "hog", "card_poll", "card", 2], ["masked", "hog", "card_reset", "card", 1]]'
	exits 0 rtview cycles run.rtm --deadline 500us
	contains out '^ +2  masked  hog, in card_poll \[card\] +worst 710 us'
}

test_cycles_says_for_how_many_the_code_is_inferred() {
	loop_log run.rtm 1000 {10,20,70}=card_poll:600 {3,4,5,6,8}0=mask:600 900=mask:600
	exits 0 rtview cycles run.rtm --deadline 200us --json
	json_is '.threads[0].causes | map([.reason, .where.function, .cycles, .inferred]) | sort' \
		'[["late_timer", null, 1, 0], ["masked", "card_poll", 8, 5]]'
	exits 0 rtview cycles run.rtm --deadline 200us
	contains out 'card_poll .* every 10.0 ms   \(blame inferred for 5\)$'
}

# A voluntary kernel has only the stack of the wake-up's moment.
test_cycles_tells_groups_apart_by_a_sample_of_nonpreemptible_code() {
	loop_script 1000 {1,2,3}00=hog:600 | sed 's/prio=20/prio=121/; s/prio=121 next_policy=fifo/prio=121 next_policy=other/' | awk '
		/prev_prio=121 prev_state=sleeping/ {
			sub(/sleeping/, "preempted")
			print $1, "cpu0 call_stack moment=wakeup mode=kernel target=10 delay_ns=600us frames=\"" \
				(++count == 3 ? "card_reset" : "card_poll") "+0x1c [card] < card_ioctl+0x40 [card]\""
			print $1, "cpu0 call_stack moment=late_switch mode=kernel target=10 delay_ns=600us",
				"frames=\"__schedule+0x4f8 < schedule+0x5a < exit_to_user_mode_prepare+0x17c\""
		}
		{ print }' | mklog run.rtm
	exits 0 rtview cycles run.rtm --deadline 500us
	contains out '^ +2  nonpreemptible  hog \(nice 0\), sampled in card_poll \[card\]' \
		'^ +1  nonpreemptible  hog \(nice 0\), sampled in card_reset \[card\]'
}

test_cycles_lists_the_victim_before_its_culprit() {
	loop_script 1000 {1,2,3,4,5,6}00=hog:600 | sed 's/ kernel=1//' |
		awk '/ waking target=11 / { $1 = sprintf("%.3fus", $1 - 200) } { print }' | mklog run.rtm
	exits 0 rtview cycles run.rtm --deadline 500us --json
	json_is '.threads | map([.comm, .response.max_ns])' '[["servo", 71e4], ["hog", 816e3]]'
}

# chatter_script FEEDS: a normal thread waits 3,000 times at odd moments.  From 2.5 s on it
# wakes servo 50 us into each run, if FEEDS is 1, or else is itself a real-time thread.
chatter_script() {
	loop_script 0 | head -n -1
	echo 0 note task tid=13 pid=13 comm=chatter state=sleeping
	awk -v feeds="$1" 'function at(us, words) { print us "us cpu0", words }
	BEGIN {
		for (n = 1; n <= 3000; n++) {
			due = n * 1000 + (n < 2500 ? n * n * 37 % 600 : 0)
			prio = n >= 2500 && !feeds ? 40 : 121
			at(due + 1, "tick name=1")
			at(due + 2, "timer function=2 late_ns=2us")
			at(due + 3, "waking target=13 prio=" prio " by=hardirq")
			at(due + 4, "intrexit name=1")
			at(due + 10, "switch next=13 prev_prio=121 next_prio=" prio " next_policy=" (prio == 40 ? "fifo" : "other"))
			if (n >= 2500 && feeds) {
				at(due + 60, "waking target=10 prio=50 by=task")
				at(due + 61, "switch next=10 next_prio=50 next_policy=fifo prev_prio=121 prev_state=sleeping")
				prio = 50
			}
			at(due + 100, "switch next=0 next_prio=121 prev_state=sleeping prev_prio=" prio)
		}
	}'
}

# agrees_with_why THREAD [OPTION]...: on the cycles and the median of run.rtm.
agrees_with_why() {
	exits 0 rtview cycles run.rtm --json "${@:2}"
	json_is '.threads | map([.tid, .cycles, .response.median_ns])' \
		"$(rtview why run.rtm --thread "$1" --json | jq -c '.threads | map([.tid, .cycles, .median_ns])')"
	json_is '.threads[0].response.median_ns' 1e5
}

test_cycles_goes_back_for_a_thread_that_it_stopped_following() {
	chatter_script 1 | mklog run.rtm
	agrees_with_why servo
	chatter_script 0 | mklog run.rtm
	agrees_with_why chatter
	{
		chatter_script 1 | grep -v 'target=10\|switch next=10 ' | sed 's/prev_prio=50/prev_prio=121/'
		echo 3001ms cpu0 rename target=13 comm=renamed
	} | mklog run.rtm
	agrees_with_why renamed --thread renamed
}

test_cycles_tells_of_a_starved_thread_that_it_stopped_following() {
	{
		chatter_script 1 | grep -v 'target=10\|switch next=10 ' | sed 's/prev_prio=50/prev_prio=121/' | awk '$1 + 0 < 2000000'
		loop_script 2400 | awk '$1 ~ /us$/ && $1 + 0 > 2000000' |
			sed '4a 2000005us cpu0 waking target=13 prio=121 by=task'
		printf '%s\n' '2400.5ms cpu0 switch next=13 next_prio=121 prev_prio=121' \
			'2400.6ms cpu0 switch next=0 next_prio=121 prev_prio=121 prev_state=sleeping'
	} | mklog run.rtm
	exits 0 rtview cycles run.rtm
	contains out '^Normal threads are left out, but chatter 13 was once held up for 400 ms'
}

test_cycles_says_that_a_frequent_delay_needs_a_limit() {
	loop_log run.rtm 1000 {1..100}0=work:500
	exits 0 rtview cycles run.rtm
	contains out 'none unusual$' 'It takes 610 us too often for that to be unusual'
	exits 0 rtview cycles run.rtm --deadline 500us --json
	json_is '.threads[0] | [.remarks, (.causes | map([.cycles, .every_ns]))]' '[null, [[100, 1e7]]]'
}
