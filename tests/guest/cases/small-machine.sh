# SPDX-License-Identifier: MIT
# rtmond never costs the recorded program its memory.

machine='-c 1 -q "-m 256M"'

available_mib() {
	awk '/^MemAvailable/ { print int($2 / 1024) }' /proc/meminfo
}

# take MIB: returns once $program has that much.
take() {
	hoard "$1" > /tmp/taken &
	program=$!
	read -r < /tmp/taken
}

release() {
	kill "$program"
	wait "$program" || (($? == 143))
}

in_guest() {
	local flooder

	mkfifo /tmp/taken
	take $(($(available_mib) - 50))
	flood 1000000000 &
	flooder=$!
	attempt ring rtmond -o refused.rtm --ring 64M -t 5
	attempt hold rtmond -o refused.rtm --hold 1G -t 5
	attempt buffer rtmond -o refused.rtm -b 64M -t 5
	# This file system is memory, and has no limit of its own.
	mkdir /ram
	mount -t ramfs none /ram
	attempt ramfs rtmond -m signal,syscall --all-args -o /ram/full.rtm
	umount /ram
	kill "$flooder"
	release

	start victim --ring 32M -o /tmp/victim.rtm
	take $(($(available_mib) + 20))
	wait "$recorder" || echo "status $?" > victim.said
	release

	mount -t cgroup2 none /sys/fs/cgroup
	echo +memory > /sys/fs/cgroup/cgroup.subtree_control
	mkdir -p /sys/fs/cgroup/{limited,limited/inner}
	echo 32M > /sys/fs/cgroup/limited/memory.max
	echo $$ > /sys/fs/cgroup/limited/inner/cgroup.procs
	attempt cgroup rtmond -o refused.rtm --ring 40M -t 5
	record fits --ring 4M -- flood 100
}

check_memory_that_is_not_free_is_refused() {
	contains ring.said 'needs .* of memory.*smaller --ring' '^status 1$'
	contains hold.said 'needs 1.0 GiB of memory.*smaller --hold' '^status 1$'
	contains buffer.said 'needs 64.0 MiB of memory.*smaller -b' '^status 1$'
	contains cgroup.said 'needs .* of memory.*smaller --ring' '^status 1$'
	[[ ! -e refused.rtm ]]
}

check_a_log_in_memory_stops_short_of_the_programs() {
	contains ramfs.said 'No space left.*memory that programs need' '^status 1$'
}

check_the_oom_killer_takes_rtmond_and_not_the_larger_program() {
	contains victim.said '^status 137$'
}
