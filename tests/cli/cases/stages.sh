# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The stages of a chain in rtview cycles.  tests/unit/loops/handoffs.c has more chains.

# hand US FROM TO: FROM wakes TO and sleeps.  A thread's tid is also its priority.
hand() {
	echo "$1us cpu0 waking target=$3 prio=$3 by=task"
	echo "$1us cpu0 switch next=$3 next_prio=$3 next_policy=fifo prev_prio=$2 prev_state=sleeping"
}

# chain THREADS [SLOW_US]: a timer and then threads 10, 11, ..., which each run for 50 us.
# In cycle 100, thread 11 runs for SLOW_US more, and the releases of that time queue up.
chain() {
	local last=$((9 + $1)) slow=${2:-0} i tid us

	{
		echo 0 note label label=1 kind=tick level=6 name=timer
		echo 0 note label label=2 kind=function name=hrtimer_wakeup
		for ((tid = 10; tid <= last; tid++)); do
			echo "0 note task tid=$tid pid=10 comm=step$tid state=sleeping"
		done
		echo 0 cpu0 context tid=0
		for ((i = 1; i <= 200; i++)); do
			us=$((i * 1000 + 50))
			echo "${us}us cpu0 tick name=1"
			echo "${us}us cpu0 timer function=2 late_ns=50us"
			echo "${us}us cpu0 waking target=10 prio=10 by=hardirq"
			echo "${us}us cpu0 intrexit name=1"
			if ((slow > 1000 && i == 101)); then
				queue_up "$us" "$slow"
				continue
			fi
			echo "${us}us cpu0 switch next=10 next_prio=10 next_policy=fifo prev_prio=121"
			for ((tid = 10; tid < last; tid++)); do
				us=$((us + 50 + (i == 100 && tid == 11 ? slow : 0)))
				hand "$us" "$tid" $((tid + 1))
			done
			((slow > 1000 && i == 100)) ||
				echo "$((us + 50))us cpu0 switch next=0 next_prio=121 prev_prio=$last prev_state=sleeping"
		done
		echo 200.9ms end
	} | mklog chain.rtm
}

# queue_up US SLOW_US: thread 10 preempts 11, which then serves both releases in one run.
queue_up() {
	echo "$1us cpu0 switch next=10 next_prio=10 next_policy=fifo prev_prio=11 prev_state=preempted"
	echo "$(($1 + 50))us cpu0 switch next=11 next_prio=11 next_policy=fifo prev_prio=10 prev_state=sleeping"
	echo "$(($1 + $2 - 750))us cpu0 switch next=0 next_prio=121 prev_prio=11 prev_state=sleeping"
}

stages_of() {
	rtview cycles chain.rtm --deadline 600us --json --thread "$1" | jq -c ".threads[0].stages | $2"
}

test_stages_share_out_the_response() {
	chain 3 600
	equal "$(stages_of 12 'map([.kind, .tid, .usual_ns, .usual_share, .worst_ns])')" \
		'[["timer",null,50000,0.25,50000],["thread",10,50000,0.25,50000],["thread",11,50000,0.25,650000],["thread",12,50000,0.25,50000]]'
	equal "$(stages_of 12 'map(.late_share * 1000 | round) | [.[2], add]')" '[813,1000]'
	equal "$(stages_of 10 .)" '[]'
	rtview cycles chain.rtm --deadline 600us > said
	contains said '^    step11 11 +50.0 us +25.0% +650 us +81.3%$'
	equal "$(grep -c '^    stage ' said)" 1
}

test_stages_keep_queued_work_apart_and_call_it_inferred() {
	chain 2 1600
	equal "$(stages_of 11 'map([.kind, .inferred])')" \
		'[["timer",false],["thread",false],["thread",true],["queued",true]]'
	equal "$(stages_of 11 'map(.late_share * 1000 | round) | add')" 1000
	rtview cycles chain.rtm --deadline 600us > said
	contains said '^    queued \(inferred\) ' 'is not divided'
}

test_stages_of_a_long_chain_still_add_up() {
	chain 10
	equal "$(stages_of 19 '[(map(.usual_ns) | add), (.[-2:] | map([.kind, .usual_ns]))]')" \
		'[550000,[["further",150000],["thread",50000]]]'
}
