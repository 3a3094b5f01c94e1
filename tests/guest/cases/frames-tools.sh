# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016 # for jq
# A real frame scheduler under why, stats and the flight recorder; a storm; the example.

in_guest() {
	local overrun=(master=2 'plan=A,ys' 'add=A,0' 'add=B,1' go see=Aa tick see=Bb tick see=A
		spinning=A tick see=Bb held=A)

	export RTMON_POOL_SIZE=1M
	taskset -p 1 $$ > /dev/null
	record overrun -- frames processes "${overrun[@]}" destroy
	record flight -m user --ring 8M --trigger-overrun --after 0 -- frames threads "${overrun[@]}"
	record unasked --ring 8M --after 0 -- frames threads "${overrun[@]}"
	record clean --ring 8M --trigger-overrun -- frames threads master=1 add=A,0 go see=Aa tick see=Aa

	# The program stays until rtmond has read its ids, which the snapshot shows.
	start contained --ring 8M --trigger-overrun --after 0
	unshare --pid --fork --mount-proc frames processes "${overrun[@]}" file=finished &
	program=$!
	await test -e contained-0001.rtm
	stop
	touch finished
	wait "$program"

	frames-storm > storm.said
	rtmond -o simulator.rtm -m framesched -- simulator > simulator.said
}

check_why_takes_the_overrun_frame() {
	rtview why --json overrun.rtm | jq -c '{why: .}' > overrun.facts
	expect overrun 'fact.why | [.thread.comm, .frame, .from_ns, .to_ns]' \
		'["A", {cpu: 1, frame: 2, minor: 0, error: "overrun"},
		  ev("START_MINOR")[2].ns, ev("DETECTED_OVERRUN")[0].ns]' \
		'fact.why | [.parts[].ns] | add' 'fact.why | .to_ns - .from_ns' \
		'fact.why.parts | any(.cause == "running")' true
}

check_stats_counts_the_frames() {
	rtview stats --json overrun.rtm | jq -c '.frames | map([.cpu, .minor, .count, .overruns,
		.min_slack_ns > 0])' > stats.said
	contains stats.said '^\[\[1,0,2,1,false\],\[1,1,2,0,true\]\]$'
}

check_an_overrun_triggers_a_snapshot() {
	local log

	for log in flight-0001 contained-0001; do
		expect $log 'ev("TRIGGER") | map(.args | [.cause, .target])' \
			'[["overrun", (ev("DISPATCH") | map(select(.comm == "A"))[0].tid)]]'
	done
}

check_nothing_else_triggers() {
	[[ ! -e unasked-0001.rtm && ! -e clean-0001.rtm ]]
}

check_a_storm_of_calls_and_deaths() {
	contains storm.said '^0 trespasses, 0 left real-time$'
}

check_the_example_flies_on_two_cpus() {
	contains simulator.said 'km  altitude 1[0-9]{3} m' '^overruns: [0-9]+'
	expect simulator 'ev("DISPATCH") | distinct([.cpu, .comm, .args.minor])' \
		'[[1, "autopilot", 0], [1, "autopilot", 2], (range(4) | [1, "dynamics", .]),
		  [2, "altimeter", 0], [2, "altimeter", 2], [2, "display", 3], [2, "terrain", 1]]'
}
