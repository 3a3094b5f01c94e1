# SPDX-License-Identifier: MIT
# A suspend moves the cycle counter ahead, which must cost a long recording nothing.

in_guest() {
	local flight

	is_x86 || { record none -- true && return; }
	start ring --ring 8M --after 0
	flight=$recorder
	start turn --rotate-time 0.3 --keep 1000
	cp "$(type -P flood)" /tmp/before
	cp /tmp/before /tmp/after
	# The counter's rate must be known well enough to reach across the suspend.
	sleep 1
	/tmp/before 11
	suspend_machine
	/tmp/after 22
	kill -USR1 "$flight"
	await test -s ring-0001.rtm
	stop
	stop "$flight"
}

check_both_sides_of_it_are_kept() {
	local log

	x86_only "suspend to RAM in QEMU"
	for log in turn-*.rtm; do rtview dump --json "$log"; done > turn.json
	for log in ring-0001 ring turn; do
		expect $log 'having({sig: 28}) | tally(.comm)' '[["after", 22], ["before", 11]]'
	done
}
