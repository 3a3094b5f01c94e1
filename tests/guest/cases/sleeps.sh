# SPDX-License-Identifier: MIT
# A switch says that a task sleeps, and a wait says in which call, only if it is so.

in_guest() {
	record sleeps -m task,user -- sleeps
}

check_a_sleep_ends_only_by_a_wake_up() {
	expect sleeps 'phase("signalled") | map(.args | if .prev == fact.main then .prev_state
			elif .target == fact.main and .target_cpu then "woken"
			elif .next == fact.main then "runs" else empty end)
		| [range(1; length) as $i | select(.[$i - 1] == "sleeping") | .[$i]] | unique' '["woken"]'
}

check_a_kernel_worker_is_in_no_call() {
	expect sleeps 'phase("worker") | map(select(.comm | test("^iou-sqp")))
		| [(ev("SWITCH") | having({prev_state: "sleeping"}) | length > 0), ev("WAIT")]' '[true, []]' \
		'phase("worker") | ev("WAIT") | by(fact.main) | map(.args.name)' '["clock_nanosleep"]'
}

check_a_32_bit_read_is_a_read() {
	x86_only "int 0x80"
	expect sleeps 'phase("i386") | by(fact.main)
		| [(ev("SWITCH") | having({prev_state: "sleeping"}) | length), ev("WAIT")]' '[1, []]'
}
