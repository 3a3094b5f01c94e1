# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq programs; checks.sh's variables
# Programs in a chroot, under a seccomp filter, or out of descriptors.

confinements=(jail deny-socket no-descriptors)

# expect_named NAME REGEX: as unrecorded, on the terminal and in the log.
expect_named() {
	contains "$1.txt" "user events of pid [0-9]+ \(steps[a-z-]*\) are missing: $2" 'not recorded'
	if grep 'none dropped' "$1.txt"; then false; fi
	rtview stats "$1.rtm" > "$1.stats"
	contains "$1.stats" "^missing .*are missing: $2"
	equal "$(rtview stats --json "$1.rtm" | jq .uncounted_losses)" 1
}

# Waits for the step "pause" in a program, or in its child, and sets $program.
launch_any() {
	"$@" > /dev/null &
	parent=$!
	await pgrep -r T '^steps' > paused
	program=$(< paused)
}

finish_any() {
	kill -CONT "$program"
	wait "$parent"
}

test_a_short_program_that_confines_itself_is_recorded() {
	local how

	start a
	freeze a
	for how in "${confinements[@]}" deny-memfd kill-on-socket kill-on-open; do
		steps "$how" log=10
		steps "$how" race=10
	done
	steps-static close-all jail kill-on-socket log=10
	stop a
	expect_counts a 310 0
	expect_sound a
	shown a .
	equal "$(grep -c 'user event 1 .* <log_' a.dump)" 310
	contains a.txt 'none dropped'
}

test_a_program_that_confined_itself_is_found_later() {
	local how

	for how in "${confinements[@]}" kill-on-open; do
		launch steps "$how" log=1 pause log=10
		start "$how"
		finish
		stop "$how"
		expect_counts "$how" 10 0
	done
}

test_a_recorder_that_starts_before_the_first_call_gets_it() {
	launch steps kill-on-socket pause log=10
	start a
	finish
	stop a
	expect_counts a 10 0
}

test_a_short_program_that_starts_in_a_chroot_is_recorded() {
	cp "$build/tests/user/steps-static" .
	start a
	freeze a
	chroot . /steps-static log=10
	unshare --pid --fork chroot . /steps-static log=10
	steps in-child jail log=10
	stop a
	expect_counts a 30 0
	record b chroot . /steps-static log=10
	expect_counts b 10 0
}

test_a_program_that_cannot_connect_is_found_with_all_its_events() {
	local how

	cp "$build/tests/user/steps-static" .
	start a
	for how in 'steps deny-socket exec steps' 'steps in-child deny-socket' \
		'steps in-child no-descriptors' 'prlimit --nofile=4 steps-static' \
		'unshare --net chroot . /steps-static'; do
		freeze a
		# shellcheck disable=SC2086 # words
		launch_any $how log=10 pause log=5
		kill -CONT "${recorder[a]}"
		await is_mapped_by "${recorder[a]}"
		finish_any
	done
	stop a
	expect_counts a 75 0
	shown a .
	equal "$(grep -c 'user event 1 .* <log_' a.dump)" 75
	contains a.txt 'none dropped'
}

is_mapped_by() {
	grep -q " $(awk '/rtmon-pool/ { print $5; exit }' "/proc/$program/maps") " "/proc/$1/maps"
}

test_a_program_that_is_found_stops_logging_with_the_recording() {
	start a
	launch steps deny-socket exec steps log=1 pause
	stop a
	expect_counts a 1 0
	if is_logging; then false; fi
}

test_a_program_that_ends_before_it_is_found_is_named() {
	start a
	freeze a
	steps deny-socket exec steps log=10
	stop a
	expect_named a 'it could not connect to rtmond \(Operation not permitted\), and it ended'
}

test_a_program_with_no_pool_is_named_whichever_starts_first() {
	record a prlimit --nofile=3 steps-static log=10
	expect_named a 'it could not make.*Too many open files'
	record c steps deny-mmap log=10
	expect_named c 'it could not make.*Cannot allocate memory'
	launch steps deny-memfd exec steps log=1 short-threads=3 pause
	start b
	stop b
	expect_named b 'it could not make.*Operation not permitted'
	finish
	equal "$(wc -l < /proc/sysvipc/shm)" 1
}

test_a_program_that_can_reach_nothing_is_named_at_the_stop() {
	cp "$build/tests/user/steps-static" .
	start a
	launch unshare --ipc chroot . /steps-static log=1 pause
	launch unshare --ipc chroot . /steps-static pause
	stop a
	expect_named a 'it could not reach rtmond'
}

