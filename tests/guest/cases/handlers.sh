# SPDX-License-Identifier: MIT
# How a signal handler's end is known, and what is said where it is not.

tracing=/sys/kernel/tracing

machine_stops() {
	awk '$1 == "stop" { print $2 }' $tracing/kprobe_profile
}

# Taking a CPU offline stops the machine, which shows that the count works.
count_stops() {
	local before

	echo 'p:handlers/stop stop_machine_cpuslocked' >> $tracing/kprobe_events
	echo 1 > $tracing/events/handlers/enable
	before=$(machine_stops)
	record plain -- signals
	fact plain stops_by_recording $(($(machine_stops) - before))
	before=$(machine_stops)
	rmmod rtmon
	insmod /rtmon.ko
	fact plain stops_by_loading $(($(machine_stops) - before))
	echo 0 > /sys/devices/system/cpu/cpu1/online
	echo 1 > /sys/devices/system/cpu/cpu1/online
	fact plain stops_by_hotplug $(($(machine_stops) - before))
	echo 0 > $tracing/events/handlers/enable
	echo '-:handlers/stop' >> $tracing/kprobe_events
}

in_guest() {
	count_stops
	start first -m signal
	record second -m signal -- signals
	stop
	cp /sys/kernel/debug/kprobes/list idle.kprobes
	record jump -- late v-jump semaphore jump

	rmmod rtmon
	insmod /rtmon.ko skip=sigreturn
	attempt unhooked record unhooked -- signals
	rmmod rtmon
	insmod /rtmon.ko
}

check_a_recording_never_stops_the_machine() {
	expect plain fact.stops_by_recording 0 'fact.stops_by_hotplug > fact.stops_by_loading' true \
		'phase("handled") | ev("SIGRETURN") | by(fact.main) | length' 100
}

check_nor_does_loading_the_module() {
	[[ $kernel != @(5.10|6.1)?(-rt)-arm64 ]] || skip "preparing a kprobe stops this kernel"
	expect plain fact.stops_by_loading 0
}

check_each_of_two_recordings_has_the_returns() {
	local name

	for name in first second; do
		expect $name 'ev("SIGRETURN") | map(select(.comm == "signals")) | length' 102
	done
}

check_no_breakpoint_stays_between_recordings() {
	[[ $kernel != *-arm64 ]] || skip "the hook is no kprobe there"
	contains idle.kprobes rt_sigreturn
	! grep -v DISABLED idle.kprobes
}

check_work_after_siglongjmp_is_not_the_handlers() {
	rtview why --json --worst 3 jump.rtm --thread v-jump | jq -r '., .next_worst[] | .cause' > causes
	contains causes '^running$'
	! grep signal causes
}

check_without_the_hook_no_handler_is_shown() {
	contains unhooked.said 'lacks sigreturn'
	rtview convert plain.rtm -o plain.trace.json
	rtview convert unhooked.rtm -o unhooked.trace.json
	contains plain.trace.json 'signal handlers'
	! grep -o 'signal handlers' unhooked.trace.json
}
