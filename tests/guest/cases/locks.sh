# SPDX-License-Identifier: MIT
# Kernel lock contention: a terminal's second reader waits for the first's mutex.

read_terminal() {
	cat /dev/tty9 &
	await grep -q "^0 0x3 \|^40 0x1 0x3" "/proc/$!/syscall"
}

in_guest() {
	local plain first

	start plain
	plain=$recorder
	start locks --locks
	read_terminal
	first=$!
	read_terminal
	fact locks second $!
	kill $! "$first"
	wait $! "$first" || true
	stop
	stop "$plain"
}

check_a_wait_and_its_end() {
	expect locks 'by(fact.second) | (ev("LOCK_WAIT") | map(select(.args.kind | test("^(rt_)?mutex$")))[-1]) as $wait
		| ev("LOCK_DONE") | having({lock: $wait.args.lock})
		| map([.seq > $wait.seq, .args.duration_ns > 0])' '[[true, true]]'
}

check_locks_are_off_by_default() {
	expect plain 'ev("LOCK_WAIT") | length' 0
}
