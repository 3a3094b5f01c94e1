# SPDX-License-Identifier: MIT
# User events land on the thread that made them.

in_guest() {
	record plain -- threads
	record contained -- unshare --pid --fork threads
}

# Each was made by the task that the kernel's events put on that CPU.
on_the_right_threads() {
	expect "$1" 'ev("USER_EVENT") | tally([.args.id, .comm, .cpu])' \
		'[range(4) | [[., "logger-\(.)", . % 2], 100]]' \
		'ev("USER_EVENT") | group_by(.tid) | distinct(map(.args.qual[1] | number))' \
		'[[range(100)]]' \
		'[foreach .[] as $e ([]; if $e.event == "TSTAMP_EV_SWITCH" then .[$e.cpu] = $e.args.next
		  else . end; select($e.event == "TSTAMP_USER_EVENT") | .[$e.cpu] == $e.tid)] | unique' \
		'[true]'
}

check_threads() {
	on_the_right_threads plain
	expect plain 'ev("USER_EVENT") | distinct(.tid == (.args.qual[0] | number))' '[true]'
}

check_threads_in_a_pid_namespace() {
	on_the_right_threads contained
	expect contained 'ev("USER_EVENT") | distinct([.tid, (.args.qual[0] | number)])' \
		'ev("FORK") | having({thread: true, comm: "threads"}) | distinct(.args | [.child, .ns_tid])' \
		'ev("USER_EVENT") | distinct(.args.qual[0] | number)' '[2, 3, 4, 5]'
}

check_a_number_too_large_is_K1() {
	expect plain 'ev("UNDEFINED_DAEMON") | map(.args.id)' '[20000]'
}
