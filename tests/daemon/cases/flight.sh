# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2016 # checks.sh sets these; jq has its own
# The flight recorder, rotation and --hold, with user events alone.

# fly OPTION... -- STEP...: a flight recording of the program "steps".
fly() {
	local options=()

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	rtmond --source none -o a.rtm --ring 8M "${options[@]}" -- steps "${@:2}" > a.facts 2> a.txt ||
		fail "$(< a.txt)"
	for log in *.rtm; do
		rtview check "$log" > /dev/null
	done
}

logs_are() {
	equal "$(echo ./*.rtm | sed 's|\./||g')" "$*"
}

# numbers LOG...: the sequence numbers of the step "log", as ranges.
numbers() {
	local log

	for log; do rtview dump "$log"; done | sed -n 's/.*user event 1 (\(0x[0-9a-f]*\),.*/\1/p' |
		xargs -r printf '%d\n' |
		awk 'NR == 1 || $1 != last + 1 { printf "%s%d-", NR == 1 ? "" : last " ", $1 }
			{ last = $1 } END { print last }'
}

test_a_snapshot_has_the_chosen_time_around_its_trigger() {
	fly --before 0.5 --after 0.5 -- log=10 sleep=1500 log=10 trigger log=10 sleep=1500 log=10
	logs_are a-0001.rtm a.rtm
	equal "$(numbers a-0001.rtm)" 10-29
	expect a-0001 '(ev("TRIGGER") | map([.args.cause, .ns >= 5e8, .args.target])) as $trigger
		| $trigger == [["program", true, ev("USER_TRIGGER")[0].tid]]' true
	# These were noted long before the snapshot began.
	expect a-0001 'ev("USER_EVENT") | distinct([.comm, (.args.symbol | test("^log_"))])' '[["steps", true]]'
	equal "$(numbers a.rtm)" 10-39
}

# flushes COUNT...: rtmond takes in so many events at a time, whatever the host's load.
flushes() {
	local count sleeps steps=()

	for count; do
		steps+=(pause "log=$count")
	done
	launch steps log=1 "${steps[@]}" pause
	for count; do
		freeze a
		resume
		sleeps=$(sleeps_of "${recorder[a]}")
		kill -CONT "${recorder[a]}"
		# The first of these only ends the sleep that the stop cut into.
		await has_slept "${recorder[a]}" $((sleeps + 3))
	done
}

# An event takes 48 bytes.
test_the_ring_keeps_only_the_newest() {
	local range

	start a --ring 4M -b 64M
	# shellcheck disable=SC2046 # words
	flushes $(yes 10000 | head -30)
	finish
	stop a
	range=$(numbers a.rtm)
	[[ $range == +([0-9])-300000 ]] || fail "kept $range"
	((${range%-*} > 200000 && ${range%-*} < 250000)) || fail "kept $range"
	(($(stat -c %s a.rtm) < 5000000))
}

test_a_flush_larger_than_the_ring_stays_until_newer_events_replace_it() {
	start a --ring 1M -b 64M
	flushes 100000 3000 3000
	finish
	stop a
	[[ $(numbers a.rtm) == [01]-106000 ]] || fail "kept $(numbers a.rtm)"
	rm a.*
	start a --ring 1M -b 64M
	flushes 100000 5000 5000 5000
	finish
	stop a
	equal "$(numbers a.rtm)" 100001-115000
}

