# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq programs; checks.sh's variables
# Threads, processes and namespaces.

test_thousands_of_short_threads_while_rtmond_sleeps() {
	start a
	freeze a
	steps short-threads=5000
	stop a
	expect_counts a 10000 0
	expect_sound a
	expect a 'ev("USER_EVENT") | [distinct(.comm), (distinct(.tid) | length)]' '[["worker"], 5000]'
}

test_short_threads_reuse_the_lanes_of_a_small_pool() {
	RTMON_POOL_SIZE=128K record a steps short-threads=500
	expect_counts a 1000 0
}

test_a_thousand_threads_at_once() {
	record a steps log=1 crowd=1000
	expect_counts a 2001 0
	expect_sound a
}

test_threads_beyond_the_pools_lanes_are_counted() {
	RTMON_POOL_SIZE=128K record a steps log=1 crowd=100 short-threads=1
	# The pool has 24 lanes.
	expect_counts a $((1 + 23 * 2 + 2)) $((77 * 2))
}

test_threads_race_for_the_first_call() {
	record a sh -c 'for i in $(seq 20); do steps race=50; done'
	expect_counts a 4000 0
	expect_sound a
}

test_a_call_is_no_cancellation_point() {
	record a steps cancelled-thread=3
	expect_counts a 3 0
}

test_fork_without_exec() {
	record a steps log=10 fork=1000 clone=1000 fork-then-thread=1000
	expect_counts a 6012 0
	expect_sound a
	expect a 'ev("USER_EVENT") | tally(.pid) | map(.[1]) | sort' '[1000, 1000, 1002, 3010]'
}

test_exec_gives_a_pid_new_code() {
	record a steps log=1 exec cxx
	expect a 'ev("USER_EVENT") | map([.pid, .args.id])' '[[fact.pid, 1], [fact.pid, 7]]'
	shown a 'steps: user event 1 .* <log_' 'cxx: user event 7 .* <main\+'
}

test_events_before_an_exec_keep_their_name_when_read_late() {
	start a
	launch steps log=1 pause log=1 exec cxx
	await grep -q steps a.rtm
	freeze a
	finish
	stop a
	expect a 'ev("USER_EVENT") | map(.comm)' '["steps", "steps", "cxx"]'
}

test_a_daemon_that_closes_every_descriptor() {
	record a steps log=5 close-all reopen=8 log=5 fork-with-descriptors=8
	expect_counts a 11 0
	record b steps close-all log=5 reopen=3 log=5
	expect_counts b 10 0
}

test_the_events_before_a_crash_are_kept() {
	ulimit -c 0
	start a
	freeze a
	if steps log=7 die=9; then false; fi
	if steps log=100 fault-inside; then false; fi
	stop a
	expect_counts a 107 0
	shown a 'user event 1 .* <log_'
}

holds_no_pool() {
	! grep -q rtmon-pool "/proc/$1/maps" <(readlink /proc/"$1"/fd/*)
}

test_short_programs_leave_nothing_behind() {
	start a
	steps short-programs=500 exec steps-static log=2
	await grep -q steps-static a.rtm
	await holds_no_pool "${recorder[a]}"
	(($(echo /proc/"${recorder[a]}"/fd/* | wc -w) < 16))
	stop a
	expect_counts a 1002 0
}

test_a_pid_namespace_lands_on_our_ids() {
	local inner

	start a
	unshare --pid --fork --mount-proc sh -c 'steps log=2 lasting-thread=3 pause; true' &
	await pgrep -x -r T steps > inner
	inner=$(< inner)
	stop a
	expect a 'ev("USER_EVENT") | tally([.pid, .tid, .comm])' \
		"[[[$inner, $inner, \"steps\"], 2],
		  [[$inner, $(ps -Lo tid= -p "$inner" | tail -1), \"worker\"], 3]]" \
		'ev("USER_EVENT")[0].args.qual[1]' '"0x2"'
}

# expect_clock NAME OFFSET: event 2 lies between the program's two readings.
expect_clock() {
	local start

	start=$(rtview stats --json "$1.rtm" | jq -r .start_monotonic_ns)
	expect "$1" "ev(\"USER_EVENT\") | (.[0].ns + $start + $2) as \$ns
		| map(.args.qual[0] | number) | [.[0] - 20000 < \$ns, \$ns < .[1] + 20000]" \
		'[true, true]'
}

# Without sysfs, a program cannot know that the counter will do.
without_sysfs() {
	echo 'mount -t tmpfs none /sys && exec steps clock'
}

test_times_are_clock_monotonic() {
	record a steps clock
	expect_clock a 0
	record b unshare --mount sh -c "$(without_sysfs)"
	expect_clock b 0
}

test_a_time_namespace_does_not_shift_events() {
	record a unshare --time --fork --monotonic 5000 steps clock
	expect_clock a 5000e9
	record b unshare --time --fork --monotonic 5000 --mount sh -c "$(without_sysfs)"
	expect_clock b 5000e9
}

test_a_recorder_without_the_counter_moves_programs_to_its_clock() {
	launch steps log=1 pause clock
	through=(unshare --mount sh -c 'mount -t tmpfs none /sys/devices/system/clocksource &&
		exec "$@"' -)
	start a
	finish
	stop a
	expect_counts a 2 0
	expect_clock a 0
}
