# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq programs; checks.sh's variables
# A trigger arrives whatever else is lost.

# unattended NAME COMMAND...: runs it with a small pool while a flight recorder is stopped.
unattended() {
	start "$1" --ring 8M --trigger-overrun --holdoff 0 --after 1ms
	freeze "$1"
	RTMON_POOL_SIZE=128K "${@:2}" > "$1.facts" || [[ $* == *die=* ]]
	stop "$1"
}

# expect_snapshot NAME TID: its one trigger is at the time of the program's event.
expect_snapshot() {
	cp "$1.facts" "$1-0001.facts"
	expect "$1-0001" 'ev("TRIGGER") | map(.args.target)' "[$2]" \
		'[ev("TRIGGER"), ev("USER_TRIGGER") + ev("DETECTED_OVERRUN") | .[0].ns]
			| (.[0] - .[1]) | fabs < 100000' true
}

test_a_trigger_outlives_a_burst_and_a_crash() {
	unattended a steps log=5 trigger log=20000 die=9
	expect_snapshot a fact.pid
	expect_total a 20006
	expect a 'ev("USER_TRIGGER") | map([.tid, .comm])' '[[fact.pid, "steps"]]' \
		'ev("DROPPED")[0].args.count' 5
	shown a 'asked for a snapshot from .*<(trigger|main)\+'
}

test_each_trigger_is_in_the_log_once() {
	unattended a steps trigger log=20000 triggers=20 log=20000 thread-trigger log=20000 \
		trigger log=10 trigger
	expect_total a 60034
	expect a 'ev("USER_TRIGGER") | tally(.comm)' '[["steps", 23], ["triggerer", 1]]'
	expect_sound a
}

test_a_trigger_arrives_from_a_thread_with_no_lane() {
	unattended a steps log=1 lasting-threads=30 thread-trigger
	expect_snapshot a fact.tid
	# The pool has 24 lanes.
	expect_counts a 25 7
}

test_a_trigger_arrives_from_any_depth_of_handlers() {
	unattended a steps nest-trigger=2 log=20000
	expect_snapshot a fact.pid
	expect_total a 20003
	unattended b steps nest-trigger=4
	expect_snapshot b fact.pid
	expect_counts b 5 0
}

test_each_recorder_gets_a_trigger_but_none_from_before_its_start() {
	export RTMON_POOL_SIZE=128K
	start early
	freeze early
	launch steps log=1 lasting-threads=30 trigger thread-trigger pause trigger thread-trigger \
		log=20000
	start late
	freeze late
	finish
	stop early
	stop late
	expect early 'ev("USER_TRIGGER") | length' 4
	expect late 'ev("USER_TRIGGER") | length' 2
	expect_total early 20035
	expect_total late 20002
}

test_a_storm_of_triggers_displaces_no_earlier_one() {
	unattended a steps log=1 thread-trigger short-threads=200 triggers=50000
	expect a 'ev("USER_TRIGGER")[0].tid' fact.tid
	expect_total a 50402
}

test_a_storm_of_triggers_displaces_no_later_one() {
	start a --ring 8M --holdoff 200ms
	freeze a
	steps triggers=5000 sleep=400 thread-trigger > a-0001.facts
	stop a
	expect a-0001 'ev("TRIGGER")[-1].args.target' fact.tid
}

test_an_overrun_outlives_a_burst() {
	unattended a overrun
	expect a-0001 'ev("TRIGGER") | map(.args.cause)' '["overrun"]' \
		'ev("DETECTED_OVERRUN") | map(.args.frame)' '[7]'
}

test_a_trigger_arrives_from_a_cpu_that_is_not_recorded() {
	local cpus

	record a steps cpus
	read -ra cpus <<< "$(query a 'ev("USER_EVENT") | map(.cpu) | join(" ")' -r)"
	((${#cpus[@]} > 1)) || skip "it takes two CPUs"
	start b --ring 1M -p "${cpus[0]}"
	taskset -c "${cpus[1]}" steps log=1 trigger > b.facts
	stop b
	expect_snapshot b fact.pid
	expect_counts b 1 0
}
