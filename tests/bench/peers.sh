# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154
# What the benchmarks that run tests/bench/tracers-guest have in common.

kernel=${KERNEL:-6.1}

# The log comes as standard input, since nobody may not be able to reach it.
unprivileged=()
((EUID)) || unprivileged=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

# events LOAD:TRACER:SIZE
events() {
	case $1 in
	*:rtmon*) "$build/bin/rtview" stats --json "$1" | jq 'if .dropped > 0 then
		error("events were dropped") else .events end' ;;
	# Run as root, trace-cmd would mount tracefs on this machine.
	*:trace-cmd*) chmod a+r "$1" && "${unprivileged[@]}" trace-cmd report -N /dev/stdin < "$1" |
		grep -cE '\[[0-9]+\]' ;;
	*:perf:*) perf report --stats -i "./$1" | awk '/SAMPLE events/ && !seen++ { print $3 }' ;;
	*:lttng:*) babeltrace2 "$1" | wc -l ;;
	esac
}

lttng_options() {
	local probes=(sched irq x86-irq-vectors signal power)

	"$top/tests/bench/build-lttng" "$kernel" "${probes[@]}" >&2
	printf ' -a %s' lttng lttng-sessiond /usr/lib/x86_64-linux-gnu/lttng/libexec /usr/share/xml/lttng
	printf ' -m lttng-%s' "${probes[@]/#/probe-}" ring-buffer-{metadata-client,metadata-mmap-client} \
		ring-buffer-{client-{,mmap-}{discard,overwrite},event-notifier-client} \
		counter-client-percpu-{32,64}-modular
}
