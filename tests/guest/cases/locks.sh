# SPDX-License-Identifier: MIT
# Kernel lock contention: a terminal's second reader waits for the first's mutex.

read_terminal() {
	cat /dev/tty9 &
	await grep -q -E "^(0|63) 0x3 |^(40|71) 0x1 0x3" "/proc/$!/syscall"
}

in_guest() {
	local plain first

	start plain
	plain=$recorder
	start locks --locks 2> locks.said
	ls /sys/kernel/tracing/events/lock > tracepoints 2>&1 || true
	read_terminal
	first=$!
	read_terminal
	fact locks second $!
	kill $! "$first"
	wait $! "$first" || true
	stop
	stop "$plain"
}

check_rtmond_says_so_if_the_kernel_lacks_them() {
	if grep -q contention_begin tracepoints; then
		! grep lacks locks.said
	else
		contains locks.said 'this kernel lacks contention_begin contention_end'
	fi
}

check_a_wait_and_its_end() {
	grep -q contention_begin tracepoints || skip "this kernel has no tracepoint for contention"
	expect locks 'by(fact.second) | (ev("LOCK_WAIT") | map(select(.args.kind | test("^(rt_)?mutex$")))[-1]) as $wait
		| ev("LOCK_DONE") | having({lock: $wait.args.lock})
		| map([.seq > $wait.seq, .args.duration_ns > 0])' '[[true, true]]'
}

check_locks_are_off_by_default() {
	expect plain 'ev("LOCK_WAIT") | length' 0
}
