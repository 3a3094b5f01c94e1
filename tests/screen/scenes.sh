# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The logs that the tests browse, as scripts for mklog.  Times are microseconds.

# at TIME LINE...
at() {
	echo "$1us ${*:2}"
}

# task TID PID NAME [FIELD=VALUE]...
task() {
	at 0 note task "tid=$1 pid=$2 ns_tid=$1 comm=$3 state=sleeping" "${@:4}"
}

# interrupt TIME CPU intrentry|tick LABEL LENGTH
interrupt() {
	at "$1" "cpu$2 $3 name=$4"
	at $(($1 + $5)) "cpu$2 intrexit name=$4"
}

# runs TIME CPU TID PRIO STATE: a switch that leaves the last task in STATE.
runs() {
	at "$1" "cpu$2 switch next=$3 next_prio=$4 prev_state=$5 prev_prio=255"
}

# wakes TIME CPU TID PRIO [BY]
wakes() {
	at "$1" "cpu$2 waking target=$3 prio=$4 target_cpu=$2 by=${5:-task}"
}

in_time_order() {
	sort -s -n -k1,1
}

# cycle DUE START NUMBER: the timer wakes victim, which works for 2 ms.
cycle() {
	at "$1" cpu1 tick name=1
	wakes $(($1 + 5)) 1 101 50 hardirq
	at $(($1 + 10)) cpu1 intrexit name=1
	runs "$2" 1 101 50 "$([[ $2 == 70000 ]] && echo sleeping || echo runnable)"
	at $(($2 + 100)) user100.101 span_begin cpu=1 name=step
	at $(($2 + 500)) user100.101 user cpu=1 id=7 "qual=$3,0x41424344,8,0"
	at $(($2 + 600)) user100.101 counter cpu=1 name=backlog "value=$(($3 * $3))"
	at $(($2 + 1900)) user100.101 span_end cpu=1
	runs $(($2 + 2000)) 1 0 121 sleeping
}

story_of_cpu1() {
	local n

	for n in 1 2 3 8 9; do
		cycle $((n * 10000)) $((n * 10000 + 50)) "$n"
	done
	wakes 38000 1 200 20
	runs 38010 1 200 20 runnable
	cycle 40000 70000 4
}

story_of_cpu0() {
	local time

	for ((time = 2500; time < 100000; time += 5000)); do
		interrupt "$time" 0 tick 1 10
	done
	interrupt 34000 0 intrentry 2 400
	wakes 3000 0 300 121
	runs 3010 0 300 121 runnable
	at 5000 cpu0 fork child=301 ns_tid=301 comm=bash
	wakes 5010 0 301 121
	at 6000 cpu0 syscall_begin nr=61 args=1,2
	runs 14000 0 301 121 sleeping
	at 15000 cpu0 rename target=301 comm=true
	at 20000 cpu0 exit code=3
	wakes 24000 0 300 121
	at 24010 cpu0 sigsend sig=17 target=300
	runs 25000 0 300 121 zombie
	at 25500 cpu0 syscall_end nr=61 ret=301
	at 26000 cpu0 sigrecv sig=17 handler=0x401000 action=handler
	at 30000 cpu0 sigreturn
	runs 31000 0 0 121 sleeping
	wakes 44000 0 400 121
	runs 44010 0 400 121 runnable
	runs 46000 0 0 121 io
	wakes 54000 0 30 121
	runs 54010 0 30 121 runnable
	wakes 73000 0 400 121
	runs 74000 0 400 121 idle
	runs 76000 0 0 121 stopped
}

# A hog makes one of victim's cycles 30 ms late, while CPU 0 has a bit of all.
scene_story() {
	echo fact cpus 0-1
	at 0 note label label=1 kind=tick level=6 name=timer
	at 0 note label label=2 kind=device level=12 irq=24 name=eth0
	task 30 30 kworker/0:1 kernel=1
	task 100 100 loop
	task 101 100 victim policy=fifo prio=50
	task 200 200 hog policy=fifo prio=20
	task 300 300 bash
	task 400 400 dd
	task 600 600 sleeper
	at 0 cpu0 context tid=0
	at 0 cpu1 context tid=0
	{ story_of_cpu0 && story_of_cpu1; } | in_time_order
	at 100000 end
}

# 256 CPUs and 10,000 tasks.
scene_crowd() {
	echo fact cpus 0-255
	awk 'BEGIN {
		for (n = 0; n < 10000; n++)
			print 0, "note task tid=" 1000 + n, "pid=" 1000 + n,
				"comm=job" n, "state=sleeping"
		for (n = 0; n < 256; n++)
			print 0, "cpu" n, "context tid=0"
		for (n = 0; n < 10000; n++)
			print n + 1 "us cpu" n % 256, "switch next=" 1000 + n,
				"next_prio=121 prev_state=sleeping prev_prio=121"
	}'
}

# One signal, one user event, one long interrupt and one loss, in 300,000 events.
scene_haystack() {
	at 0 note label label=1 kind=tick level=6 name=timer
	task 10 10 ping
	task 11 11 pong
	at 0 cpu0 context tid=10 pid=10 comm=ping
	awk 'BEGIN {
		for (n = 1; n <= 100000; n++) {
			t = n * 100
			print t "us cpu0 tick name=1"
			print t + (n == 20000 ? 50 : 2) "us cpu0 intrexit name=1"
			print t + 60 "us cpu0 switch next=" 10 + n % 2,
				"next_prio=121 prev_state=runnable prev_prio=121"
			if (n == 40000)
				print t + 70 "us cpu0 sigsend sig=10 target=11"
			if (n == 60000)
				print t + 70 "us user10.10 user cpu=0 id=9"
			if (n == 80000)
				print t + 70 "us cpu0 dropped count=12 to_ns=" t + 90 "us"
		}
	}'
}

