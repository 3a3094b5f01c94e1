# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the text of stats puts first, and what it folds.

# turn MS TID PRIO POLICY RUN_US: the thread is woken, and runs 10 us later.
turn() {
	echo "$1ms cpu0 waking target=$2 prio=$3 by=hardirq"
	echo "$1.01ms cpu0 switch next=$2 next_prio=$3 next_policy=$4 prev_prio=121"
	echo "$(($1 * 1000 + 10 + $5))us cpu0 switch next=0 next_prio=121 prev_prio=$3 prev_state=sleeping"
}

# Thirty busy threads, a boosted one, and two real-time ones that hardly run.  One of
# those ends as a normal thread.  Interrupt 8 has the least total and the longest time.
crowd() {
	local i

	{
		for ((i = 1; i <= 8; i++)); do
			echo "0 note label label=$i kind=device irq=$i name=card$i"
		done
		for ((i = 100; i < 130; i++)); do
			echo "0 note task tid=$i pid=$i comm=busy$i state=sleeping"
		done
		echo 0 note task tid=10 pid=10 comm=logic state=sleeping
		echo 0 note task tid=11 pid=11 comm=servo state=sleeping
		echo 0 note task tid=12 pid=12 comm=boosted state=sleeping
		echo 0 cpu0 context tid=0
		for ((i = 100; i < 130; i++)); do
			turn "$i" "$i" 121 0 $((i * 5))
		done
		turn 200 10 50 fifo 9
		turn 201 11 20 fifo 5
		turn 202 11 20 fifo 5
		turn 203 11 121 0 5
		turn 204 12 20 0 5
		for ((i = 0; i < 28; i++)); do
			echo "$((300 + i))ms cpu0 intrentry name=$((i % 7 + 1))"
			echo "$((300 + i)).1ms cpu0 intrexit name=$((i % 7 + 1))"
		done
		echo 400ms cpu0 intrentry name=8
		echo 400.2ms cpu0 intrexit name=8
	} | mklog crowd.rtm
}

test_stats_leads_with_the_realtime_threads() {
	crowd
	rtview stats crowd.rtm > said
	equal "$(awk -v RS= 'NR == 2' said | awk '{ print $1, $3, $4 }' | xargs)" \
		'real-time tid priority servo FIFO 80 logic FIFO 50'
	equal "$(grep -o '^busy[0-9]*' said | xargs)" 'busy129 busy128 busy127 busy126 busy125'
	contains said '^servo 11 +3 ' '^irq 8 card8 ' '^--all adds 26 more threads, 33 more rows of timings'
	(($(wc -l < said) < 40)) || fail "it has $(wc -l < said) lines"
}

test_stats_folds_nothing_on_request() {
	crowd
	rtview stats crowd.rtm --all > said
	equal "$(grep -c '^busy' said) $(grep -c '^irq ' said) $(grep -c -e --all said)" '60 8 0'
	contains said '^TSTAMP_EV_SWITCH +70$'
	rtview stats crowd.rtm --thread busy100 > said
	contains said '^busy100 +100 ' '^busy100 100 +1 ' '^TSTAMP_EV_SWITCH '
	equal "$(rtview stats crowd.rtm --json | jq -c '[.threads, .wakeup_latencies] | map(length)')" '[33,33]'
}
