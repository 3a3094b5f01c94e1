# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# Files of version 1, which every release must read.  If one of these fails, mend
# the reader: tests/fixtures/make is only for a new version.

version_1=$top/tests/fixtures/v1

# says_all_of OLD NEW: each line of NEW has every value of OLD's, and perhaps more keys.
says_all_of() {
	equal "$(wc -l < "$2")" "$(wc -l < "$1")"
	equal "$(jq -nc --slurpfile old "$1" --slurpfile new "$2" '[$old, $new] | transpose
		| map(select(.[1] * .[0] != .[1])) | .[:3][]')" ''
}

test_a_log_of_version_1_gives_the_same_events() {
	local log

	gzip -dc "$version_1/log.json.gz" > old
	for log in plain compressed; do
		rtview check "$version_1/$log.rtm" > /dev/null
		rtview dump --json "$version_1/$log.rtm" > new
		says_all_of old new
	done
}

test_a_log_of_version_1_is_reported_shown_and_converted() {
	cp "$version_1/plain.rtm" .
	equal "$(rtview why --json --span outer plain.rtm | jq '.to_ns - .from_ns')" \
		"$(gzip -dc "$version_1/log.json.gz" |
			jq -s 'map(select(.event | test("SPAN")).ns) | last - first')"
	rtview plain.rtm > screen
	contains screen 'CPU 1' writer
	rtview convert plain.rtm -o text.txt
	equal "$(rtview stats --json text.txt | jq .events)" "$(zgrep -c . "$version_1/log.json.gz")"
}

test_a_pool_of_version_1_is_recorded() {
	cc -D_GNU_SOURCE "$top/tests/fixtures/replay.c" -o replay
	gzip -dc "$version_1/pool.gz" > pool
	record old ./replay < pool
	rtview dump --json old.rtm | jq -sc -f "$top/tests/fixtures/pool.jq" > new
	says_all_of "$version_1/pool.json" new

	# Of the flood's 4,000 events, the oldest were overwritten.
	# shellcheck disable=SC2016 # for jq
	expect old '(ev("DROPPED") | map(.args.count) | add) as $lost
		| [$lost > 0, (ev("USER_EVENT") | having({id: 1}) | map(.args.qual[0] | number))
			== [range($lost; 4000)]]' '[true, true]'
}
