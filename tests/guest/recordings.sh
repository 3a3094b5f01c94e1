# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034 # jq and sh expand their own; run reads the settings
# Records the workload `preempted` with each command line that a case lists, and checks that
# every form of the recording gives the planted verdict, or says what it lacks.

# At 8 ns an instruction, tracing every event would fill much of the loop's period.
# Linux 7.3's memory monitor would take turns of 0.4 ms on the other CPU.
machine='-c 2 -i -b damon_stat.enabled=0'
programs=trace-cmd
[[ ${kernel:-} == *-arm64 ]] || programs+=' perf'

declare -A command_lines
names=()

# recording NAME OWED COMMAND-LINE: the line records the workload, which is added at its
# end.  OWED is the function, with any argument, that each form of the recording must pass.
recording() {
	names+=("$1")
	command_lines[$1]=$3
	eval "check_$1() { in_every_form $1 $2; }"
}

# The arm64 guest has no perf, no x86-tsc and no irq_vectors.
can_record() {
	is_x86 || [[ $1 != @(perf_*|counter|our_manual) ]]
}

in_guest() {
	local name file

	# Before Linux 6.7, this buffer stays at its smallest once an instance has been resized.
	echo 4096 > /sys/kernel/tracing/buffer_size_kb
	# Each tool reads this file twice or more, which would take most of the case's time.
	cp /proc/kallsyms /tmp/kallsyms
	mount --bind /tmp/kallsyms /proc/kallsyms
	for name in "${names[@]}"; do
		can_record "$name" || continue
		eval "${command_lines[$name]} preempted" > "$name.said"
		grep '^{' "$name.said" > "$name.facts"
		for file in rtmon.rtm trace.dat perf.data; do
			[[ ! -e $file ]] || mv "$file" "$name.${file#*.}"
		done
	done
	umount /proc/kallsyms
	# Every case must leave a log.
	record none --source none -- true
}

# Prints the files that a user would give to rtview, and makes those that are missing.
forms_of() {
	if [[ -e $1.dat ]]; then
		[[ -e $1.txt ]] || convert_as_nobody "$1.dat" 'trace-cmd report "$1" > "${1%.*}.txt"'
		echo "$1.dat $1.txt"
	elif [[ -e $1.data ]]; then
		[[ -e $1.txt ]] || convert_as_nobody "$1.data" '
			perf script -i "$1" > "${1%.*}.txt"
			perf data convert -i "$1" --to-ctf "${1%.*}.ctf"
			perf data convert -i "$1" --all --to-ctf "${1%.*}-all.ctf"' 2> "$1.converted"
		echo "$1.txt $1.ctf $1-all.ctf"
	else
		echo "$1.rtm"
	fi
}

# holds FILE CLAIM FILTER [JQ-OPTION...]: the filter, which may use the workload's facts as
# $planted, is true of the JSON in FILE.
holds() {
	jq -e --argjson planted "$planted" "${@:4}" "$3" "$1" > /dev/null ||
		fail "$1: it is not so that $2" "$(jq -cr '.verdict // .' "$1")" "$planted"
}

# in_every_form NAME FUNCTION [ARGUMENT]: calls FUNCTION FILE [ARGUMENT] for each form.
in_every_form() {
	local planted forms form

	can_record "$1" || skip "only the x86 guests can record it"
	echo "${command_lines[$1]}"
	planted=$(jq -cs add "$1.facts")
	jq -e '.length_ns > 1.5e6 and .worst_other_ns < 1e6' <<< "$planted" > /dev/null ||
		fail "by the loop's own clock, the planted cycle was not the one late cycle:" "$planted"
	forms=$(forms_of "$1")
	for form in $forms; do
		"$2" "$form" "${@:3}"
	done
}

# ask FILE [OPTION...]: leaves why's answer in FILE.why, and all that it says in FILE.words.
# A refusal has the answer null.
ask() {
	local status=0

	rtview why --json "$@" > "$1.why" 2> "$1.words" || status=$?
	((status <= 1)) || fail "rtview why $*: status $status" "$(< "$1.words")"
	[[ -s $1.why ]] || echo null > "$1.why"
	jq -r '.verdict, .remark, .notes[]? | values' "$1.why" >> "$1.words"
}

# Each tool has a clock of its own, so the loop's last sleep ties the log's to the loop's.
last_sleep_in() {
	rtview dump --json "$1" 2> /dev/null | grep -F '"TSTAMP_EV_SWITCH"' |
		jq -s --argjson planted "$planted" 'map(select(.args
			| .prev == $planted.control and .prev_state == "sleeping")) | last.ns'
}

# The log and the loop see each end of the cycle some microseconds apart, and QEMU may give
# the other CPU a turn in between.  A quarter of a period allows for that, and still tells
# the cycle from its neighbours, and from the hog's run of 1.8 ms.
gives_the_verdict() {
	ask "$1"
	[[ $(< "$1.why") != null ]] || fail "$(< "$1.words")"
	holds "$1.why" "control was late behind hog" '.unusual and .cause == "preempted"
		and .thread == {tid: $planted.control, comm: "control"}
		and .culprit == {tid: $planted.hog, comm: "hog"}'
	holds "$1.why" "the cycle has the planted time and length" '
		[.to_ns - .from_ns - $planted.length_ns,
		 $last_sleep - .from_ns - ($planted | .last_sleep_ns - .release_ns)]
		| all(fabs < 250e3)' --argjson last_sleep "$(last_sleep_in "$1")"
}

# is_complete FILE [OMISSION]: every switch and wake-up is there, so the verdict is no guess.
is_complete() {
	gives_the_verdict "$1"
	holds "$1.why" "the wait for hog is given as a fact" '[.. | objects
		| select(.cause == "preempted" and .other.tid == $planted.hog and .inferred == false)
		| .ns] | max > 1.25e6'
	rtview check --json "$1" > "$1.check" || fail "rtview check $1:" "$(< "$1.check")"
	holds "$1.check" "nothing was lost or contradicted" '.dropped == 0
		and (.contradictions == 0 or .omitted == [$omission])' --arg omission "${2:-}"
}

# An account of a whole thread may name the thread itself, since that blames no delay on it.
says_nothing_false() {
	holds "$1" "watchdog was on time" '.thread.tid != $planted.watchdog or .unusual != true'
	holds "$1" "control gets no all-clear" '.thread.tid != $planted.control or .unusual != false'
	holds "$1" "any culprit but hog is marked as a guess" '.cause as $cause
		| .thread.tid != $planted.control
		or (.culprit.tid | IN(null, $planted.hog))
		or (.culprit == .thread and .unusual == null)
		or any(.. | objects; .cause == $cause and .inferred)'
}

# lacks FILE REGEX: why names what is missing, whether or not it is told the thread.
lacks() {
	local thread

	for thread in '' "$(jq .control <<< "$planted")"; do
		ask "$1" ${thread:+--thread "$thread"}
		contains "$1.words" "$2"
		says_nothing_false "$1.why"
	done
}
