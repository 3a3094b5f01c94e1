# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# rtview gate passes only what the logs show to be within the limits.

# shellcheck source=tests/cli/loops.sh
. "$top/tests/cli/loops.sh"

# fails REGEX ARGUMENT...: with that reason, as text and as JSON.
fails() {
	exits 1 rtview gate --thread servo "${@:2}" --json
	json_is .pass false
	jq -r '.reasons[]' out > reasons
	contains reasons "$1"
	exits 1 rtview gate --thread servo "${@:2}"
	contains out "^FAIL: .*$1"
}

test_gate_passes_up_to_its_limits() {
	loop_log run.rtm 1000
	exits 0 rtview gate run.rtm --thread servo --deadline 110009ns --max-latency 10us
	contains out '^PASS: servo 10 kept the deadline of 110 us and the latency limit of 10.0 us in all of 1,000 cycles.$'
	exits 0 rtview gate run.rtm --thread 10 --max-latency 10us --json
	json_is '[.pass, .reasons, .explanations, .threads[0].missed]' '[true, [], [], 0]'
	fails 'missed the deadline of 110 us in 100 of 1,000 cycles' run.rtm --deadline 110008ns
	fails 'missed the latency limit of 10.0 us in 1,000 of 1,000' run.rtm --max-latency 9999ns
}

test_gate_explains_a_failure() {
	loop_log run.rtm 1000 300=hog:300 600=work:700
	fails 'missed the latency limit of 200 us in 1 of' run.rtm --max-latency 200us
	contains out '^servo 10 had a latency of 310 us at 0.300000 s.* behind hog 11' '^What to change'
	exits 1 rtview gate run.rtm --thread servo --max-latency 200us --deadline 500us --json
	json_is '.explanations | map([.from_ns, .cause])' '[[6e8, "running"], [3e8, "preempted"]]'
}

test_gate_lets_a_percentile_off_exactly() {
	loop_log run.rtm 1000 300=hog:600 600=hog:600
	exits 0 rtview gate run.rtm --thread servo --deadline 500us --percentile 99.8
	contains out '^PASS: .* in at least 99.8% of 1,000 cycles' ' 2 over 500 us$'
	fails 'in 2 of 1,000 cycles, where the percentile allows 1' run.rtm --deadline 500us --percentile 99.81
	fails 'where the percentile allows 0' run.rtm --deadline 500us --percentile 100%
}

test_gate_fails_for_a_loss_whatever_the_percentile() {
	extra=$'100.5ms cpu0 dropped count=49 to_ns=150ms\n151ms end' loop_log lossy.rtm 100
	fails 'lossy.rtm lost 49 events' lossy.rtm --deadline 500us --percentile 50
	extra=$'100.5ms user7.7 dropped count=3 source=process to_ns=100.6ms\n101ms end' loop_log other.rtm 100
	fails 'other.rtm lost 3 events' other.rtm --deadline 500us
}

test_gate_fails_a_log_that_is_cut_or_damaged() {
	extra='100.9ms cut' loop_log cut.rtm 100
	fails 'cut.rtm is cut short' cut.rtm --deadline 500us
	loop_log damaged.rtm 20000
	printf 'garbage!' | dd of=damaged.rtm bs=1 seek=$(($(wc -c < damaged.rtm) / 2)) conv=notrunc status=none
	fails 'damaged.rtm is damaged' damaged.rtm --deadline 500us
}

test_gate_fails_a_trace_that_would_hide_a_loss() {
	{
		echo fact losses_unknown yes
		loop_script 100
	} | mklog perf.rtm
	fails 'would not show a loss' perf.rtm --deadline 500us
}

test_gate_fails_without_the_thread_or_its_cycles() {
	name=other loop_log other.rtm 100
	fails "other.rtm has no thread 'servo'" other.rtm --deadline 500us
	loop_log idle.rtm 0
	fails "has a thread 'servo', but it has no cycles" idle.rtm --deadline 500us
	loop_log run.rtm 100
	fails 'it has no cycles there' run.rtm --deadline 500us --from 5
	boot=two name=other loop_log other.rtm 100
	fails 'other.rtm has no cycle of that thread' run.rtm other.rtm --deadline 500us
}

# stuck_until MICROSECONDS: the log ends so long after a release that never gets the CPU.
stuck_until() {
	extra=$(printf '%s\n' '100.9ms cpu0 switch next=11 next_prio=20 next_policy=fifo prev_prio=121' \
		'101.001ms cpu0 tick name=1' '101.002ms cpu0 timer function=2 late_ns=2us' \
		'101.003ms cpu0 waking target=10 prio=50 by=hardirq' '101.004ms cpu0 intrexit name=1' \
		"$((101000 + $1))us end") loop_log run.rtm 100
}

test_gate_judges_a_cycle_that_the_log_ends_in() {
	stuck_until 8
	exits 0 rtview gate run.rtm --thread servo --deadline 500us
	contains out "The length of 1 cycle at a log's edge"
	stuck_until 400
	fails 'the log cuts a cycle that was unusually long' run.rtm --deadline 500us
	stuck_until 600
	fails 'missed the deadline of 500 us in 1 of 101' run.rtm --deadline 500us
}

test_gate_needs_a_thread_and_a_limit() {
	refuses 2 'gate needs --thread' rtview gate run.rtm --deadline 1ms
	refuses 2 'gate needs a limit' rtview gate run.rtm --thread servo
	for percentile in 0 100.1 -1 1e2 99%9 half; do
		refuses 2 '--percentile takes a number' rtview gate run.rtm --thread servo --deadline 1ms --percentile $percentile
	done
	refuses 1 'cannot open run.rtm' rtview gate run.rtm --thread servo --deadline 1ms
}

test_gate_counts_the_releases_of_a_stall_against_a_percentile() {
	loop_script 1500 500=hog:99500 | awk '$1 !~ /us$/ || $1 + 0 >= 600000 || $1 + 0 < 500900 || (/ switch / && $1 + 0 > 599500)' |
		mklog stall.rtm
	fails 'in 1 of 1,401 cycles and in 99 releases that it skipped, where the percentile allows 15' \
		stall.rtm --deadline 500us --percentile 99
	exits 0 rtview gate stall.rtm --thread servo --deadline 90ms --percentile 99
}

test_gate_fails_a_loop_whose_timer_stops() {
	extra='2000ms end' loop_log run.rtm 100
	fails 'its timer stopped while it lived on' run.rtm --deadline 500us
	exits 0 rtview gate run.rtm --thread servo --deadline 500us --to 0.1005
}

test_gate_needs_no_end_of_a_cycle_for_its_latency() {
	{
		loop_script 101 | head -n -2
		echo 101.9ms end
	} | mklog run.rtm
	exits 0 rtview gate run.rtm --thread servo --max-latency 50us
	fails 'the log cuts a cycle that was unusually long' run.rtm --deadline 1ms
}

test_gate_fails_a_span_that_never_ends() {
	printf '%s\n' '1ms user7.7 span_begin name=step' '1.1ms user7.7 span_end' \
		'2ms user7.8 span_begin name=step' '900ms end' | mklog run.rtm
	exits 1 rtview gate run.rtm --span step --deadline 300us
	contains out '^FAIL: .* 8 missed the deadline of 300 us in 1 of 1 cycle. The worst took 898 ms'
}
