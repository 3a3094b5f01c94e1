# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The width of what why prints, and the cause that it gives for a timely cycle.

# Two loops with long names, of which one is twice as wide as it has characters.
two_loops() {
	local due

	{
		echo 0 note task tid=1000010 pid=1000010 comm=制御ループ state=sleeping
		echo 0 note task tid=1000011 pid=1000011 comm=fifteen_letters state=sleeping
		echo 0 cpu0 context tid=0
		for ((due = 20; due <= 400; due += 20)); do
			echo "${due}ms cpu0 waking target=1000010 prio=50 by=hardirq"
			echo "${due}ms cpu0 waking target=1000011 prio=20 by=hardirq"
			echo "${due}ms cpu0 switch next=1000011 next_prio=20 prev_prio=121"
			echo "$((due + (due == 200 ? $1 : 1)))ms cpu0 switch next=1000010 next_prio=50 prev_prio=20 prev_state=sleeping"
			echo "$((due + (due == 200 ? $1 : 1))).5ms cpu0 switch next=0 next_prio=121 prev_prio=50 prev_state=sleeping"
		done
	} | mklog loops.rtm
}

test_why_wraps_to_columns_and_not_to_a_file() {
	local width

	export LC_ALL=C.UTF-8
	unset COLUMNS
	two_loops 15
	rtview why loops.rtm > whole
	(($(wc -L < whole) > 100)) || fail "a file's lines are wrapped"
	for width in 80 60; do
		COLUMNS=$width rtview why loops.rtm > wrapped
		(($(wc -L < wrapped) <= width)) || fail "a line is wider than $width"
		equal "$(sed '/^thread/,$d' wrapped | tr -s ' \n' ' ')" \
			"$(sed '/^thread/,$d' whole | tr -s ' \n' ' ')"
		contains wrapped 'worst' 'culprit' 'preempted +fifteen_letters 1000011$|^  fifteen_letters 1000011$'
	done
}

test_why_gives_the_cause_of_a_cycle_that_is_not_late() {
	two_loops 2
	rtview why loops.rtm --thread 1000010 --deadline 10ms > said
	contains said 'nothing unusual.* was ready for 2.00 ms behind fifteen_letters 1000011'
}

# grows READY_US: a loop runs for 1 ms, and in one cycle is first ready for that long.
grows() {
	local due late

	{
		echo 0 note task tid=10 pid=10 comm=victim state=sleeping
		echo 0 cpu0 context tid=0
		for ((due = 10000; due <= 200000; due += 10000)); do
			late=$((due == 100000 ? $1 : 0))
			echo "${due}us cpu0 waking target=10 prio=50 by=hardirq"
			echo "$((due + late))us cpu0 switch next=10 next_prio=50 prev_prio=121"
			echo "$((due + late + 1000))us cpu0 switch next=0 next_prio=121 prev_prio=50 prev_state=sleeping"
		done
	} | mklog "$1.rtm"
}

test_why_names_what_grew_unless_that_is_jitter() {
	grows 100
	grows 20
	equal "$(rtview why 100.rtm --deadline 5ms --json | jq -r .cause)" preempted
	equal "$(rtview why 20.rtm --deadline 5ms --json | jq -r .cause)" running
	equal "$(rtview why 100.rtm --deadline 500us --json | jq -r .cause)" running
}
