# SPDX-License-Identifier: MIT
# A full ring: what is kept and what K15 counts add up to what was produced.

# rtmond is held back, so the ring must overflow whatever the machine's speed.
flood_unread() {
	kill -STOP "$recorder"
	await grep -q stopped "/proc/$recorder/status"
	taskset -c 1 flood 20000
	kill -CONT "$recorder"
}

in_guest() {
	# Nothing else may make a signal event on the recorded CPU.
	taskset -pc 0 $$
	start at_stop -m signal -p 1 -b 64K
	flood_unread
	stop

	start twice -m signal -p 1 -b 64K
	flood_unread
	await written_more_than 40000 twice.rtm
	taskset -c 1 flood 10
	flood_unread
	stop

	start busy -b 64K
	kill -STOP "$recorder"
	taskset -c 1 pingpong 5000 > /dev/null
	kill -CONT "$recorder"
	await written_more_than 60000 busy.rtm
	taskset -c 1 signals > busy.facts
	stop
}

written_more_than() {
	(($(stat -c %s "$2") > $1))
}

# Each flood ends with one more event: its SIGCHLD.
adds_up_to() {
	expect "$1" '(ev("SIGSEND") | length) + (ev("DROPPED") | map(.args.count) | add)' "$2" \
		'ev("DROPPED") | distinct([.cpu, .args.source, .args.from_ns < .args.to_ns])' \
		'[[1, "cpu", true]]' \
		'ev("SIGSEND") as $kept | [ev("DROPPED")[].args as $span
		 | $kept[] | select(.ns > $span.from_ns and .ns < $span.to_ns)] | length' 0
}

check_a_loss_at_the_stop() {
	adds_up_to at_stop 20001
	rtview stats --json at_stop.rtm | jq -e '.dropped + .by_event.TSTAMP_EV_SIGSEND == 20001'
}

check_losses_in_the_middle() {
	adds_up_to twice 40013
	expect twice 'ev("DROPPED") | length > 1' true
}

check_tasks_are_right_after_a_loss() {
	expect busy 'ev("DROPPED") | length > 0' true \
		'ev("SIGRECV") | having({sig: 10}) | distinct([.tid, .comm])' '[[fact.main, "signals"]]'
}
