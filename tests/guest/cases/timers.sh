# SPDX-License-Identifier: MIT
# A periodic thread's timers, and how late they fire.

in_guest() {
	record periodic -- periodic
}

# A guest that stalls for a whole period does not sleep in it.
sleeps() {
	query periodic 'phase("cycles") | ev("SWITCH") | by(fact.main)
		| having({prev_state: "sleeping"}) | length'
}

check_each_sleep_ends_in_an_interrupt() {
	expect periodic "$(sleeps) > 25" true \
		'phase("cycles") | ev("WAKING") | having({target: fact.main, by: "hardirq"}) | length
		 | . >= '"$(sleeps)"' and . <= 50' true
}

# An event's time less its lateness is the time that the thread asked for.
# Others sleep on that CPU too: its timer is the one before its wake-up.
check_lateness_leads_back_to_the_programmed_time() {
	local start

	start=$(rtview stats --json periodic.rtm | jq -r .start_monotonic_ns)
	expect periodic 'phase("cycles") | [foreach .[] as $e ({};
			if $e.args.name == "due" then {due: $e.args.value}
			elif $e.cpu == 1 and $e.args.function == "hrtimer_wakeup"
			then {due, asked: ($e.ns + '"$start"' - $e.args.late_ns)}
			elif $e.args.target == fact.main and .due and .asked
			then {error: (.asked - .due)}
			else {due, asked} end; .error // empty)]
		| [length >= '"$(sleeps)"', (median | fabs < 200000)]' '[true, true]'
}

check_the_cpu_idles_between() {
	expect periodic 'on(1) | [ev("IDLE_ENTER"), ev("IDLE_EXIT")] | map([length > 25, distinct(.tid)])' \
		'[[true, [0]], [true, [0]]]'
}
