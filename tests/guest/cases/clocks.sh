# SPDX-License-Identifier: MIT
# Times agree with CLOCK_MONOTONIC whatever happens to the clock.

clocksource=/sys/devices/system/clocksource/clocksource0/current_clocksource

use_clocksource() {
	echo "$1" > $clocksource
	await grep -qx "$1" $clocksource
}

in_guest() {
	use_clocksource hpet
	record hpet -- bracket
	use_clocksource tsc
	record tsc -- bracket

	# Longer than 2^32 cycles or nanoseconds, let alone a record's 24 bits.
	start silent -m signal,user -p 1
	taskset -c 1 bracket
	taskset -c 0 sleep 4.5
	taskset -c 1 bracket
	stop

	start suspended
	bracket
	echo +2 > /sys/class/rtc/rtc0/wakealarm
	echo mem > /sys/power/state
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
	agrees_with_the_clock tsc 10
}

check_another_clocksource() {
	agrees_with_the_clock hpet 10
}

check_a_long_silent_cpu() {
	agrees_with_the_clock silent 20
}

check_a_suspend() {
	agrees_with_the_clock suspended 20
}
