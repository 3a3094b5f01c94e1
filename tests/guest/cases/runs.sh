# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016 # jq has variables of its own
# rtview cycles and gate agree with a pipeline's own clock, in one log or in many.

# shellcheck source=tests/guest/runs.sh
. "$(dirname "${BASH_SOURCE[0]}")/../runs.sh"

own_modules=tests/guest/kmod

# The recorder stands still, so its ring must overflow.
record_with_losses() {
	start dropped -q -b 64K
	kill -STOP "$recorder"
	TIMES=dropped.times pipeline
	kill -CONT "$recorder"
	stop
}

# record_parts NAME LENGTH OPTION...: a run whose numbered logs go in the folder NAME.
record_parts() {
	mkdir "$1"
	TIMES=$1.times rtmond -q -o "$1/part.rtm" --keep 100 "${@:3}" -- pipeline "$2" masked
}

in_guest() {
	insmod /badcard.ko
	record_pipeline healthy ''
	record_pipeline late 'masked logger'
	record_pipeline backlog 'logger backlog'
	record_pipeline reversed 'logger backlog reversed'
	record_with_losses
	record_parts apart longest --ring 16M --before 10ms --after 10ms --holdoff 0
	record_parts overlapping long --ring 16M --after 10ms --holdoff 0
	record_parts rotated long --rotate-time 200ms
	rmmod badcard
}

# matches_own NAME MISSES LENGTHS OPTION...: cycles must give the figures of LENGTHS, which
# is jq for the list of the pipeline's own.
matches_own() {
	local answer=$1-$BASHPID.json

	rtview cycles --json --deadline 500us "${@:4}" > "$answer"
	agree "$answer" '($times | '"$3"' | sort) as $own | is("threads"; .threads | length; 1),
		(.threads[0] | is("cycles"; .cycles; $own | length), is("unknown"; .unknown; 0),
		is("missed"; .missed; $own | map(select(. > 500000)) | length),
		is("the number of planted misses"; .missed; $planted),
		near("the median"; .response.median_ns; $own[$own | length / 2]; 8000),
		near("the maximum"; .response.max_ns; $own[-1]; $error))' \
		--argjson error "$error_ns" --slurpfile times "$1.times" --argjson planted "$2"
}

check_a_healthy_pipeline_has_no_misses() {
	matches_own healthy 0 'map(.output)' --thread actuator healthy.rtm
}

check_misses_equal_the_pipelines_own() {
	matches_own late 10 'map(.output)' --thread actuator late.rtm
}

check_each_sample_of_a_backlog_counts() {
	matches_own backlog 8 'map(.output)' --thread actuator backlog.rtm
}

check_each_row_of_the_csv_is_that_cycle() {
	csv_rows late.rtm --thread actuator --deadline 500us > rows.json
	agree rows.json 'is("rows"; length; 600), (.[0].release_ns as $first | [., $times] | transpose[]
		| near("a release"; .[0].release_ns - $first; .[1].release - $times[0].release; 1000),
		near("a response"; .[0].response_ns; .[1].output; $error),
		is("missed"; .[0].missed == 1; .[1].output > 500000))' \
		--argjson error "$error_ns" --slurpfile times late.times
}

check_latency_equals_the_first_stages_own() {
	rtview cycles --json --thread sensor late.rtm > sensor.json
	agree sensor.json '($times | map(.start) | sort) as $own | .threads[0]
		| is("cycles"; .cycles; 600), near("the median"; .latency.median_ns; $own[300]; 2000),
		near("the maximum"; .latency.max_ns; $own[-1]; $error)' \
		--argjson error "$error_ns" --slurpfile times late.times
}

# Masked interrupts delay both marks alike, so only logger's delays are between them.
check_between_spans_threads() {
	matches_own late 4 'map(.output - .sample)' --between sample,output --thread actuator late.rtm
}

# Pairs taken in their order would have a maximum that is 40 us shorter.  No wait comes
# between a mark and the pipeline's reading of its clock.
check_between_pairs_by_the_qualifier() {
	error_ns=8000 matches_own reversed 8 'map(.output - .sample)' --between sample,output --thread actuator reversed.rtm
}

# causes_are FILE LIST: each item is a group's count, reason, culprit and function.
causes_are() {
	agree "$1" 'is("causes"; .threads[0].causes | map([.cycles, .reason, .culprit.comm]
		+ if .reason == "masked" then [.where.function] else [] end) | sort;
		'"$2"' | sort)'
}

check_the_tail_is_grouped_by_cause() {
	rtview cycles --json --thread actuator --deadline 500us late.rtm > causes.json
	causes_are causes.json '[[6, "masked", "netmgr", "badcard_poll_fifo"], [4, "preemptor", "logger"]]'
}

