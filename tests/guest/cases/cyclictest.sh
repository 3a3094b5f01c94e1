# SPDX-License-Identifier: MIT
# Timer latencies agree with cyclictest's, in the same run.

programs=cyclictest

in_guest() {
	mkdir -p /dev/shm
	rtmond -o cyclic.rtm -- cyclictest -N -v -a1 -t1 -p80 -i 10000 -l 200 > samples
}

# Prints the median, the 99th percentile and the maximum of each, in nanoseconds.
both() {
	rtview stats --json cyclic.rtm > stats
	awk -F: '/^ *0: *[0-9]+: *[0-9]+$/ { print $3 }' samples | jq -cs --slurpfile stats stats '
		sort | {
			cyclictest: [.[length / 2 | ceil - 1], .[length * 0.99 | ceil - 1], .[-1]],
			rtmon: $stats[0].timer_latencies | map(select(.comm == "cyclictest"))
				| max_by(.tid) | [.median_ns, .p99_ns, .max_ns]
		}' | tee latencies
}

# cyclictest reads the clock after the switch, once the system call has returned.
check_cyclictest_sees_a_little_more() {
	both | jq -e '[.rtmon, .cyclictest] | transpose
		| all(.[0] <= .[1] + 20000) and .[0][0] > .[0][1] / 3' > /dev/null || fail "$(< latencies)"
}
