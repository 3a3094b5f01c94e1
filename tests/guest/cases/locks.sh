# SPDX-License-Identifier: MIT
# Kernel lock contention: a terminal's second reader waits for the first's mutex.

read_terminal() {
	cat /dev/tty9 &
	await grep -q "^0 0x3 \|^40 0x1 0x3" "/proc/$!/syscall"
}

in_guest() {
	local first

	start locks --locks
	read_terminal
	first=$!
	read_terminal
	fact locks second $!
	kill $! "$first"
	wait $! "$first" || true
	stop
}
