# SPDX-License-Identifier: MIT
# rtmond stays off an isolated CPU, and sends it no interrupt.

machine='-b "isolcpus=2 nohz_full=2"'

# RCU reschedules a busy CPU whoever records, which may then raise irq_work on itself.
# So those two are left to the checks of the log.
ipis() {
	awk '/(CAL|TLB|IPI1):/ { sum += $4 } END { print sum }' /proc/interrupts
}

in_guest() {
	local before loop tracing=/sys/kernel/tracing

	echo 1 > $tracing/events/workqueue/workqueue_execute_start/enable
	taskset -c 2 flood 1000000000 &
	loop=$!
	taskset -pc 0,1 $$
	# The loop's own start changes that CPU's vmstat counters, which the kernel then
	# sends a worker to collect, once a second until they have settled.
	sleep 3
	start quiet -m task,intr,user
	before=$(ipis)
	fact quiet recorder "$recorder"
	fact quiet loop "$loop"
	grep -h Cpus_allowed_list "/proc/$recorder"/task/*/status > allowed

	taskset -c 0 pingpong 2000 > /dev/null
	mark undisturbed
	# The kernel undoes some of a start's work a second later.
	sleep 2
	fact quiet ipis $(($(ipis) - before))
	mark end
	stop
	kill "$loop"

	# Even when it was started there.
	taskset -pc 0-2 $$
	start anywhere -m signal,profile
	grep -h Cpus_allowed_list "/proc/$recorder"/task/*/status >> allowed
	sleep 2
	stop
	cp $tracing/trace work
	echo 0 > $tracing/events/enable
}

check_rtmond_stays_off() {
	[[ $(cut -f2 allowed | sort -u) == 0-1 ]] || fail "$(< allowed)"
	expect quiet 'on(2) | map(select(.pid == fact.recorder)) | length' 0
}

check_it_sends_no_interrupt() {
	expect quiet fact.ipis 0 \
		'phase("undisturbed") | ev("WAKING") | having({target_cpu: 2})
		 | map(select(.pid == fact.recorder))' '[]' \
		'phase("undisturbed") | ev("FLUSH") | length > 0' true \
		'(on(2) | ev("INTRENTRY") | having({name: "irq_work"}) | length) < (ev("FLUSH") | length)' true
}

# This work interrupts every CPU, a second after a task's last perf event
# closes. A slow start may hide that from the count above.
check_a_start_leaves_the_kernel_no_code_to_patch() {
	grep -q workqueue_execute_start work || fail "no work was traced"
	! grep perf_sched_delayed work
}

# The task was on that CPU before the start, so only the snapshot can name it.
check_a_task_that_never_switches_is_known() {
	rtview stats --json quiet.rtm | jq -e --slurpfile facts quiet.facts \
		'.threads[] | select(.tid == ($facts | add).loop) | .comm == "flood" and .run_ns > 1e9'
}
