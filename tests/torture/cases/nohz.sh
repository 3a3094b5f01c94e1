# SPDX-License-Identifier: MIT
# A program that spins on a nohz_full CPU is not disturbed by a busy recording.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

machine="-b 'isolcpus=nohz,domain,managed_irq,2 nohz_full=2 irqaffinity=0,1'"

interrupts() {
	awk 'NR > 1 && $4 ~ /^[0-9]+$/ { sum += $4 } END { print sum }' /proc/interrupts
}

is_quiet() {
	local before

	before=$(interrupts)
	sleep 1
	[[ $(interrupts) == "$before" ]]
}

in_guest() {
	local spinner before

	taskset -c 2 bash -c 'while :; do :; done' &
	spinner=$!
	start busy -m +syscall,vm,disk,net,alloc --locks -a -b 16M
	await is_quiet
	before=$(interrupts)
	mark undisturbed
	taskset -c 0 getppids 10000
	sleep 3
	mark end
	fact busy interrupts $(($(interrupts) - before))
	stop
	kill "$spinner"
}

check_it_takes_no_interrupt_and_runs_nothing_else() {
	expect busy fact.interrupts 0 'phase("undisturbed") | on(2)' '[]' \
		'phase("undisturbed") | [length > 10000, (ev("FLUSH") | length > 5)]' '[true, true]'
}
