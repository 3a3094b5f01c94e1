# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets suite and kernel
# The scoreboard: the first answer of rtview why must equal a workload's own clock.
#
# A scenario is one line of a table, and becomes one check.  Its columns are:
#
#   name      of the check, and of its files
#   deadline  in microseconds
#   cause     the verdict's, or A/B for A on other kernels and B on PREEMPT_RT.  It is "-"
#             if several would be true, and "healthy" for a control.
#   culprit   the thread to blame, or "-"
#   unnamed   "same" if why must explain the same thread when none is named, or "any" if
#             another has as good a claim.  The verdict on that one is then checked.
#   workload  the arguments of the program scoreboard, which its main.c explains

declare -gA rows=()
scenario_names=()

# Only QEMU's newer PC gives its HPET an interrupt line that a program can use.
machine='-i -c 1'
[[ ${kernel:-} == *-arm64 ]] || machine+=' -q "-machine q35"'

# Reads a table from standard input.
scenarios() {
	local name row

	while read -r name row; do
		[[ $name != '#' ]] || continue
		rows[$name]=$row
		scenario_names+=("$name")
		eval "check_${name//-/_}() { score_scenario $name; }"
	done
}

# Without this feature, only the tick enforces a SCHED_DEADLINE runtime.
# with_hrtick COMMAND...
with_hrtick() {
	local features=/sys/kernel/debug/sched/features feature=HRTICK_DL

	# Linux 5.10 has it elsewhere, and under another name.
	[[ -e $features ]] || features=/sys/kernel/debug/sched_features feature=HRTICK
	if grep -qw $feature $features; then
		"$@"
	else
		echo $feature > $features
		"$@"
		echo NO_$feature > $features
	fi
}

record_scenarios() {
	local name words

	for name in "${scenario_names[@]}"; do
		read -ra words <<< "${rows[$name]}"
		[[ ${words[4]} != hpet ]] || is_x86 || continue
		record "$name" -q -- scoreboard "${words[@]:4}"
	done
}

# ask NAME OPTIONS...: keeps in NAME.answers what why says with each string of options.
ask() {
	local form words

	for form in "${@:2}"; do
		read -ra words <<< "$form"
		rtview why --json "$1.rtm" "${words[@]}" || echo '{"verdict": "rtview failed"}'
		echo "{\"form\": \"$form\"}"
	done > "$1.answers"
}

# judge NAME PROGRAM [JQ-OPTION...]: fails with the lines that PROGRAM makes of the answers.
# It may use scoreboard.jq, $fact from NAME.facts, and $log_start.
judge() {
	local lines start

	start=$(rtview stats --json "$1.rtm" | jq -r .start_monotonic_ns)
	lines=$(jq -rs --slurpfile facts "$1.facts" --argjson log_start "$start" "${@:3}" \
		"$(< "$suite/scoreboard.jq") (\$facts | add) as \$fact | answers | $2" "$1.answers")
	[[ ! $lines ]] || fail "$lines"
}

# score NAME THREAD DEADLINE CAUSE CULPRIT UNNAMED [JQ-OPTION...]: for a workload that has
# left its cycles in NAME.facts, with the number of any `untimed` ones.
score() {
	local named="--thread $2" deadline="--deadline $3us" cause=${4%/*}

	[[ $kernel != *-rt* ]] || cause=${4#*/}
	ask "$1" '' "$deadline" "$named" "$named $deadline" "$named --latency" "$named --latency $deadline"
	# shellcheck disable=SC2016 # jq's variables
	judge "$1" '{$thread, $deadline, $cause, $culprit, $unnamed, untimed: ($fact.untimed // 0)} as $row
		| ($fact.cycles | own_cycles($log_start)) as $cycles
		| ($cycles | wrong_scenario($row) | "the scenario is at fault: \(.)"),
		  report({$cause, $culprit} + ($cycles | own_figures($deadline)); wrong_answer($cycles; $row))' \
		--arg thread "$2" --argjson deadline "${3}000" --arg cause "$cause" --arg culprit "$5" \
		--arg unnamed "$6" "${@:7}"
}

score_scenario() {
	local words

	read -ra words <<< "${rows[$1]}"
	[[ ${words[4]} != hpet ]] || x86_only "an HPET"
	score "$1" loop "${words[@]::4}"
}

# beside_bursts NAME 'ARGUMENTS OF bursts' COMMAND...: records COMMAND, and keeps what it
# prints in NAME.said.  The times of the bursts go to NAME.facts.
beside_bursts() {
	local bursts

	# shellcheck disable=SC2086 # several arguments
	bursts $2 >> "$1.facts" &
	bursts=$!
	rtmond -q -o "$1.rtm" -- "${@:3}" > "$1.said"
	kill $bursts
	wait $bursts
}
