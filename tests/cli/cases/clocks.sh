# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Logs whose clock is wrong, from tests/cli/mkclock.c; and sizes and times as typed.

# doubted LOG CAUSE: check fails for that cause, and why neither blames nor clears.
doubted() {
	exits 1 rtview check --json "$1"
	jq -e --arg cause "$2" '(.ok or .clock.ok | not) and
		any(.clock.anomalies[]; .doubt and .cause == $cause)' out > /dev/null ||
		fail "$1 has no $2:" "$(< out)"
	exits 0 rtview why --json "${@:3}" "$1"
	equal "$(jq -c '[.unusual, .clock_in_doubt, (.verdict | test("cannot tell"))]' out)" \
		'[null,true,true]'
	contains said 'has a clock that is in doubt'
}

# trusted LOG: nothing raises an alarm.
trusted() {
	rtview check "$1" > out || fail "$(< out)"
	exits 0 rtview why --json "$1"
	equal "$(jq -c '[.unusual, .clock.ok]' out) $(< said)" '[false,true] '
}

test_a_counter_that_is_wrong_for_a_while_is_doubted() {
	local cpus by

	for cpus in 1 2 3; do
		for by in 3000 -3000 5000000 -5000000; do
			mkclock short.rtm cpus=$cpus by=$by from=1050410 to=1090410
			doubted short.rtm step_back
			# If all of them are so far out, the reader can place each event.
			((cpus < 3 || ${by#-} < 5000000)) || continue
			mkclock long.rtm cpus=$cpus by=$by from=1050410 to=1690410
			exits 1 rtview check long.rtm
			rtview why --json long.rtm 2> said | jq -e '.unusual == null' > /dev/null
		done
	done
}

test_a_counter_that_jumps_for_good_is_doubted() {
	local by from

	for from in 50410 1050410 2950410; do
		for by in 2000 -2000 40000 100000; do
			mkclock all.rtm by=$by from=$from
			doubted all.rtm jump
		done
	done
	mkclock one.rtm cpus=2 by=2000 from=1050425
	doubted one.rtm offset
}

test_the_times_allow_for_a_large_jump() {
	local by

	for by in 5000000 -5000000; do
		mkclock far.rtm by=$by from=1050410
		trusted far.rtm
		rtview check far.rtm > out
		contains out 'jumps by 5.00 s, between 1.0000'
	done
}

# The counter's value does not tell on which side of such a suspend an event lies.
test_a_suspend_in_which_the_counter_ran_briefly_is_doubted_and_keeps_the_order() {
	local by

	for by in 3000 77000 190000; do
		mkclock brief.rtm from=1050900 asleep=2000000 by=$by
		doubted brief.rtm jump
		rtview dump --json brief.rtm > brief.json 2> said
		expect brief 'ev("SWITCH") | [length, (distinct([.cpu, .ns]) | length)]' '[12000, 12000]' \
			'ev("SWITCH") | map(.cpu)' '[range(3000) | 0, 0, 1, 1]'
	done
}

test_cpus_whose_counters_differ_are_doubted() {
	local setting

	# Events after their sync, before the last drain, before their wake-ups, and on two CPUs.
	for setting in by=800 by=-800 by=-100 'by=-100 peer=0 rover=1'; do
		# shellcheck disable=SC2086 # it may be several
		mkclock offset.rtm cpus=2 $setting
		doubted offset.rtm offset
	done
}

test_a_healthy_clock_raises_no_alarm() {
	local setting

	for setting in rover=1 'slew=500 from=1000000 to=2000000' 'slew=-500 from=2900000' \
		'slew=83333 from=1100000 to=2100000' 'from=1050900 asleep=2000000' \
		'from=1050900 asleep=2000000 by=2000000' 'from=1050900 asleep=2000000 by=30' \
		'from=1050900 asleep=2000000 by=-900000000' 'cpus=2 by=-2 rover=1'; do
		# shellcheck disable=SC2086 # it is several
		mkclock healthy.rtm $setting
		rtview check healthy.rtm > out || fail "$setting: $(< out)"
	done
	trusted healthy.rtm
}

test_why_leaves_out_the_cycles_that_a_clock_may_have_invented() {
	mkclock invented.rtm cpus=1 by=700 from=1050410 to=1060410
	exits 0 rtview why --json --thread loop --deadline 100us invented.rtm
	equal "$(jq -c '[.to_ns - .from_ns < 21000, .threads[0].missed, .threads[0].doubtful_cycles]' out)" \
		'[true,null,200]'
	contains out 'time steps back 2 times, by up to 6[0-9][0-9] us'
	doubted invented.rtm step_back --span step
	rtview why --thread loop --from 1.0504 --to 1.0512 invented.rtm 2> said > out
	contains out 'clock is in doubt there'
	rtview invented.rtm > frame
	contains frame 'clock in doubt'
	rtview stats --json invented.rtm 2> said | jq -e '.clock.steps_back > 0' > /dev/null
	contains said 'time steps back'
}

test_why_still_explains_a_cycle_that_was_really_late() {
	local setting

	for setting in 'late=2500000 length=500' 'late=1100000 length=50000'; do
		# shellcheck disable=SC2086 # it is several
		mkclock late.rtm cpus=1 by=700 from=1050410 to=1060410 $setting
		exits 0 rtview why --json --thread loop late.rtm
		equal "$(jq -c '[.unusual, .cause, .clock_in_doubt, ((.to_ns - .from_ns) / 1000 | round)]' out)" \
			"[true,\"running\",true,${setting##*=}]"
	done
}

test_a_copy_keeps_the_doubt() {
	local setting cause copy

	for setting in 'step_back by=700 to=1060410' 'jump by=2000'; do
		cause=${setting%% *}
		rm -rf ./*.rtm ./*.txt ./*.ctf
		# shellcheck disable=SC2086 # it is several
		mkclock whole.rtm from=1050410 ${setting#* }
		{
			rtview convert whole.rtm -z -o packed.rtm
			rtview convert whole.rtm --redact -o redacted.txt
			rtview convert whole.rtm -o whole.txt
			rtview convert whole.txt -o back.rtm
			rtview convert whole.rtm -o whole.ctf
			# This part has the invented cycle, but not the step that gives it away.
			rtview convert whole.rtm --from 1.04 --to 1.055 -o part.rtm
			rtview convert whole.rtm --to 0.5 -o head.rtm
			rtview convert head.rtm part.rtm -o merged.rtm
		} 2> said
		for copy in packed.rtm redacted.txt whole.txt back.rtm whole.ctf part.rtm merged.rtm; do
			doubted $copy "$cause"
		done
		trusted head.rtm
		equal "$(rtview check --json back.rtm | jq -c .clock)" \
			"$(rtview check --json whole.rtm | jq -c .clock)"
	done
}

test_an_import_counts_its_steps_back() {
	printf 'a-5 [000] %s: x: a=1\n' 3.000010 3.000007 3.000008 3.000020 3.000019 3.1 > slip.txt
	rtview convert slip.txt -o slip.rtm
	equal "$(rtview check --json slip.rtm | jq -c '[.ok, .clock.steps_back, .clock.longest_step_back_ns]')" \
		'[true,2,3000]'
	rtview check slip.rtm > out
	contains out 'steps back 2 times, by up to 3.00 us'
	printf 'a-5 [000] %s: x: a=1\n' 3.0 3.005 3.002 3.1 > step.txt
	exits 1 rtview check step.txt
	contains out "CPU 0's time steps back by 3.00 ms"
}

test_times_are_read_as_they_are_printed() {
	local time

	mkclock plain.rtm
	rtview dump --from 1.3884 --to 1.3885 plain.rtm > wanted
	for time in 1.388400S '1.3884 s' '1,388.4 ms' 1388400µs 1388400μs @1001.3884S; do
		rtview dump --from "$time" --to 1388.5ms plain.rtm | cmp - wanted
	done
	rtview why --deadline '15.0 µs' --thread loop plain.rtm > out
	contains out 'deadline of 15.0 us was missed by 3,000'
	refuses 2 'minutes or milliseconds' rtview why --deadline 5m plain.rtm
	refuses 2 'too long' rtview dump --to 99999999999999999999 plain.rtm
}

test_rtmond_reads_sizes_and_times_as_they_are_printed() {
	rtmond --source none -b 1MiB --ring '1.5 MiB' --before 0.5S --trigger-span 500µs -t '10.0 ms' \
		-o ring.rtm 2> said
	rtmond --source none --rotate-size 64MB -t 1ms -o series.rtm 2> said
	refuses 2 'minutes or milliseconds' rtmond --source none -t 5m
	refuses 2 'too large' rtmond --source none --ring 99999999999999999999
}
