# SPDX-License-Identifier: MIT
# One planted workload, recorded by everyday command lines of rtmond, trace-cmd and perf.
# Each recording gives the planted verdict, or says what it lacks.

# shellcheck source=tests/guest/recordings.sh
. "$(dirname "${BASH_SOURCE[0]}")/../recordings.sh"

recording module is_complete 'rtmond --'
recording module_on_the_loops_cpu gives_the_verdict 'rtmond -p 1 --'
recording module_on_the_other_cpu 'lacks " -p\b"' 'rtmond -p 0 --'
recording tracefs is_complete 'rtmond --source tracefs --'

recording all_events is_complete 'trace-cmd record -e all'
recording sched is_complete 'trace-cmd record -e sched'
recording switches 'lacks "-e (sched:)?sched_wak"' 'trace-cmd record -e sched_switch'
recording wakeups 'is_complete migrations' 'trace-cmd record -e sched_switch -e sched_wakeup'
recording stacks is_complete 'trace-cmd record -e sched -T'
recording instances is_complete 'trace-cmd record -B one -e sched -B two -e sched_switch -e irq'
# The hog is there at both ends of the wait, but the filter hides what ran in between.
recording one_thread 'lacks " -[FP]\b"' 'trace-cmd record -e sched -F'
recording the_other_cpu 'lacks " -M\b"' 'trace-cmd record -M 1 -e sched'
# The file does not have the counter's rate, though in this guest a tick is a nanosecond.
recording counter 'lacks "x86-tsc| -C [a-z]|--tsc2nsec"' 'trace-cmd record -C x86-tsc -e sched'
recording our_manual is_complete 'trace-cmd record -e sched -e task -e irq -e irq_vectors \
	-e signal -e raw_syscalls -e hrtimer_start -e hrtimer_expire_entry -C mono'

recording perf_sched is_complete 'perf sched record'
recording perf_stacks is_complete 'perf record -a -g -e "sched:*"'
# Without -a, perf misses each switch from another task, such as idle, to the workload.
recording perf_one_process 'lacks " -a\b"' \
	'perf record -e sched:sched_switch -e sched:sched_wakeup'
