# SPDX-License-Identifier: MIT
# The flight recorder, rotation and the service, with the kernel's events.

# attach NAME [OPTION...]: returns once the client, $client, is recording.
attach() {
	mkfifo /tmp/attached
	rtmon-client -f "$1.rtm" --ready-fd 3 "${@:2}" 3> /tmp/attached &
	client=$!
	read -r < /tmp/attached
	rm /tmp/attached
}

clients() {
	local service whole split stuck

	rtmond --serve &
	service=$!
	await test -S /run/rtmon.sock
	rtmon-client --list > listed
	probes > probes_with_no_client

	attach stuck -m signal -b 64K
	stuck=$client
	kill -STOP "$stuck"
	attach whole -m signal,user,task -b 32M
	whole=$client
	attach split -m signal,task -b 32M -O
	split=$client
	taskset -c 1 flood 20000
	unshare --pid --fork threads > whole.facts
	kill -TERM "$whole" "$split"
	wait "$whole" "$split"
	kill -KILL "$stuck"
	await no_probes
	mv stuck.rtm stuck.cut.rtm
	stop "$service"
}

all_threads_sleep() {
	local task state

	for task in "/proc/$1"/task/*; do
		read -r _ _ state _ < "$task/stat"
		[[ $state == S ]] || return
	done
}

# Every flush finds a loss that has not ended.
rotate_while_overloaded() {
	local last

	start lossy -m signal -p 1 -b 64K --rotate-time 0.1 --keep 1000
	kill -STOP "$recorder"
	last=$(printf lossy-%04d.rtm $(($(find . -name 'lossy-*.rtm' | wc -l) + 3)))
	# A round is one flush, and a log ends within three.
	for _ in {1..30}; do
		# A count, since a slow guest does not fill the ring in any set time.
		taskset -c 1 flood 10000
		kill -CONT "$recorder"
		# A SIGSTOP that came at once could keep rtmond from ever running.
		until all_threads_sleep "$recorder"; do :; done
		[[ ! -e $last ]] || break
		kill -STOP "$recorder"
	done
	[[ -e $last ]]
	stop
}

in_guest() {
	local sleeper

	# Its names, and its handler's code, are older than any snapshot.
	sleep 1000 &
	sleeper=$!
	record hog --ring 16M --before 0.3 --after 0.3 --trigger-latency victim=50ms \
		-- late victim absolute hog
	start renamed --ring 16M --after 0 --trigger-latency victim=50ms
	kill -STOP "$recorder"
	taskset -c 2 late victim absolute hog
	kill -CONT "$recorder"
	stop
	start old --ring 16M --before 0.1 --after 0 -m +profile
	cp /bin/bash /tmp/veteran
	mkfifo /tmp/wake
	/tmp/veteran -c 'trap : USR2; read -r < /tmp/wake; kill -USR2 $$' &
	sleep 1.5
	echo > /tmp/wake
	wait $!
	kill -USR1 "$recorder"
	await test -s old-0001.rtm
	stop
	kill "$sleeper"

	record turn --rotate-size 64K --keep 1000 -- sh -c 'flood 5000; sleep 0.5; flood 5000; sleep 0.5'
	rotate_while_overloaded
	clients
}

check_why_names_the_planted_cause_from_a_snapshot() {
	local from to

	expect hog-0001 'ev("TRIGGER")[0].args | [.cause, .limit_ns]' '["latency", 50000000]'
	# The cycles at the trigger, since the program's last one is slow too.
	read -r from to < <(query hog-0001 'ev("TRIGGER")[0].ns / 1e9 | "\(. - 0.001) \(.)"' -r)
	rtview why --json --worst 3 --thread victim --from "$from" --to "$to" hog-0001.rtm |
		jq -e '[.cause, .culprit.comm] == ["preempted", "hog"]'
}

# One drain finds its last name on CPU 1, and then its earlier ones on CPU 2.
check_a_trigger_goes_by_the_newest_name() {
	expect renamed-0001 'ev("TRIGGER")[0] | [.comm, .args.cause]' '["victim", "latency"]'
}

# Among the modules lie probes' trampolines, which have no names.
check_a_snapshot_knows_what_began_long_before() {
	expect old-0001 'ev("EXEC") | having({path: "/tmp/veteran"})' '[]' \
		'ev("SIGRECV") | having({sig: 12}) | map(.comm)' '["veteran"]' \
		'map(select(.tid and .comm == null))' '[]' \
		'ev("CPUCOUNTER_INTR") | distinct(.args.level)' '[6]' \
		'ev("PROF_KERNEL") | map(.args | select(.address < "0xffffffffc0000000"))
		 | length > 0 and all(.symbol)' true
}

# A snapshot may begin inside an interrupt, and only the time until its exit is unknown.
check_a_snapshot_knows_each_cpus_task() {
	local exits

	exits=$(query old-0001 'map(select(.args.kind and .args.level))
		| group_by([.cpu, .tid, .args.name]) | map(first) | ev("INTREXIT")')
	rtview stats --json old-0001.rtm | jq -c --argjson exits "$exits" '.cpus[] | .cpu as $cpu
		| select(.unknown_ns > ([0, ($exits[] | select(.cpu == $cpu).ns)] | max))' > unknown
	[[ ! -s unknown ]] || fail "$(< unknown)" "$exits"
}

check_rotated_logs_have_each_event_once() {
	local log

	[[ -e turn-0003.rtm ]]
	for log in turn-*.rtm; do rtview dump --json "$log"; done |
		jq -es 'map(select(.args.sig == 28).comm) | [length, unique] == [10000, ["flood"]]'
}

# The last log was ended by the stop, so it shows nothing.
check_rotation_goes_on_through_losses() {
	local log logs=(lossy-*.rtm)

	for log in "${logs[@]::${#logs[@]}-1}"; do rtview dump --json "$log"; done |
		jq -es 'any(.event | test("DROPPED"))'
}

check_no_client_no_probe() {
	contains probes_with_no_client '^0$'
	contains listed '^source=module .*ready=yes'
}

check_clients_are_exact_beside_a_stopped_one() {
	expect whole 'having({sig: 28}) | length' 20000 'ev("DROPPED")' '[]'
	rtview check split-cpu*.rtm
	rtview dump --json split-cpu*.rtm > split.json
	expect split 'having({sig: 28}) | tally([.cpu, .comm])' '[[[1, "flood"], 20000]]' \
		'ev("SWITCH") | distinct(.cpu) | length > 1' true
	expect split-cpu1 'distinct(.cpu)' '[1]'
}

check_a_namespaces_threads_land_on_the_right_tids() {
	expect whole 'ev("USER_EVENT") | length > 0 and all(.tid > 100 and .comm != null)' true
}
