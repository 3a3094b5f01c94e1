# SPDX-License-Identifier: MIT
# CPUs go off and on, while one recording lasts and others start and stop.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

rounds=10

toggle() {
	local state cpu

	for state in 0 1; do
		for cpu in 1 2; do
			echo $state > /sys/devices/system/cpu/cpu$cpu/online
		done
	done
}

in_guest() {
	local round before

	start lasting -m task,vm -b 32M
	before=$(probes)
	stress mmap
	for ((round = 0; round < rounds; round++)); do
		rtmond -q -o "short-$round.rtm" -m vm -b 64K -t 0.05 &
		toggle
		wait $!
	done
	calm
	await has_probes "$before"
	taskset -c 1 touches 10
	taskset -c 2 touches 10
	stop
}

has_probes() {
	[[ $(probes) == "$1" ]]
}

check_each_departure_is_logged() {
	rtview dump lasting.rtm > lasting.txt
	[[ $(total dropped lasting.rtm) == 0 ]]
	[[ $(grep -c TSTAMP_EV_CPU_OFFLINE lasting.txt) == $((2 * rounds)) ]]
}

check_faults_are_recorded_afterwards() {
	rtview dump --json --thread touches lasting.rtm > lasting.json
	expect lasting 'ev("FAULT_END") | distinct(.cpu) - [0]' '[1, 2]'
}

check_recordings_began_meanwhile() {
	[[ -e short-$((rounds - 1)).rtm ]]
}
