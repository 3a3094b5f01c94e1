# SPDX-License-Identifier: MIT
# The case recorders, with command lines that are slow, or much like those that it has.

# shellcheck source=tests/guest/recordings.sh
. "$(dirname "${BASH_SOURCE[0]}")/../recordings.sh"

full_only=true

recording irqs is_complete 'trace-cmd record -e sched -e irq'
recording functions is_complete \
	'trace-cmd record -p function -l "*switch*" -l "hrtimer_*" -e sched'
recording all_threads gives_the_verdict 'trace-cmd record -e sched -F -c'
recording the_loops_cpu gives_the_verdict 'trace-cmd record -M 2 -e sched'
recording perf_record is_complete 'perf record -a -e "sched:*"'
