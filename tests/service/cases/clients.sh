# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # checks.sh and common.sh set these
# Clients beside each other, and who may be one.

# has_received NAME COUNT: so many of programs' events are in its log, kept or lost.
has_received() {
	local counts

	counts=$(kept "$1" 2> /dev/null)
	[[ $counts ]] && ((${counts/ /+} >= $2))
}

# The service lets a client fall 8 MiB behind.  Each batch is less, and the next waits
# for the two clients that read, so that a loaded host cannot cost them events.
test_two_clients_get_exact_logs_while_a_third_is_stopped() {
	local batch steps=()

	serve
	attach a
	attach b -z -m user
	attach stuck
	freeze stuck
	for batch in {1..8}; do
		steps+=(pause paced=125)
	done
	RTMON_POOL_SIZE=64M launch steps "${steps[@]}" pause short-programs=300
	for batch in {1..8}; do
		resume
		await has_received a $((batch * 125000))
		await has_received b $((batch * 125000))
	done
	finish
	stop a
	stop b
	expect_counts a 1000600 0
	expect_counts b 1000600 0
	stop stuck
	expect_total stuck 1000600
	[[ $(kept stuck) != *' 0' ]]
}

test_a_dead_client_leaves_a_log_and_nothing_else() {
	serve
	attach a
	attach dead
	steps log=10
	await grep -qa steps dead.rtm
	kill -KILL "${recorder[dead]}"
	await has_sessions 1
	stop a
	await has_sessions 0
	expect_counts a 10 0
	rtview dump dead.rtm 2>&1 | grep -q 'cut short'
}

test_the_services_end_gives_each_client_a_whole_log() {
	serve
	attach a
	steps log=10
	kill -TERM "$service"
	wait "$service" "${recorder[a]}"
	contains a.txt 'the service is ending'
	rtview check a.rtm
	expect_counts a 10 0
	refuses 1 'no service is listening at /run/rtmon.sock' rtmon-client -t 1
}

test_a_second_service_is_refused_but_a_dead_ones_socket_is_reused() {
	serve
	refuses 1 'already listening' rtmond --serve --source none
	kill -KILL "$service"
	wait "$service" || true
	serve
	rtmon-client -t 0.01
}

test_a_bad_setting_is_wrong_usage_and_makes_no_file() {
	serve
	refuses 2 'no CPU 999' rtmon-client -p 999
	refuses 2 'need --ring' rtmon-client --after 1
	refuses 2 'one line' rtmon-client --producer $'a\nstop'
	refuses 2 'put -f before' rtmon-client a.rtm
	[[ ! -e rtmon.rtm ]]
}

test_a_client_triggers_anothers_flight_recorder() {
	serve
	refuses 1 'no flight recorder' rtmon-client --trigger
	attach a --ring 1M --after 0
	steps log=10
	exits 0 rtmon-client --trigger
	await grep -q 'saved a-0001.rtm' a.txt
	kill -USR1 "${recorder[a]}"
	await grep -q 'saved a-0002.rtm' a.txt
	stop a
	expect a-0001 'ev("TRIGGER") | map(.args.cause)' '["client"]' 'ev("USER_EVENT") | length' 10
}

test_a_trigger_keeps_its_cause_after_its_client_has_left() {
	local session

	serve
	attach a --ring 1M --after 0
	session=$(sessions)
	kill -STOP "$session"
	rtmon-client --trigger
	await has_sessions 1
	kill -CONT "$session"
	await grep -q 'saved a-0001.rtm' a.txt
	kill -USR1 "$service"
	await grep -q 'saved a-0002.rtm' a.txt
	stop a
	expect a-0001 'ev("TRIGGER") | map(.args.cause)' '["client"]'
	expect a-0002 'ev("TRIGGER") | last.args.cause' '"signal"'
}

test_only_root_and_the_group_may_record() {
	make_the_group
	serve
	as_user 1234 1234
	refuses 1 'user 1234 may not record.*group rtmon' "${through[@]}" rtmon-client -f - -t 1
	equal "$(sessions)" ''
	as_user 1234 4242
	"${through[@]}" rtmon-client -f - -t 0.01 | rtview check -
	as_user 1234 1234 7,4242
	"${through[@]}" rtmon-client -f - -t 0.01 | rtview check -
}

test_anyone_may_produce() {
	serve
	attach a
	as_user 1234 1234
	cp "$build/tests/user/steps-static" /run
	"${through[@]}" steps-static log=10
	stop a
	expect_counts a 10 0
}

test_a_user_has_limits_on_connections_and_memory() {
	local n

	make_the_group
	serve
	as_user 1234 4242
	refuses 1 'would take [0-9]+ MiB, and may have' "${through[@]}" rtmon-client -f /tmp/unused --ring 100T
	await has_sessions 0
	for n in {1..8}; do
		sleep 100 | "${through[@]}" rtmon-client --relay > /dev/null &
	done
	await has_sessions "$n"
	refuses 1 'already has 8 connections' "${through[@]}" rtmon-client --list
	rtmon-client --list
}

honest_events() {
	rtview stats --json a.rtm | jq '.threads[] | select(.comm == "honest").events'
}

has_honest_events() {
	[[ $(honest_events 2> /dev/null) == "$1" ]]
}

test_misbehaving_producers_spoil_only_their_own_events() {
	local flooder how

	serve
	attach a
	for how in short greeting empty pipe unsealed huge blank version sizes; do
		impostor /run/rtmon/user-* "$how"
	done
	steps log=1 scribble=200 > /dev/null
	steps log=1 die=9 > /dev/null || true
	cp "$(type -P steps)" honest
	steps log=3000000 > /dev/null &
	flooder=$!
	launch ./honest paced=20 pause
	wait "$flooder"
	# The flood may have put the client behind, and the pool of a program that ends then is lost.
	await has_honest_events 20000
	finish
	stop a
	contains a.txt 'user events of pid [0-9]+ (\(impostor\) )?are missing: its pool has no header'
	equal "$(grep -c 'no pool is large enough' a.txt)" 0
	equal "$(honest_events)" 20000
}

session_is_within() {
	(($(awk '/^Rss(Anon|Shmem)/ { sum += $2 } END { print sum }' "/proc/$(sessions)/status") < $1))
}

# Each round leaves 8 MiB waiting for the client.
test_a_backlog_is_given_back() {
	serve
	attach slow -f /dev/null
	for _ in 1 2 3; do
		freeze slow
		# The recorder would keep the memory of a large drain too, for the next one.
		feed "$(sessions)" 10
		await holds_no_pool
		kill -CONT "${recorder[slow]}"
		await session_is_within 7168
	done
}
