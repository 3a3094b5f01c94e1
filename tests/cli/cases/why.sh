# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# why and the latencies of stats, on a loop whose every figure is known.

# cycle DUE START END PREV_PRIO PREV_STATE, in milliseconds: the timer fires 0.1 ms late.
cycle() {
	echo "$1.1ms cpu0 tick name=1"
	echo "$1.1ms cpu0 timer function=2 late_ns=0.1ms"
	echo "$1.1ms cpu0 waking target=10 prio=50 by=hardirq"
	echo "$1.1ms cpu0 intrexit name=1"
	echo "$2.3ms cpu0 switch next=10 next_prio=50 next_policy=fifo prev_prio=$4 prev_state=$5"
	echo "$3ms cpu0 switch next=0 next_prio=121 prev_prio=50 prev_state=sleeping"
}

# A hog, with an escape in its name, delays the cycles at 200 and 400 ms.
loop() {
	local due

	{
		echo 0 note label label=1 kind=tick level=6 name=timer
		echo 0 note label label=2 kind=function name=hrtimer_wakeup
		echo 0 note task tid=10 pid=10 comm=victim state=sleeping
		printf '%s\n' '0 note task tid=11 pid=11 comm=h\x1bog state=sleeping'
		echo 0 cpu0 context tid=0
		for ((due = 20; due <= 600; due += 20)); do
			if ((due == 200 || due == 400)); then
				echo "$((due - 1))ms cpu0 switch next=11 next_prio=20 next_policy=fifo prev_prio=121"
				cycle "$due" $((due + 10 + due / 100)) $((due + 11 + due / 100)) 20 sleeping
			else
				cycle "$due" "$due" $((due + 1)) 121 runnable
			fi
		done
		echo 610ms cpu0 waking target=10 prio=50 by=hardirq
		echo 610ms cpu0 sigsend sig=10 target=10
		echo 612ms cpu0 switch next=10 next_prio=50 prev_prio=121
		echo 613ms cpu0 sigrecv sig=10
		echo 614ms cpu0 exit
	} | mklog loop.rtm
}

# gives FILTER VALUE COMMAND [OPTION...]
gives() {
	rtview "${@:3}" --json loop.rtm > answer
	jq -e "($1) == $2" answer > /dev/null || fail "$1 is $(jq -c "$1" answer), not $2"
}

test_why_keeps_the_json_contract() {
	loop
	gives '[.from_ns, .to_ns, .cause, .culprit]' \
		'[4e8, 4.15e8, "preempted", {tid: 11, comm: "h\u001bog"}]' why --thread victim
	gives '.parts | map([.cause, .ns])' \
		'[["preempted", 142e5], ["running", 7e5], ["timer", 1e5]]' why
}

test_why_prints_a_verdict_and_a_sum() {
	loop
	rtview why loop.rtm > said
	contains said '^victim 10 took 15.0 ms at 0.400000 s, usually 1.00 ms: .* behind h\\x1bog 11 \(FIFO 80 > 50\) on CPU 0\.$' \
		'^ +15.000 +1.000  in all$' '^victim 10 +FIFO 50 +30 +20.0 ms'
}

test_why_lists_more_cycles() {
	loop
	gives '.next_worst | map([.from_ns, .unusual])' '[[2e8, true], [2e7, false]]' why --worst 3
	gives '[.threads[0].missed, (.next_worst | length)]' '[2, 1]' why --deadline 1500us
	gives '[.threads[0].missed, .unusual]' '[0, false]' why --deadline 0.02
}

test_why_folds_misses_that_are_alike() {
	loop
	rtview why loop.rtm --deadline 1500us > said
	contains said '^victim 10 took 15.0 ms' \
		'^1 more of its 2 worst misses has the same cause, culprit and code: 13.0 ms at 0.200000 s\. --worst 2 '
	[[ $(grep -c 'in all$' said) == 1 ]] || fail "the second miss has a breakdown too"
	rtview why loop.rtm --deadline 1500us --worst 2 > said
	contains said '^victim 10 took 13.0 ms'
}

# masked_twice FUNCTION: the hog masks the timers of 200 and 400 ms, the second in FUNCTION.
masked_twice() {
	local due function

	{
		echo 0 note label label=1 kind=tick level=6 name=timer
		echo 0 note label label=2 kind=function name=hrtimer_wakeup
		echo 0 note task tid=10 pid=10 comm=victim state=sleeping
		echo 0 note task tid=11 pid=11 comm=hog state=sleeping
		echo 0 cpu0 context tid=0
		for ((due = 20; due <= 600; due += 20)); do
			if ((due != 200 && due != 400)); then
				cycle "$due" "$due" $((due + 1)) 121 runnable
				continue
			fi
			function=card_poll
			((due == 200)) || function=$1
			echo "$((due - 1))ms cpu0 switch next=11 next_prio=121 prev_prio=121"
			cycle $((due + 5)) $((due + 5)) $((due + 6)) 121 sleeping | sed "/ timer /{
				s/0.1ms\$/5.1ms/
				a $((due + 5)).1ms cpu0 call_stack moment=late_timer delay_ns=5.1ms frames=$function+0x1
			}"
		done
	} | mklog loop.rtm
	rtview why loop.rtm --deadline 2ms > said
}

test_why_keeps_apart_misses_in_other_code() {
	masked_twice card_poll
	contains said '^1 more of its 2 worst misses'
	masked_twice card_reset
	contains said '^victim 10 took .* in card_poll' '^victim 10 took .* in card_reset'
}

test_why_takes_an_interval() {
	loop
	gives '[.from_ns, .to_ns, .cause]' '[15e7, 25e7, "preempted"]' \
		why --thread 10 --from 0.15 --to @1000.25
	gives '[.from_ns, .median_ns]' '[2e8, 1e6]' why --from 0.2001 --to 0.21
}

test_why_refuses_what_it_cannot_answer() {
	local status words pattern

	loop
	while IFS='|' read -r status words pattern; do
		# shellcheck disable=SC2086 # several words
		rtview why loop.rtm $words 2> said || echo "status $?" >> said
		contains said "$pattern" "^status $status$"
	done <<- 'END'
		1|--thread nobody|no thread 'nobody'
		1|--span step|no whole span named 'step'
		1|--between 1,2|user events 1,2
		1|--thread victim --from 5|no time of 'victim'
		2|--worst 0|takes 1 to 1000
		2|--deadline soon|such as 250us
		2|--span a --between 1,2|give one
	END
}

test_stats_gives_latencies_and_histograms() {
	loop
	gives '.wakeup_latencies[0] | [.tid, .count, .median_ns, .p99_ns, .max_at_ns]' \
		'[10, 31, 2e5, 142e5, 4001e5]' stats
	gives '.timer_latencies[0] | [.median_ns, .histogram]' \
		'[3e5, [{from_ns: 262144, count: 28}, {from_ns: 8388608, count: 2}]]' stats --histograms
	gives '.signal_deliveries | map([.sig, .max_ns])' '[[10, 3e6]]' stats
	rtview stats --all loop.rtm > said
	contains said '^  wake-up latency: victim 10$' '^  from +131 us +28 #{40}$'
}

test_why_names_the_pool_when_spans_may_be_lost() {
	mklog spans.rtm <<- END
		1ms user10.10 span_begin name=step
		2ms user10.10 span_end
		3ms user10.10 dropped count=4 to_ns=8ms source=process
		9ms user10.10 span_begin name=step
		10ms user10.10 span_end
	END
	rtview why --span step spans.rtm > out
	contains out 'a worse cycle may be missing. RTMON_POOL_SIZE'
}