test_a_long_span_triggers_and_a_short_or_other_one_does_not() {
	fly --trigger-span 'sp*=300ms' --after 0 -- begin end begin sleep=600 end
	logs_are a-0001.rtm a.rtm
	expect a-0001 'ev("TRIGGER") | map(.args | [.cause, .limit_ns])' '[["span", 300000000]]' \
		'ev("TRIGGER")[0].ns - ev("USER_SPAN_BEGIN")[-1].ns - 3e8 | fabs < 1e5' true
	rm ./*.rtm
	fly --trigger-span other=1ms --trigger-span 1h -- begin sleep=300 end
	logs_are a.rtm
}

test_a_span_that_never_ends_triggers() {
	start a --ring 1M --trigger-span 10ms --after 0
	launch steps begin pause
	await grep -q 'saved a-0001.rtm' a.txt
	finish
	stop a
}

test_triggers_are_rate_limited() {
	fly --after 0 --holdoff 1h -- trigger sleep=700 trigger trigger
	logs_are a-0001.rtm a.rtm
	contains a.txt '2 more triggers'
}

test_snapshots_are_numbered_and_bounded() {
	local n

	echo mine > a-0002.rtm.txt
	start a --ring 1M --after 0 --keep 2
	for n in 1 2 3; do
		kill -USR1 "${recorder[a]}"
		await grep -q "saved a-000$n.rtm" a.txt
	done
	stop a
	logs_are a-0002.rtm a-0003.rtm a.rtm
	contains a.txt 'removed a-0001.rtm'
	expect a-0003 'ev("TRIGGER")[-1].args.cause' '"signal"'
	fly --keep 2 -- trigger
	logs_are a-0003.rtm a-0004.rtm a.rtm
	[[ -e a-0002.rtm.txt ]]
}

test_a_loss_that_straddles_the_start_is_still_shown() {
	start a --ring 1M --before 0.3 --after 0
	RTMON_POOL_SIZE=128K launch steps log=1 pause log=20000 pause trigger
	sleep 0.3
	freeze a
	resume
	finish
	stop a
	expect a-0001 'ev("DROPPED") | length > 0' true
}

test_rotation_puts_each_event_in_one_log() {
	local how

	for how in --rotate-size=1M --rotate-time=50ms; do
		rm -f ./*.rtm
		RTMON_POOL_SIZE=64M rtmond --source none -o a.rtm "$how" --keep 1000 -- \
			steps paced=50 sleep=450 paced=50 sleep=450 paced=50 > /dev/null 2> a.txt
		[[ -e a-0002.rtm ]]
		for log in ./*.rtm; do
			rtview check "$log" > /dev/null
			equal "$(rtview dump "$log" | grep 'user event' | grep -vc 'steps: .*<log_' || true)" 0
		done
		equal "$(numbers ./*.rtm)" 0-149999
	done
}

test_hold_writes_nothing_until_the_stop() {
	start a --hold 100M
	steps log=1000 sleep=500 > /dev/null
	[[ ! -s a.rtm ]]
	stop a
	expect_counts a 1000 0
}

test_hold_stops_at_its_size() {
	start a --hold 1M
	steps paced=100 > /dev/null
	wait "${recorder[a]}"
	contains a.txt 'as much held in memory'
	rtview check a.rtm
}

test_a_producer_filter() {
	cp "$(type -P steps)" a-wanted-name-that-is-long
	start a --producer a-wanted-name-that-is-long --producer 'x*'
	steps log=1
	./a-wanted-name-that-is-long log=10 sleep=100
	# This one has gone before rtmond hears of it.
	freeze a
	./a-wanted-name-that-is-long log=100
	steps log=1000
	stop a
	expect_counts a 110 0
}

test_options_that_cannot_work_together() {
	misuse 'need --ring' --after 1
	misuse 'need --ring' --trigger-span 1ms
	misuse 'need --ring' --trigger-overrun
	misuse 'choose one' --ring 1M --rotate-time 1
	misuse 'standard output' --ring 1M -o -
	misuse '--keep needs' --keep 3
	misuse '--hold contradicts' --hold 1M --ring 1M
	misuse 'class task' --ring 1M --trigger-latency 1ms
	misuse '"fast" is not a time' --ring 1M --trigger-span step=fast
	misuse '--serve takes no --ring' --serve --ring 1M
	refuses 1 'cannot make logs in nowhere' rtmond --source none --ring 1M -o nowhere/a.rtm
}
