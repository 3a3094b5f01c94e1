# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Scripts of loops, for the tests of `rtview report`.

# loops_script [NAME=VALUE]...: each of the threads, from tid 100 on, has 1 ms of a period.
# A cycle starts 10 us after it is due, and ends after 60 us.  In every so many, the hog
# has masked interrupts for 300 us more, and in each later one for another 1 ns.
#   threads, cycles   how many (1, 100)
#   every             how often a thread's cycle is late (never)
#   functions         how many the hog masks them in, by turns (1)
#   frames            how deep its stacks are (2)
#   lost              the cycle of the first thread from which 5 ms are lost
#   victim, hog, code their names, with a script's escapes; a number follows the last
loops_script() {
	env threads=1 cycles=100 every=0 functions=1 frames=2 lost=0 victim=servo hog=netmgr code=poll_fifo "$@" awk '
	function at(ns, event) { printf "%.0fns cpu0 %s\n", ns, event }
	function cycle(due, tid, late,   delay, stack, i) {
		delay = late ? 305000 + lates++ : 5000
		if (late) at(due - 20000, "switch next=11 next_prio=121 prev_prio=121")
		at(due + delay, "tick name=1")
		at(due + delay, "timer function=2 late_ns=" delay "ns")
		if (late) {
			stack = ENVIRON["code"] (lates % ENVIRON["functions"]) "+0x1c [card]"
			for (i = 1; i < ENVIRON["frames"] + 0; i++) stack = stack " < " ENVIRON["code"] "_caller+0x8"
			at(due + delay, "call_stack moment=late_timer delay_ns=" delay "ns frames=\"" stack "\"")
		}
		at(due + delay, "waking target=" tid " prio=20 by=hardirq")
		at(due + delay + 1000, "intrexit name=1")
		at(due + delay + 5000, "switch next=" tid " next_prio=20 next_policy=fifo prev_prio=121 prev_state=" (late ? "sleeping" : "runnable"))
		at(due + delay + 55000, "switch next=0 next_prio=121 prev_prio=20 prev_state=sleeping")
	}
	BEGIN {
		threads = ENVIRON["threads"] + 0; every = ENVIRON["every"] + 0; lost = ENVIRON["lost"] + 0
		print "0 note label label=1 kind=tick level=6 name=timer"
		print "0 note label label=2 kind=function name=hrtimer_wakeup"
		print "0 note task tid=11 pid=11 comm=" ENVIRON["hog"] " state=sleeping"
		for (t = 0; t < threads; t++)
			print "0 note task tid=" 100 + t " pid=100 comm=" ENVIRON["victim"] " state=sleeping"
		print "0 cpu0 context tid=0"
		for (c = 1; c <= ENVIRON["cycles"] + 0; c++) {
			if (c == lost) {
				at(c * threads * 1e6 - 1e5, sprintf("dropped count=30 to_ns=%.0fns", (c + 5) * threads * 1e6 - 1e5))
				c += 5
				at(c * threads * 1e6 - 1e5, "context tid=0")
			}
			for (t = 0; t < threads; t++)
				cycle((c * threads + t) * 1e6, 100 + t, every && c % every == 0)
		}
		at(c * threads * 1e6 - 3e5, "tick name=1")
		at(c * threads * 1e6 - 2e5, "intrexit name=1")
	}'
}
