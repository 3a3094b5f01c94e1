# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2154 # tests/guest/run has the other ends
# What the cases have in common, on the host and in the guest.

here=${build:-$BUILD}
machine="-b 'nohpet rcupdate.rcu_expedited=1 CYCLES=${CYCLES:-1000}'"
# Attaching a probe interrupts every CPU many times, which takes emulation seconds.
one_cpu=' -c 1'
programs="nice stress-ng ${BASH_SOURCE[0]} $here/tests/torture"
PATH=$PATH:$here/tests/torture

# stress STRESSOR...: keeps one of each running until `calm`.  They are niced, since
# emulation leaves little time to share.
stress() {
	local name options=(--temp-path /tmp --timeout 0 --cache-level 1 --mmap-bytes 1M --timer-freq 200)

	for name; do
		options+=("--$name" 1)
	done
	nice -n 19 stress-ng "${options[@]}" --verbose > stress.said 2>&1 &
	stressor=$!
	await has_started $#
}

has_started() {
	(($(grep -c ': started' stress.said) >= $1))
}

# It fails if the stress has ended by itself.
calm() {
	kill -INT "$stressor"
	wait "$stressor"
}

# total KEY LOG...: the sum of that figure of rtview stats.
total() {
	local log

	for log in "${@:2}"; do
		rtview stats --json "$log"
	done | jq -s "map(.$1) | add"
}