test_confined_programs_are_recorded_with_no_privilege() {
	as_plain_user
	cp "$build/tests/user/steps-static" .
	"${through[@]}" rtmond --source none -o a.rtm -- bash -ec '
		unshare --map-root-user chroot . /steps-static log=10
		steps deny-socket exec steps log=100 pause & cut_off=$!
		until grep -q "^State:.T" /proc/$cut_off/status; do sleep 0.01; done
		pool=$(stat -Lc %i "$(find /proc/$cut_off/fd -lname "/memfd:rtmon*")")
		until grep -q " $pool " /proc/$PPID/maps; do sleep 0.01; done
		kill -CONT $cut_off'
	expect_counts a 110 0
}

test_a_program_that_only_root_may_look_into_is_named_to_others() {
	as_plain_user
	"${through[@]}" bash -ec '
		steps hide log=1 pause & older=$!
		until grep -q "^State:.T" /proc/$older/status; do sleep 0.01; done
		rtmond --source none -o a.rtm -- steps hide log=10 2> a.txt'
	expect_counts a 10 0
	expect_named a 'only root may look into it'
}

test_a_time_namespace_does_not_shift_the_events_of_a_chroot() {
	cp "$build/tests/user/steps-static" .
	start a
	launch_any unshare --time --fork --monotonic 5000 chroot . /steps-static clock pause
	stop a
	finish_any
	expect_clock a 5000e9
}

test_a_snapshot_names_a_program_that_is_not_recorded() {
	start a --ring 1M --before 1ms
	prlimit --nofile=3 steps-static log=1
	steps sleep=500 trigger
	stop a
	rtview stats a-0001.rtm > a.stats
	contains a.stats '^missing .*steps-static'
}

test_a_killed_recorder_leaves_no_mailbox() {
	start a
	equal "$(wc -l < /proc/sysvipc/shm)" 2
	kill -KILL "${recorder[a]}"
	wait "${recorder[a]}" || true
	equal "$(wc -l < /proc/sysvipc/shm)" 1
}

test_an_exit_makes_no_system_call_and_still_names_late_code() {
	cp "$build/tests/user/plugin.so" .
	start a
	freeze a
	late-plugin ./plugin.so
	steps-static log=1 only-exit trigger
	stop a
	shown a '<plugin_work\+0x'
}

# traced PROGRAM STEPS: numbers its system calls from $since on.  SELF is PROGRAM again.
traced() {
	# shellcheck disable=SC2086 # steps
	strace -f -o strace "$1" ${2/SELF/$1} > /dev/null
	sed -nE "/${since:-execve}/,\$s/^[0-9]+ +([a-z0-9_]+)\(.*/\1/p" strace |
		sed -E 's/^(newfstatat|fstat|statx)$/stat/; /^clock_gettime$/d' |
		awk '{ print $0, ++count[$0] }' | sort
}

# calls_of STEPS: the kinds that a program makes more of than it does with the stubs.
calls_of() {
	traced steps-static-stubs "$1" > stubs
	traced steps-static "$1" | comm -13 stubs - | cut -d' ' -f1 | sort -u
}

# listed WHEN: the calls in the manual's row that begins so.
listed() {
	sed -n '/^## System calls/,/^## [^S]/p' "$top/doc/reference/user-events.md" | grep -E "^\| ($1)" |
		cut -d'|' -f3 | grep -oE '`[a-z0-9_]+`' | tr -d '`' | sort -u
}

test_the_manual_lists_the_system_calls_and_recording_adds_none() {
	local how number=0

	export RTMON_POOL_SIZE=128K
	for how in '' 'mlockall=3 every-call trigger short-threads=2 fork=1' \
		'deny-socket exec SELF log=1' 'deny-memfd exec SELF log=1' \
		'close-all log=1' 'in-child jail log=1'; do
		((++number))
		calls_of "$how" > "idle-$number.calls"
		start "$number"
		calls_of "$how" > "recorded-$number.calls"
		stop "$number"
		equal "$(comm -13 "idle-$number.calls" "recorded-$number.calls")" ''
	done
	diff <(listed 'The library loads') idle-1.calls
	diff <(listed '[A-Z]') <(sort -u ./*.calls)
}

test_a_first_call_under_a_filter_makes_only_the_listed_few() {
	since=PR_SET_SECCOMP calls_of 'deny-memfd log=1' > calls
	equal "$(comm -13 <(listed "A (process|thread)'s first call \\|") calls)" ''
	contains calls mremap
}
