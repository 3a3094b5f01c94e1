# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# How stats shows the machine's settings.

# heading < FACTS: leaves the lines about the machine in the file `shown`.
heading() {
	{
		sed 's/^/fact /'
		echo 0 cpu0 context tid=0
		echo 1ms end
	} | mklog log.rtm
	rtview stats --all log.rtm | sed -n 's/^machine  //p' > shown
}

test_stats_shows_the_machine() {
	heading <<- 'EOF'
		hypervisor kvm
		isolated 2-3
		workqueue_cpus 0
		consoles ttyS0,tty0
		console_level all
		idle_state 0-3 2 133 off C6
		latency_limit 1 0
		frequency 0,2 800000 400000 4000000 ondemand
		frequency 1 0 400000 4000000 powersave
		irq_affinity 9 0-1
		cpu_quota 7,9 50000 100000 /sys/fs/cgroup/box
	EOF
	diff - shown <<- 'EOF'
		hypervisor: kvm
		isolated: CPUs 2-3
		unbound work: CPU 0
		consoles: ttyS0,tty0, with ignore_loglevel
		idle state 2 of CPUs 0-3: C6, left in 133 us, disabled
		idle latency limit of CPU 1: 0 ns
		governor of CPUs 0,2: ondemand, 400 to 4000 MHz, at first 800 MHz
		governor of CPU 1: powersave, 400 to 4000 MHz
		IRQ 9: CPUs 0-1
		quota of processes 7,9: 50.0 ms of every 100 ms, in /sys/fs/cgroup/box
	EOF
}

test_stats_shows_no_malformed_setting_of_the_machine() {
	heading <<- 'EOF'
		isolated 3-1
		idle_state 0 1
		latency_limit 0
		frequency x 1 1 1 ondemand
		irq_affinity 9 99999
		cpu_quota 7 5 0 /box
	EOF
	diff /dev/null shown
}

test_stats_escapes_the_machines_names() {
	printf '%s\e[2J\n' 'hypervisor ' 'consoles ' 'idle_state 0 0 1 on ' 'frequency 0 1 1 1 ' \
		'cpu_quota 1 1 1 /' | heading
	equal "$(grep -cF '\x1b[2J' shown)" 5
}

test_stats_keeps_a_large_machine_short() {
	local cpu

	for cpu in {0..99}; do
		echo "irq_affinity $(seq -s, "$cpu" 100 1999) $cpu"
	done | heading
	equal "$(wc -l < shown)" 9
	contains shown '^IRQs 0,100,[0-9,]*,\.\.\.: CPU 0$' '^and 92 more; see irq_affinity in the text form$'
}
