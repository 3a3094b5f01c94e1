# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq programs; checks.sh's variables
# How programs and recorders meet and part, and what is lost.

# Has the recorder run as a user with no privilege, and sets $home.
as_plain_user() {
	local uid=$((2000000000 + SRANDOM % 100000000))

	mount -o remount,ro /run
	through=(unshare --map-user="$uid" --map-group="$uid")
	home=/tmp/rtmon-$uid
	trap 'rm -rf "$home"' EXIT
}

# Whether $program has been told to log: its pool's word of readers for the class.
is_logging() {
	local pool

	pool=$(find "/proc/$program/fd" -lname '/memfd:rtmon-pool*')
	(($(od -An -td8 -j$((128 + 4 * 8)) -N8 "$pool") != 0))
}

test_rtmond_first() {
	start a
	steps log=1000
	stop a
	expect_counts a 1000 0
	expect_sound a
	[[ ! $(ls -A /run/rtmon) ]]
}

test_a_hang_up_that_overtakes_its_greeting() {
	strace -o calls -e trace=recvmsg -e inject=recvmsg:retval=0:when=1 \
		rtmond --source none -o a.rtm -- steps log=100
	grep -q INJECTED calls
	expect_counts a 100 0
}

test_the_program_first() {
	launch steps log=10 pause log=100 pause log=1000
	start a
	resume
	stop a
	if is_logging; then false; fi
	finish
	expect_counts a 100 0
	expect a 'ev("USER_EVENT") | [.[0].args.qual[0], .[0].comm]' '["0xa", "steps"]'
	shown a 'user event 1 .* <log_'
}

test_either_first_with_no_privilege() {
	as_plain_user
	# One user namespace, so that the two may see each other in /proc.
	"${through[@]}" bash -ec '
		steps log=1 pause log=10 & older=$!
		until grep -q "^State:.T" /proc/$older/status; do sleep 0.01; done
		rtmond --source none -o a.rtm -- sh -c "
			env -u RTMON_SOCKET steps log=100
			kill -CONT $older
			while test -e /proc/$older/cwd; do sleep 0.01; done"'
	expect_counts a 110 0
}

test_a_directory_that_others_can_write_is_not_used() {
	as_plain_user
	start a
	chmod 777 "$home"
	"${through[@]}" steps log=1
	stop a
	expect_counts a 0 0
	if "${through[@]}" rtmond --source none -o b.rtm -t 1 2> b.txt; then false; fi
	contains b.txt "$home.*RTMON_SOCKET"
}

test_a_named_socket() {
	mkdir /run/named
	export RTMON_SOCKET=/run/named/socket
	start killed
	kill -KILL "${recorder[killed]}"
	wait "${recorder[killed]}" || true
	start a
	[[ $(find /run/rtmon -type s | wc -l) == 1 ]]
	unshare --mount sh -c 'mount -t tmpfs none /run/rtmon && exec steps log=3'
	record b steps log=5
	stop a
	expect_counts a 8 0
	expect_counts b 5 0
	[[ ! -e $RTMON_SOCKET ]]
}

test_a_named_socket_never_replaces_a_file() {
	echo precious > file
	if RTMON_SOCKET="./file" rtmond --source none -o a.rtm -t 1 2> a.txt; then false; fi
	contains a.txt 'RTMON_SOCKET=./file'
	contains file precious
}

test_root_finds_a_daemon_that_has_closed_its_pool() {
	grep -q ' 4294967295$' /proc/self/uid_map || skip "only root may open map_files"
	launch steps log=1 close-all pause log=10
	start a
	finish
	stop a
	expect_counts a 10 0
}

test_others_are_told_of_a_daemon_that_has_closed_its_pool() {
	unshare --map-root-user bash -ec '
		steps log=1 close-all pause & older=$!
		until grep -q "^State:.T" /proc/$older/status; do sleep 0.01; done
		rtmond --source none -o a.rtm -- true 2> a.txt'
	contains a.txt 'closed its pool.s descriptor'
}

