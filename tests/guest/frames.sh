# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Scripts for the frame scheduler, each with the events that it must give.
#
# A case defines "scripts", which calls: script NAME MODES WORDS EVENTS [SLAVE'S].
# programs/frames/ has the words.  In EVENTS, 17.1 is K17 for minor frame
# 1, 2A is K2 for the activity A, and frames' halts and deaths are spelt out.

# shellcheck disable=SC2034 # for the cases
both='threads processes'
# What the activities are; a case may change it.
mode=threads

# Runs the mode's scripts, each after a mark, into scripts.rtm.
in_guest() {
	# shellcheck disable=SC2317 # scripts calls it
	script() {
		[[ $2 == *$mode* ]] || return 0
		# shellcheck disable=SC2086 # words
		frames "$mode" "mark=$1" $3 || echo "$1 failed" >> failures
	}
	export RTMON_POOL_SIZE=512K
	taskset -p 1 $$ > /dev/null
	start scripts -m user,framesched
	scripts
	stop
}

check_each_script_gave_exactly_its_events() {
	local pairs=()

	# shellcheck disable=SC2317 # scripts calls it
	script() {
		local cpu=1 events words

		[[ $2 == *$mode* ]] || return 0
		for events in "${@:4}"; do
			read -rd '' -a words <<< "$events" || true
			pairs+=("phase(\"$1\") | on($((cpu++))) | frame_words" "\"${words[*]}\"")
		done
	}
	scripts
	expect scripts "${pairs[@]}"
}

check_each_script_saw_what_it_expected() {
	[[ ! -s failures ]] || fail "$(cat failures output)"
}