# Names that would take over a terminal, and a loss of 20 ms.
scene_odd() {
	task 10 10 '\x1b[2J\x1b]0;own\x07'
	task 11 11 'bad\xff\xc2\x9b'
	task 12 12 '制御ループ'
	at 0 cpu0 context tid=0
	runs 1000 0 10 121 runnable
	runs 20000 0 11 121 sleeping
	runs 40000 0 12 121 sleeping
	at 60000 cpu0 dropped count=1234 to_ns=80ms
	at 80000 cpu0 context tid=12 pid=12 'comm=制御ループ'
	runs 90000 0 0 121 sleeping
	at 100000 end
}

# Short runs, but for one where the task's name would be written.
scene_peak() {
	local time

	task 10 10 steady
	at 0 cpu0 context tid=0
	for ((time = 0; time < 77000; time += 1000)); do
		runs $((time + 100)) 0 10 121 runnable
		runs $((time + (time == 3000 ? 850 : 200))) 0 0 121 sleeping
	done
	at 76999 end
}

# relay TIME HOLD: slow waits for a lock, whose holder waits HOLD for a hog.
relay() {
	wakes "$1" 0 11 50 hardirq
	runs $(($1 + 10)) 0 11 50 runnable
	at $(($1 + 20)) user11.11 user cpu=0 id=1
	at $(($1 + 30)) cpu0 syscall_end nr=230
	at $(($1 + 40)) cpu0 syscall_begin nr=202 args=0x1000,0,2
	wakes $(($1 + 50)) 0 12 90
	wakes $(($1 + 60)) 0 13 70
	runs $(($1 + 70)) 0 13 70 sleeping
	at $(($1 + 80)) cpu0 syscall_begin nr=0 args=3
	runs $(($1 + $2)) 0 12 90 sleeping
	at $(($1 + $2 + 10)) cpu0 syscall_begin nr=202 args=0x1000,1,1
	wakes $(($1 + $2 + 20)) 0 11 50
	runs $(($1 + $2 + 30)) 0 11 50 sleeping
	at $(($1 + $2 + 40)) cpu0 syscall_end nr=202
	at $(($1 + $2 + 50)) cpu0 syscall_begin nr=230 args=1,1
	runs $(($1 + $2 + 60)) 0 0 121 sleeping
}

# A priority inversion, whose three tasks have lanes and lie among 40 others.
scene_inversion() {
	local n

	echo fact cpus 0-1
	task 11 11 slow policy=fifo prio=50
	task 12 12 holder policy=fifo prio=90
	task 13 13 medium policy=fifo prio=70
	for n in {100..139}; do
		task "$n" "$n" bystander
	done
	at 0 cpu0 context tid=0
	at 0 cpu1 context tid=0
	for n in {100..139}; do
		runs $((n * 10)) 1 "$n" 121 sleeping
		at $((n * 10 + 1)) "user$n.$n" user cpu=1 id=1
	done
	runs 1400 1 0 121 sleeping
	for n in {1..9}; do
		relay $((n * 10000)) $((n == 5 ? 8000 : 100))
	done
	at 100000 end
}

# The frame scheduler's dispatcher is once later than the loop beside it.
scene_dispatcher() {
	local n

	task 11 10 frs/0 policy=fifo prio=10
	task 12 12 steady policy=fifo prio=50
	at 0 cpu0 context tid=0
	at 10 user10.10 dispatch cpu=0 background=1
	for n in {1..9}; do
		wakes $((n * 10000)) 0 11 10 hardirq
		runs $((n * 10000 + 10)) 0 11 10 runnable
		runs $((n * 10000 + (n == 5 ? 4000 : 100))) 0 0 121 sleeping
		wakes $((n * 10000 + 5000)) 0 12 50 hardirq
		runs $((n * 10000 + 5010)) 0 12 50 runnable
		runs $((n * 10000 + 5100)) 0 0 121 sleeping
	done
	at 100000 end
}

# A thread whose name the kernel cut, and a busier child that began with it.
scene_namesake() {
	task 10 10 a_very_long_nam
	at 0 cpu0 context tid=10 pid=10
	at 10 cpu0 fork child=11 ns_tid=11 comm=a_very_long_nam
	runs 20 0 11 121 sleeping
	at 30 cpu0 rename target=11 comm=child
	at 1000 end
}

scene_sample() {
	task 10 10 reader
	at 0 note kernel_object object=0 name=kernel
	at 0 note kernel_symbol start=0xffffffff81000000 size=256 name=vfs_read
	at 0 note kernel_symbol start=0xffffffff81000100 size=256 name=ksys_read
	at 0 note stack stack=1 kernel_frames=2 frames=0xffffffff81000010,0xffffffff81000120
	at 0 cpu0 context tid=10 pid=10 comm=reader
	at 500 cpu0 sample_kernel tid=10 pid=10 address=0xffffffff81000010 stack=1
	at 1000 end
}

scene_empty() {
	at 0 end
}

# Interrupts notch the bar of a task that never leaves its CPU.
scene_notched() {
	echo fact cpus 0
	at 0 note label label=1 kind=tick level=6 name=timer
	task 10 10 steady
	at 0 cpu0 context tid=10 pid=10
	interrupt 30000 0 tick 1 250
	interrupt 60000 0 tick 1 250
	at 100000 end
}