check_only_the_cause_that_recurs_has_a_period() {
	rtview cycles --thread actuator --deadline 500us late.rtm > late.txt
	contains late.txt 'masked .*netmgr.*badcard_poll_fifo.* every 100 ms' 'preempted .*logger'
	! grep 'logger.* every ' late.txt || fail "logger keeps no period"
}

# The stages work for 20, 40 and 20 us.  netmgr delays the timer, and logger the filter.
check_each_stage_has_its_share() {
	rtview cycles --json --thread actuator --deadline 500us late.rtm > stages.json
	agree stages.json '.threads[0].stages
		| is("stages"; map(.name // .kind); ["timer", "sensor", "filter", "actuator"]),
		([., [0, 20, 40, 20], [700, 20, 700, 20], [6, 0, 4, 0]] | transpose[]
		| near("a usual time"; .[0].usual_ns; (.[1] + 6) * 1000; 6000),
		near("a worst time"; .[0].worst_ns; .[2] * 1000 + $error; $error),
		near("a share when late"; .[0].late_share; .[3] / 10; 0.1))' --argjson error "$error_ns"
}

# gate_gives STATUS REGEX LOG OPTION...
gate_gives() {
	local status=0

	rtview gate "${@:3}" > gate.txt 2>&1 || status=$?
	((status == $1)) || fail "rtview gate ${*:3}: status $status, not $1" "$(< gate.txt)"
	contains gate.txt "$2"
}

check_gate_passes_a_healthy_run() {
	gate_gives 0 actuator healthy.rtm --thread actuator --deadline 500us
	gate_gives 0 sensor healthy.rtm --thread sensor --max-latency 400us
}

check_gate_fails_misses_and_explains_them() {
	gate_gives 1 badcard_poll_fifo late.rtm --thread actuator --deadline 500us
	gate_gives 1 badcard_poll_fifo late.rtm --thread sensor --max-latency 400us
}

# Ten of its 600 cycles are late, and all are over within a millisecond.
check_gate_passes_limits_that_the_same_run_meets() {
	gate_gives 0 actuator late.rtm --thread actuator --deadline 1ms
	gate_gives 0 actuator late.rtm --thread actuator --deadline 500us --percentile 98
	gate_gives 1 actuator late.rtm --thread actuator --deadline 500us --percentile 99
}

check_gate_fails_a_healthy_run_with_dropped_events() {
	[[ $(own dropped 'all(.output < 500000)') == true ]] || fail "the run was not healthy"
	gate_gives 1 'dropped|lost' dropped.rtm --thread actuator --deadline 500us
}

check_gate_fails_a_healthy_log_that_is_cut() {
	local size

	size=$(stat -c %s healthy.rtm)
	for size in $((size * 2 / 3)) $((size - 1)); do
		head -c $size healthy.rtm > "$size.cut.rtm"
		gate_gives 1 'cut short' "$size.cut.rtm" --thread actuator --deadline 500us
	done
}

check_gate_fails_a_thread_that_is_not_there() {
	gate_gives 1 servo healthy.rtm --thread servo --deadline 500us
}

# counts_each_miss_once FOLDER PERIOD: netmgr made six, so far apart.
counts_each_miss_once() {
	local logs=("$1"/*.rtm)

	((${#logs[@]} >= 3)) || fail "$1 has only ${#logs[@]} logs"
	rtview cycles --json --thread actuator --deadline 500us "$1" > "$1.json"
	agree "$1.json" 'is("threads"; .threads | length; 1), is("missed"; .threads[0].missed; $own)' \
		--argjson own "$(own "$1" 'map(select(.output > 500000)) | length')"
	causes_are "$1.json" '[[6, "masked", "netmgr", "badcard_poll_fifo"]]'
	rtview cycles --thread actuator --deadline 500us "${logs[@]}" > "$1.txt"
	contains "$1.txt" " 6 +masked .* every $2"
}

# Only about half of the run is in these, so they cannot show that even a loose limit was met.
check_snapshots_count_each_miss_once() {
	counts_each_miss_once apart '1\.000 s'
	gate_gives 1 'between' apart --thread actuator --deadline 1ms
}

# Each of these has the run from its start, so the first miss is in all of them.
check_overlapping_snapshots_count_each_cycle_once() {
	counts_each_miss_once overlapping '300 ms'
	matches_own overlapping 6 'map(.output)' --thread actuator overlapping
}

check_rotated_logs_count_each_cycle_once() {
	counts_each_miss_once rotated '300 ms'
	matches_own rotated 6 'map(.output)' --thread actuator rotated
	gate_gives 0 actuator rotated --thread actuator --deadline 1ms
}
