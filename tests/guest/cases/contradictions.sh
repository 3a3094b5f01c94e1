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
	local raced

	is_consistent crowd
	raced=$(query crowd 'ev("WOKEN") | length > 0')
	$raced || skip "no wake-up found its task on a CPU"
}

# The thread and the leader exchange their tids, while the leader may still run.
# Only a few execs in a hundred find it so, and a run may have none.
check_a_thread_that_execs() {
	local old_tids='ev("EXEC") | map(select(.args.old_tid != .tid).args.old_tid)' raced

	expect execs "$old_tids | length" 60
	is_consistent execs
	raced=$(query execs "($old_tids)"' as $tids
		| any(ev("SWITCH")[]; .args.prev_state == "dead" and (.tid | IN($tids[])))')
	$raced || skip "no exec found its leader still running"
}
