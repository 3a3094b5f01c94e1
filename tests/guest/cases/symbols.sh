# SPDX-License-Identifier: MIT
# Names for the code of processes that come and go, and for the kernel's.

in_guest() {
	local bin deep

	bin=$(dirname "$(command -v loader)")
	cp "$bin"/plugin-{pump,valve}.so /tmp
	record short -m task,signal -- loader /tmp/plugin-{pump,valve}.so
	record kernel -m alloc -- loader

	# More mappings than the ring holds, while rtmond is stopped.
	deep=/tmp$(printf '/%0200d' {1..10})
	mkdir -p "$deep"
	cp /tmp/plugin-pump.so "$deep"
	start missed -m task,signal
	kill -STOP "$recorder"
	# shellcheck disable=SC2046
	taskset -c 1 loader $(for _ in {1..200}; do echo "$deep/plugin-pump.so"; done)
	kill -CONT "$recorder"
	await grown
	loader
	stop

	start hotplug -m task,signal
	echo 0 > /sys/devices/system/cpu/cpu1/online
	echo 1 > /sys/devices/system/cpu/cpu1/online
	sleep 2
	taskset -c 1 loader
	stop
}

# rtmond has taken in the full ring.
grown() {
	(($(stat -c %s missed.rtm) > 240000))
}

# handlers NAME [OPTION...]: the name of each SIGUSR1 handler that ran.
handlers() {
	rtview dump --json "${@:2}" "$1.rtm" 2> "$1.said" |
		jq -sc 'map(select(.event == "TSTAMP_EV_SIGRECV" and .args.sig == 10).args.symbol)'
}

is() {
	[[ $1 == "$2" ]] || fail "is  $1" "not $2"
}

own='"in_program+0x0","in_program+0x0","in_program+0x0","in_program+0x0"'

sysroot() {
	local bin

	bin=$(build_for "$kernel")/tests/guest/bin
	rm -rf root
	mkdir -p root/tmp "root$bin"
	cp "$bin/loader" "root$bin"
	cp "$bin/plugin-$1.so" root/tmp/plugin-pump.so
	cp "$bin/plugin-valve.so" root/tmp
}

check_dlopen_fork_exec_and_cxx_after_the_exit() {
	sysroot pump
	is "$(handlers short --sysroot root)" \
		'["pump::on_signal(int)+0x0","valve::on_signal(int)+0x0",'"$own]"
	expect short 'ev("SIGRECV") | having({sig: 10})[:2] | distinct(.args.handler) | length' 1
}

check_another_file_gives_no_name() {
	sysroot valve
	is "$(handlers short --sysroot root)" '[null,"valve::on_signal(int)+0x0",'"$own]"
	contains short.said 'root/tmp/plugin-pump.so is not the file that ran'
}

check_allocation_sites_come_from_the_log() {
	expect kernel 'ev("ALLOC") | [length > 0, all(.args.symbol)]' '[true, true]'
	(($(stat -c %s kernel.rtm) < 300000))
}

check_missed_mappings_give_no_name_and_rtmond_recovers() {
	sysroot pump
	cp root/tmp/plugin-pump.so root
	is "$(handlers missed --sysroot root | jq -c '[.[0], .[199], .[-1]]')" \
		'["pump::on_signal(int)+0x0",null,"in_program+0x0"]'
	contains missed.said 'missed some changes to mappings'
}

check_a_cpu_is_followed_again_once_it_is_back() {
	is "$(handlers hotplug | jq -c unique)" '["in_program+0x0"]'
}
