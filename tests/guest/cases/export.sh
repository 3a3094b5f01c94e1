# SPDX-License-Identifier: MIT
# shellcheck disable=SC2154 # run sets top
# Real recordings, exported, and read back by babeltrace2, protoc, jq and SQLite.

in_guest() {
	record all -m all -b 16M -- bash -c 'pingpong 100; signals; i386-calls; threads'

	start lossy -b 64K
	kill -STOP "$recorder"
	await grep -q stopped "/proc/$recorder/status"
	taskset -c 1 pingpong 3000 > /dev/null
	kill -CONT "$recorder"
	signals > /dev/null
	stop
}

agree() {
	# shellcheck source=tests/cli/export/readers.sh
	. "$top/tests/cli/export/readers.sh"
	all_agree "$@"
}

check_all_classes() {
	agree all.rtm
	contains ctf.txt ' sched_switch: .*next_comm = "pingpong"' ' TSTAMP_EV_FAULT: ' ' TSTAMP_USER_EVENT: '
	! is_x86 || contains ctf.txt ' compat_syscall_entry_getppid: ' ' x86_irq_vectors_local_timer_exit: '
	# One from a task that has been reaped has no ids, and is an instant.
	same "any samples" "$(in_perfetto 'kind("sample") | length > 0')" true
	same samples "$(in_perfetto 'kind("sample") + map(select(.category == "profile")) | length')" \
		"$(stated '.by_event | .TSTAMP_EV_PROF_KERNEL + .TSTAMP_EV_PROF_USER + 0')"
}

# From inside one call to inside a later one.
check_an_interval() {
	local from to

	read -r from to < <(query all 'ev("SYSCALL_END") | map(select(.comm == "pingpong" and .args.duration_ns > 1))
		| "\(.[50].ns - 1) \(.[-50].ns - 1)"' -r)
	agree all.rtm --from "$(as_seconds "$from")" --to "$(as_seconds "$to")"
	contains ctf.txt ' sched_switch: .*"added".*next_comm = "pingpong"' ' syscall_entry_.*"pingpong".*"added"'
}

as_seconds() {
	printf '%d.%09d' $(($1 / 1000000000)) $(($1 % 1000000000))
}

check_losses() {
	agree lossy.rtm
	contains ctf.said 'discarded [0-9]+ events'
}
