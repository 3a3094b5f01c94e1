# SPDX-License-Identifier: MIT
# Nothing waits for a CPU that a real-time task never leaves.

# A boot of its own, in which ftrace has not yet been used.
# Without nohz_full, a ksoftirqd that starves there can stall RCU on Linux 6.1.
machine='-b "nohz_full=2 isolcpus=2"'
programs=chrt

instances=/sys/kernel/tracing/instances

# step NAME FUNCTION: one that hangs runs the case out of time.
step() {
	"$2" "$1"
	echo "$1" >> finished
}

spin() {
	hog 2 > spinning &
	spinner=$!
	await test -s spinning
	rm spinning
}

its_cpu_alone() {
	attempt "$1" record "$1" --source tracefs -m signal -p 2 -t 0.2
}

from_above_the_spinner() {
	attempt "$1" chrt -f 99 taskset -c 2 rtmond -o "$1.rtm" --source tracefs -m signal -p 2 -t 0.2
}

every_cpu() {
	attempt "$1" record "$1" --source tracefs -m signal -- \
		sh -c "cat $instances/*/per_cpu/cpu[01]/buffer_size_kb"
}

no_instances() {
	[[ ! $(ls $instances) ]]
}

spinner_comes_later() {
	start "$1" --source tracefs -m signal
	spin
	stop
	no_instances
}

killed() {
	start "$1.cut" --source tracefs -m signal
	cat "/proc/$(pidof rtmon-cleanup)/oom_score_adj" > cleanup.score
	kill -KILL "$recorder"
	wait "$recorder" || true
	await no_instances
}

with_the_module() {
	record "$1" -m +vm -t 0.2
}

# A task that starves there holds up every grace period of RCU's task flavour.
loaded_beside_a_starved_task() {
	taskset -c 2 true &
	sleep 0.2
	# On arm64 ftrace waits for such a grace period in rmmod, as the manual says.
	if [[ $(uname -m) == x86_64 ]]; then
		rmmod rtmon
		insmod /rtmon.ko
	fi
	sleep 0.5
	record "$1" -- signals
	sleep 0.5
	record "$1" -- signals
}

in_guest() {
	local server=/sys/kernel/debug/sched/fair_server/cpu2/runtime

	touch finished
	echo -1 > /proc/sys/kernel/sched_rt_runtime_us
	# From that CPU: Linux 6.12 warns if the server is not running when it is changed.
	[[ ! -e $server ]] || taskset -c 2 sh -c "echo 0 > $server"
	spin
	step module with_the_module
	step alone its_cpu_alone
	step above from_above_the_spinner
	step every every_cpu
	step killed killed
	step loaded loaded_beside_a_starved_task
	kill $spinner
	wait $spinner || true
	step later spinner_comes_later
	kill $spinner
}

check_the_module() {
	contains finished '^module$'
}

check_loading_the_module_there() {
	contains finished '^loaded$'
	expect loaded 'ev("SIGRETURN") | map(select(.comm == "signals")) | length' 102
}

check_tracefs_records_that_cpu_and_says_that_its_buffer_is_smaller() {
	contains finished '^alone$'
	contains alone.said "CPU 2 keeps ftrace's own buffer of [0-9]+K" '^status 0$'
}

check_the_other_cpus_get_their_buffers() {
	contains finished '^every$'
	[[ $(jq -cs 'map(. >= 4096)' every.facts) == '[true,true]' ]] || fail "$(< every.facts)"
}

check_rtmond_may_run_on_that_cpu() {
	contains above.said '^status 0$'
}

check_the_oom_killer_does_not_prefer_the_cleanup() {
	contains cleanup.score '^0$'
}

check_kill_9() {
	contains finished '^killed$'
}

check_a_spinner_that_starts_during_the_recording() {
	contains finished '^later$'
}
