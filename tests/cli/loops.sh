# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Scripts a 1 kHz loop whose every figure is known, for the commands that judge a run.

# loop_script CYCLES [CYCLE=RIVAL:MICROSECONDS]...
# servo's cycle N is released at N ms, starts 10 us later, and works for 100 us and N % 10 ns.
# A RIVAL, the kernel thread hog or rival, keeps it from its CPU for so long more; "work" adds to its work.
# With "mask" or the name of a function, hog holds up its timer, and the function is on the stack.
# $tid, $name and $prio describe servo, and $extra has further lines, in their order.
loop_script() {
	echo 0 note label label=1 kind=tick level=6 name=timer
	echo 0 note label label=2 kind=function name=hrtimer_wakeup
	printf '%s\n' "0 note task tid=${tid:-10} pid=${tid:-10} comm=${name:-servo} state=sleeping" \
		"0 note task tid=11 pid=11 comm=${hog:-hog} state=sleeping kernel=1"
	echo 0 note task tid=12 pid=12 comm=rival state=sleeping kernel=1
	echo 0 cpu0 context tid=0
	awk -v cycles="$1" -v plans="${*:2}" -v tid="${tid:-10}" -v prio="${prio:-50}" '
	function at(ns, words) { printf "%.3fus cpu0 %s\n", ns / 1000, words }
	BEGIN {
		for (count = split(plans, list, " "); count; count--) {
			split(list[count], plan, /[=:]/)
			who[plan[1]] = plan[2]
			delay[plan[1]] = plan[3] * 1000
		}
		policy = prio < 100 ? "fifo" : "other"
		for (n = 1; n <= cycles; n++) {
			due = n * 1e6
			rival = who[n] == "rival" ? 12 : who[n] == "" || who[n] == "work" ? 0 : 11
			masked = rival == 11 && who[n] != "hog" ? delay[n] : 0
			if (rival) {
				at(due - 6000, "waking target=" rival " prio=" (rival + 9) " by=hardirq")
				at(due - 5000, "switch next=" rival " next_prio=" (rival + 9) " next_policy=fifo prev_prio=121")
			}
			at(due + masked + 1000, "tick name=1")
			at(due + masked + 2000, "timer function=2 late_ns=" (masked / 1000 + 2) "us")
			if (masked && who[n] != "mask")
				at(due + masked + 2000, "call_stack moment=late_timer mode=kernel delay_ns=" masked \
					" frames=\"" who[n] "+0x1c [card] < card_ioctl+0x40 [card]\"")
			at(due + masked + 3000, "waking target=" tid " prio=" prio " by=hardirq")
			at(due + masked + 4000, "intrexit name=1")
			start = due + 10000 + (rival ? delay[n] : 0)
			at(start, "switch next=" tid " next_prio=" prio " next_policy=" policy \
				(rival ? " prev_prio=" (rival + 9) " prev_state=sleeping" : " prev_prio=121"))
			at(start + 100000 + n % 10 + (rival ? 0 : delay[n]),
				"switch next=0 next_prio=121 prev_prio=" prio " prev_state=sleeping")
		}
	}'
	printf '%s\n' "${extra:-$1.9ms end}"
}

# loop_log LOG CYCLES [PLAN]...: of the boot $boot.
loop_log() {
	{
		printf '%s\n' 'fact host board' "fact boot ${boot:-one}"
		loop_script "${@:2}"
	} | mklog "$1"
}

# json_is FILTER VALUE: for the JSON in the file "out".
json_is() {
	jq -e "($1) == $2" out > /dev/null || fail "$1 is $(jq -c "$1" out), not $2"
}
