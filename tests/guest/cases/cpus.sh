# SPDX-License-Identifier: MIT
# Chosen CPUs, CPUs that come and go, and two recordings at once.

online() {
	echo "$2" > "/sys/devices/system/cpu/cpu$1/online"
}

flood_each() {
	local cpu

	for cpu; do
		taskset -c "$cpu" flood $((100 + cpu))
	done
}

in_guest() {
	start all
	local first=$recorder
	start some -p 0,2 -m signal
	flood_each 0 1 2
	stop
	flood_each 1
	stop "$first"

	online 1 0
	start hotplug -m +vm
	flood_each 0 2
	online 1 1
	online 2 0
	flood_each 1
	online 2 1
	flood_each 2
	online 1 0
	taskset -c 2 mark back
	stop
	online 1 1
}

floods='ev("SIGSEND") | having({sig: 28}) | tally([.cpu, .comm])'

check_only_the_chosen_cpus_and_classes() {
	expect some "$floods" '[[[0, "flood"], 100], [[2, "flood"], 102]]' \
		'map(select(.event != "TSTAMP_EV_FLUSH")) | distinct([.cpu != 1, .event[:13]])' \
		'[[true, "TSTAMP_EV_SIG"]]'
}

check_a_recording_outlives_another() {
	expect all "$floods" '[[[0, "flood"], 100], [[1, "flood"], 202], [[2, "flood"], 102]]'
}

check_cpus_go_off_and_on() {
	expect hotplug "$floods" '[[[0, "flood"], 100], [[1, "flood"], 101], [[2, "flood"], 204]]'
}

check_nothing_runs_on_a_cpu_that_is_off() {
	local from

	expect hotplug 'ev("CPU_OFFLINE") | map(.args.target_cpu)' '[2, 1]'
	from=$(query hotplug 'ev("CPU_OFFLINE")[-1].ns / 1e9')
	rtview stats --json --from "$from" hotplug.rtm |
		jq -e '.cpus[1] | .unknown_ns > 0 and .kernel_thread_ns < 1000'
}

check_faults_on_a_cpu_that_came_back() {
	expect hotplug 'ev("FAULT_END") | map(select(.cpu > 0 and .comm == "mark" or .cpu == 1 and .comm == "flood"))
		| distinct(.cpu)' '[1, 2]'
}
