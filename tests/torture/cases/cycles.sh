# SPDX-License-Identifier: MIT
# Load, record and unload, again and again, under stress.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

machine+=$one_cpu

# Each class is attached in some, and each is left out of some.
choices=('-m +syscall' '-m vm,disk' '-m task,net --locks' '-m intr,alloc'
	'-m signal,timer,syscall --all-args')

in_guest() {
	local cycle

	stress fork switch signal mmap timer
	rmmod rtmon
	for ((cycle = 0; cycle < CYCLES; cycle++)); do
		insmod /rtmon.ko
		# shellcheck disable=SC2086 # words
		rtmond -q -o "$cycle.rtm" -b 64K -t 0.02 ${choices[cycle % ${#choices[@]}]}
		no_probes
		rmmod rtmon
		((cycle % 10)) || echo "cycle $cycle" > /dev/kmsg
	done
	insmod /rtmon.ko
	calm
	echo "$CYCLES" > cycles
}

check_each_cycle_left_a_log() {
	local logs=(*.rtm)

	((${#logs[@]} == $(< cycles) && $(total events "${logs[@]}") > 100 * ${#logs[@]}))
}