test_a_program_that_cannot_make_a_pool_runs_on_and_is_reported() {
	record a prlimit --fsize=4096 steps log=10
	contains a.txt 'could not make.*File too large'
	record b prlimit --fsize=500000 steps log=10
	expect_counts b 10 0
}

test_a_program_turned_away_by_a_full_queue_is_reported_and_found() {
	# With no privilege, ulimit -n bounds the descriptors that wait in queues.
	unshare --map-root-user bash -ec '
		mkfifo ready
		rtmond --source none -o a.rtm --ready-fd 3 3> ready 2> a.txt & recorder=$!
		read -r < ready
		kill -STOP $recorder
		prlimit --nofile=32 steps short-programs=40 log=1 pause & late=$!
		until grep -q "^State:.T" /proc/$late/status; do sleep 0.01; done
		kill -CONT $recorder
		pool=$(stat -Lc %i "$(find /proc/$late/fd -lname "/memfd:rtmon*")")
		until grep -q " $pool " /proc/$recorder/maps; do sleep 0.01; done
		kill $recorder
		wait $recorder'
	contains a.txt 'are missing: it could not make or send its pool: Too many references'
}

test_a_loss_has_its_exact_count_and_place() {
	export RTMON_POOL_SIZE=128K
	start a
	launch steps log=10 pause log=20000 pause log=10
	await grep -q steps a.rtm
	freeze a
	resume
	finish
	stop a
	expect_total a 20020
	expect_sound a
	expect a 'ev("DROPPED") | map([.pid, .args.source])' "[[$program, \"process\"]]"
	expect a 'ev("DROPPED")[0].args as $loss | ev("USER_EVENT")
		| map(select(.ns <= $loss.from_ns))[-1] as $before
		| map(select(.ns > $loss.from_ns))[0] as $after
		| [([$after, $before | .args.qual[0] | number] | .[0] - .[1] - 1 - $loss.count),
		   $after.ns - $loss.to_ns]' '[0, 0]'
}

test_kept_and_lost_add_up_while_rtmond_races_a_flood() {
	RTMON_POOL_SIZE=128K record a steps race=500000
	expect_total a 2000000
}

test_each_recording_has_its_own_count() {
	export RTMON_POOL_SIZE=128K
	start frozen
	freeze frozen
	start whole
	launch steps log=100 pause log=100 pause log=10000
	start middle
	resume
	stop middle
	finish
	stop whole
	stop frozen
	expect_counts middle 100 0
	expect_total whole 10200
	expect_total frozen 10200
	expect frozen 'ev("DROPPED") | length' 1
}

test_the_next_recorder_cleans_up_after_one_that_was_killed() {
	launch steps log=1 pause log=50000 pause log=5 pause
	start killed
	kill -KILL "${recorder[killed]}"
	wait "${recorder[killed]}" || true
	resume
	is_logging
	start a
	resume
	stop a
	expect_counts a 5 0
	if is_logging; then false; fi
}

test_a_recording_without_the_class_leaves_programs_idle() {
	start a -m framesched
	launch steps log=10 pause
	if is_logging; then false; fi
	stop a
	expect_counts a 0 0
}

test_each_impostor_is_named_and_harms_nobody() {
	local how
	local -A complaint=([short]='not a greeting' [greeting]='greeting has version 9'
		[empty]='without a pool' [pipe]='not a sealed memfd' [unsealed]='not a sealed memfd'
		[huge]='1099511627776 bytes' [blank]='no header' [version]='pool has version 9'
		[sizes]='do not fit')

	for how in "${!complaint[@]}"; do
		record "$how" sh -c 'impostor "$RTMON_SOCKET" "$0" && steps log=10' "$how"
		contains "$how.txt" "pid [0-9]+ .*: .*${complaint[$how]}"
		expect_counts "$how" 10 0
	done
}

test_silent_connections_stall_nobody() {
	start a
	launch impostor /run/rtmon/user-* silent
	steps log=10
	stop a
	expect_counts a 10 0
}

test_a_user_has_a_limit_on_pools() {
	as_plain_user
	ulimit -Sn 2048
	start a
	launch "${through[@]}" impostor "$home"/user-* many
	stop a
	contains a.txt 'at the limit of 1024 pools .*and 5 more'
}
