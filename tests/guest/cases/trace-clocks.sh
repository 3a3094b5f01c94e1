# SPDX-License-Identifier: MIT
# trace-cmd's own files, with each kind of clock, and with two instances.

programs=trace-cmd
tracing=/sys/kernel/tracing

# extract NAME CLOCK [INSTANCE_CLOCK]: a sleep of 100 ms.
extract() {
	local buffers=("$tracing") buffer

	[[ ! ${3:-} ]] || { mkdir $tracing/instances/two && buffers+=("$tracing/instances/two"); }
	for buffer in "${buffers[@]}"; do
		echo 0 > "$buffer/tracing_on"
		echo 256 > "$buffer/buffer_size_kb"
		echo "$2" > "$buffer/trace_clock"
		echo sched_{switch,waking} hrtimer_{start,expire_entry} > "$buffer/set_event"
	done
	[[ ! ${3:-} ]] || echo "$3" > $tracing/instances/two/trace_clock
	echo 1 | tee "${buffers[@]/%//tracing_on}" > /dev/null
	sleep 0.1
	# The top buffer starts first and stops last, so it has every event.
	echo 0 | tee "${buffers[-1]}/tracing_on" $tracing/tracing_on > /dev/null
	cat $tracing/trace > "$1.txt"
	trace-cmd extract -t ${3:+-B two} -o "$1.dat"
	echo > $tracing/set_event
	[[ ! -d $tracing/instances/two ]] || rmdir $tracing/instances/two
}

in_guest() {
	! is_x86 || extract cycles x86-tsc
	extract mixed mono counter
	extract shared mono mono
	echo local > $tracing/trace_clock
	echo 4 > $tracing/buffer_size_kb
	echo 1 > $tracing/tracing_on
	record none --source none -- true
}

check_cycles_are_converted_in_a_trace_dat_and_doubted_in_text() {
	[[ -e cycles.dat ]] || skip "the kernel has no clock x86-tsc"
	rtview check cycles.dat 2> said
	contains said 'converted at [0-9.]+ MHz'
	rtview stats --json cycles.dat | jq -e '.threads[] | select(.comm == "sleep") | .blocked_ns / 1e6 | round == 100'
	rtview stats --json cycles.txt | jq -e '.clock.anomalies[0].cause == "ticks"'
}

switches_in() {
	rtview stats --json "$1" 2> "$1.said" | jq .by_event.TSTAMP_EV_SWITCH
}

check_two_instances_have_each_switch_once() {
	[[ "$(switches_in shared.dat)" == "$(grep -c sched_switch shared.txt)" ]] || fail "the counts of switches differ"
	rtview check shared.dat
}

check_an_instance_with_another_clock_is_left_out() {
	[[ "$(switches_in mixed.dat)" == "$(grep -c sched_switch mixed.txt)" ]] || fail "the counts of switches differ"
	contains mixed.dat.said 'two, that is left out'
}
