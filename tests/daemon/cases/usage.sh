# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # checks.sh sets these
# rtmond's command line.

# misuse REGEX OPTION...
misuse() {
	refuses 2 "$1" rtmond --source none "${@:2}"
	[[ ! -e rtmon.rtm ]]
}

test_a_bad_value_is_named() {
	misuse '-t: "soon" is not' -t soon
	misuse '-t: "0" is not a positive' -t 0
	misuse '-t: "nan" is not' -t nan
	misuse '"1K" is not a size from 64K to 1G' -b 1K
	misuse '"8Q" is not a size' -b 8Q
	misuse 'bogus' -m user,bogus
	misuse 'no CPU 1000' -p 1000
	misuse '-p: ' -p 3-1
	misuse '"12x" is not a list' --pid 12x
	misuse 'not a descriptor' --ready-fd 99
	misuse '"ebpf"' --source ebpf
}

test_a_bad_option_is_named() {
	misuse 'unknown option --frob' --frob
	misuse '-o needs a value' -o
	misuse '-o needs a value' -o ''
}

test_an_option_that_would_do_nothing_is_refused() {
	misuse 'cannot record the class syscall' -m +syscall
	misuse 'cannot record the class task' --locks
}

test_the_status_is_the_commands() {
	exits 42 rtmond --source none -- sh -c 'exit 42'
	# shellcheck disable=SC2016 # for the command
	exits 137 rtmond --source none -- sh -c 'kill -9 $$'
	exits 127 rtmond --source none -- no-such-command
	exits 126 rtmond --source none -- /dev/null
	exits 125 rtmond --source none -o no/such/dir.rtm -- touch ran
	[[ ! -e ran ]]
}

test_the_command_outlives_the_recording() {
	exits 3 rtmond --source none -t 0.05 -- sh -c 'sleep 0.5; exit 3'
	contains said 'waiting for sh to exit'
	rtview check rtmon.rtm
}

test_sigterm_reaches_the_command() {
	local status=0

	start log -- sleep 100
	kill -TERM "${recorder[log]}"
	wait "${recorder[log]}" || status=$?
	equal "$status" 143
	rtview check log.rtm
}
