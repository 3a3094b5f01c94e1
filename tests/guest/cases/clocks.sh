# SPDX-License-Identifier: MIT
# Times agree with CLOCK_MONOTONIC whatever happens to the clock.

# Their checks fail, so these logs are in a directory of their own.
leave_the_counter() {
	local recorders=()

	mkdir doubted
	start left -o doubted/left.rtm -m task,timer,user 2> left.said
	recorders+=("$recorder")
	start series -o doubted/series.rtm --rotate-time 0.2 --keep 100
	recorders+=("$recorder")
	start programs -o doubted/programs.rtm --source none
	recorders+=("$recorder")
	use_clocksource hpet
	await grep -q 'left the cycle counter for hpet' left.said
	sleep 1
	bracket
	for recorder in "${recorders[@]}"; do
		stop
	done
	use_clocksource tsc
}

in_guest() {
	if is_x86; then
		use_clocksource hpet
		record hpet -- bracket
		use_clocksource tsc
	fi
	record counter -- bracket
	! is_x86 || leave_the_counter
	record slewed -- slew

	# Longer than 2^32 cycles or nanoseconds, let alone a record's 24 bits.
	start silent -m signal,user -p 1
	taskset -c 1 bracket
	taskset -c 0 sleep 4.5
	taskset -c 1 bracket
	stop

	is_x86 || return 0
	start suspended
	# The counter's rate must be known well enough to reach across the suspend.
	sleep 1
	bracket
	suspend_machine
	bracket
	stop
}

# Each user event and kernel event lies between the readings around it, give or
# take the error of a sync record in a slow guest.
agrees_with_the_clock() {
	local start

	start=$(rtview stats --json "$1.rtm" | jq -r .start_monotonic_ns)
	expect "$1" 'map(select(.event == "TSTAMP_USER_COUNTER" or .args.sig == 28))
		| [range(0; length; 3) as $i | .[$i:$i + 3]]
		| map((.[0].args.value - '"$start"') as $before | (.[2].args.value - '"$start"') as $after
		      | [.[1].event, ([$before - .[0].ns, .[1].ns - $after, 100000] | max)])
		| tally(.)' "[[[\"TSTAMP_EV_SIGSEND\", 100000], $2]]"
}

check_the_cycle_counter() {
	agrees_with_the_clock counter 10
}

check_another_clocksource() {
	x86_only "a second clocksource in QEMU"
	agrees_with_the_clock hpet 10
}

check_a_long_silent_cpu() {
	agrees_with_the_clock silent 20
}

check_a_suspend() {
	x86_only "suspend to RAM in QEMU"
	agrees_with_the_clock suspended 20
}

check_a_slewed_clock_is_not_doubted() {
	rtview check --json slewed.rtm | jq -e '.ok and any(.clock.anomalies[]; .cause == "slew")'
}

doubts_of() {
	{ rtview check --json "$1" || true; } | jq -c '[.clock.anomalies[] | select(.doubt)]'
}

check_the_kernel_leaving_the_counter() {
	local end last

	x86_only "a second clocksource in QEMU"
	rtview dump doubted/left.rtm > left.dump 2> left.warned
	contains left.dump "TSTAMP_EV_CLOCKSOURCE .* changed to hpet"
	contains left.warned 'counter that the kernel gave up'
	end=$(rtview dump --json doubted/left.rtm 2> /dev/null | tail -1 | jq .ns)
	doubts_of doubted/left.rtm | jq -e "length == 1 and .[0].cause == \"abandoned\" and .[0].to_ns >= $end"
	last=$(find doubted -name 'series*' | sort | tail -1)
	doubts_of "$last" | jq -e '.[0] | .cause == "abandoned" and .from_ns == 0'

	# Without the module, later events are on CLOCK_MONOTONIC, and beyond doubt.
	end=$(doubts_of doubted/programs.rtm | jq '.[0].to_ns')
	rtview dump --json doubted/programs.rtm 2> /dev/null |
		jq -es "map(select(.event == \"TSTAMP_USER_COUNTER\").ns) | length == 20 and min > $end"
}
