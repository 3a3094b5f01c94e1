# SPDX-License-Identifier: MIT
# System calls by name in each ABI, and the targets that narrow them.

# Leaves `syscalls` stopped before its first call, with its pid in $held.
hold() {
	(kill -STOP $BASHPID && exec syscalls >> "$1.facts") &
	held=$!
	await grep -q stopped "/proc/$held/status"
}

# Records the held program while another, which is no target, makes the same calls.
record_held() {
	start "$1" -m +syscall "${@:2}"
	syscalls > /dev/null
	kill -CONT "$held"
	wait "$held"
	stop
}

in_guest() {
	record calls -m +syscall -- syscalls
	record six -m syscall,user --all-args -- syscalls
	! is_x86 || record i386 -m +syscall -- i386-calls
	record off -- syscalls
	record children -m +syscall -- sh -c 'syscalls; syscalls; true'

	hold pid
	record_held pid --pid "$held"
	hold tid
	record_held tid --tid "$held"

	syscalls late > exec.facts &
	held=$!
	await grep -q stopped "/proc/$held/status"
	record_held exec --tid "$(basename -a "/proc/$held"/task/* | grep -vx "$held")"

	mkdir -p /cgroup
	mount -t cgroup2 none /cgroup
	mkdir -p /cgroup/target/inner
	hold cgroup
	echo "$held" > /cgroup/target/inner/cgroup.procs
	record_held cgroup --cgroup /cgroup/target
	umount /cgroup
}

getppids='ev("SYSCALL_BEGIN") | having({name: "getppid"})'

check_every_call_is_there() {
	local call='173, "aarch64"'

	! is_x86 || call='110, "x86_64"'
	expect calls 'phase("getppid") | by(fact.main) | map(select(.args.name == "getppid"))
		| tally([.event, .args.nr, .args.abi, .args.ret])' \
		'[[["TSTAMP_EV_SYSCALL_BEGIN", '"$call"', null], 300],
		  [["TSTAMP_EV_SYSCALL_END", '"$call"', fact.parent], 300]]'
}

check_arguments_and_errors() {
	expect calls 'having({name: "splice"}) | map(.args | .args // [.ret, .error])' \
		'[["0x65", "0x66"], [-9, "EBADF"]]'
	expect six 'ev("SYSCALL_BEGIN") | having({name: "splice"}) | map(.args.args)' \
		'[["0x65", "0x66", "0x0", "0x0", "0x5", "0x6"]]'
}

check_a_duration() {
	expect calls 'having({name: "clock_nanosleep"})
		| [.[1].args.duration_ns == .[1].ns - .[0].ns, .[1].args.duration_ns >= 2e7]' '[true, true]'
}

check_int_0x80_uses_the_other_table() {
	x86_only "int 0x80"
	expect calls 'phase("int80") | having({nr: 20}) | map(.args | [.name, .abi, .ret])' \
		'[["getpid", "i386", null], ["getpid", "i386", fact.main]]'
}

check_a_32_bit_program() {
	x86_only "a 32-bit test program"
	expect i386 'ev("SYSCALL_BEGIN") | having({abi: "i386"}) | tally(.args | [.nr, .name, .args[0]])' \
		'[[[1, "exit", "0x0"], 1], [[64, "getppid", "0x7"], 100]]'
}

check_a_signal_return_is_one_call() {
	expect calls 'having({name: "rt_sigreturn"}) | map(.event)' \
		'["TSTAMP_EV_SYSCALL_BEGIN", "TSTAMP_EV_SYSCALL_END"]'
}

check_the_class_is_off_by_default() {
	expect off 'ev("SYSCALL_BEGIN") | length' 0
}

check_a_command_with_its_children() {
	expect children "$getppids"' | map(select(.comm == "syscalls")) | tally(.pid) | map(.[1])' \
		'[350, 350]' 'ev("SYSCALL_BEGIN") | map(select(.args.name == "signalfd4")) | length' 0
}

check_a_process() {
	expect pid "$getppids | tally(.pid)" '[[fact.main, 350]]' \
		'ev("EXEC") | map(select(.comm == "syscalls")) | length' 2
}

check_a_thread() {
	expect tid "$getppids | tally(.tid)" '[[fact.main, 300]]'
}

check_a_thread_whose_exec_changes_its_tid() {
	expect exec "$getppids | tally(.tid)" '[[fact.main, 300]]'
}

check_a_cgroup() {
	expect cgroup "$getppids | tally(.pid)" '[[fact.main, 350]]'
}
