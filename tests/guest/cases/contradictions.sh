# SPDX-License-Identifier: MIT
# On a busy machine, no event of the module's contradicts an earlier one.

programs='hackbench cyclictest'

# QEMU turns to another CPU when a timer expires, so these timers make the races.
in_guest() {
	local timers load

	cyclictest -q -a 2 -p 1 -i 100 > /dev/null &
	timers=$!
	record execs -m task -- thread-execs 60
	record lives -m task -- sh -c 'lifecycle; signals; inherit'
	hackbench -T -g 1 -f 4 -l 1000000 > /dev/null &
	load=$!
	record crowd -m task -t 0.3
	kill "$timers" "$load"
	wait
}

is_consistent() {
	rtview check --json "$1.rtm" | jq -e '.contradictions == 0'
}

check_forks_signals_and_locks() {
	is_consistent lives
}

check_a_recording_that_starts_in_a_crowd() {
	expect crowd 'ev("WOKEN") | length > 0' true
	is_consistent crowd
}

# The thread and the leader exchange their tids, while the leader may still run.
check_a_thread_that_execs() {
	expect execs '(ev("EXEC") | map(select(.args.old_tid != .tid).args.old_tid)) as $tids
		| [($tids | length), any(ev("SWITCH")[]; .args.prev_state == "dead" and (.tid | IN($tids[])))]' \
		'[60, true]'
	is_consistent execs
}
