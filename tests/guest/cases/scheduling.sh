# SPDX-License-Identifier: MIT
# Switches, wake-ups and boosts, counted exactly.

programs=chrt

in_guest() {
	record pingpong -- taskset -c 1 chrt -f 60 pingpong 500
	record packed -z -- taskset -c 1 chrt -f 60 pingpong 500
	record inherit -- inherit
	record idle -t 0.5
}

rounds_are_exact() {
	expect "$1" \
		'phase("rounds") | ev("SWITCH") | having({prev_state: "sleeping"})
		 | [by(fact.parent), by(fact.child)] | map(length)' '[500, 500]' \
		'phase("rounds") | ev("WAKING") | by(fact.parent) | having({target: fact.child})
		 | tally(.args | [.by, .target_cpu])' '[[["task", 1], 500]]' \
		'phase("rounds") | ev("WAKING") | having({target: fact.parent})
		 | tally([.tid, .pid, .comm, .cpu])' '[[[fact.child, fact.child, "pingpong", 1], 500]]'
}

check_every_round_is_there() {
	rounds_are_exact pingpong
}

check_every_round_is_there_compressed() {
	rounds_are_exact packed
	# Against its own events: a stall can give one recording many more than another.
	rtview convert packed.rtm -o - > unpacked
	(($(stat -c %s packed.rtm) < $(stat -c %s unpacked) * 9 / 10))
}

# JSON has the kernel's numbers, in which real-time priority P is 99 - P.
check_a_switch_has_priorities() {
	expect pingpong 'phase("rounds") | ev("SWITCH")
		| having({prev: fact.parent, next: fact.child})
		| distinct(.args | [.prev_prio, .next_prio, .next_policy])' '[[39, 39, "fifo"]]'
}

check_switches_form_a_chain() {
	expect pingpong 'ev("SWITCH") | group_by(.cpu)
		| map(map(.args.next)[:-1] == map(.args.prev)[1:]) | unique' '[true]'
}

check_a_boost_and_its_end() {
	expect inherit 'ev("BOOST") | having({target: fact.holder})
		| map(select(.args.old_prio != .args.new_prio) | .args | [.old_prio, .new_prio, .donor])
		| unique' '[[49, 89, null], [89, 49, fact.waiter]]'
}

check_flushes_are_logged() {
	expect idle 'ev("FLUSH") | distinct([.comm, .args.duration_ns > 0, .args.bytes > 0])' \
		'[["rtmond", true, true]]'
}
