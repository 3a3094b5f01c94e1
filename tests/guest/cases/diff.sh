# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016 # jq has variables of its own
# rtview diff reads a cure the right way round, and two runs of one workload as the same.

# shellcheck source=tests/guest/runs.sh
. "$(dirname "${BASH_SOURCE[0]}")/../runs.sh"

own_modules=tests/guest/kmod

in_guest() {
	insmod /badcard.ko
	record_pipeline outranked logger
	record_pipeline outranked-again logger
	record_pipeline demoted 'logger demoted'
	record_pipeline demoted-again 'logger demoted'
	record_pipeline unlocked capture
	record_pipeline locked 'capture locked'
	record_pipeline checksum checksum
	rmmod badcard
}

# cures OLD NEW REASON: by the pipeline's own clock and by diff, which must know the reason.
# The end of a cycle that others queued behind is inferred, so one pass of the pipeline may be in it.
cures() {
	[[ $(own "$1" 'any(.output > 700000)') == true && $(own "$2" 'all(.output < 400000)') == true ]] ||
		fail "the scenario is at fault: $1 must have misses, and $2 none"
	improves actuator "$1.rtm" "$2.rtm"
	rtview diff --json --thread actuator "$1.rtm" "$2.rtm" > "$1-cured.json"
	agree "$1-cured.json" '.threads[0]
		| near("the old maximum"; .old.response.max_ns; $old | map(.output) | max; $error + $pass),
		near("the new maximum"; .new.response.max_ns; $new | map(.output) | max; $error),
		is("the old cause"; .old.causes | max_by(.worst_ns) | .reason; $reason)' \
		--slurpfile old "$1.times" --slurpfile new "$2.times" --arg reason "$3" \
		--argjson error "$error_ns" --argjson pass 100000
}

check_a_priority_fix_is_better() {
	cures outranked demoted preemptor
	rtview diff outranked.rtm demoted.rtm > priority.txt
	contains priority.txt 'went +preempted, logger'
}

# The sensor outranks logger in both runs.
check_a_thread_that_the_fix_left_alone_is_the_same() {
	diff_says same sensor outranked.rtm demoted.rtm
}

check_mlockall_is_better() {
	cures unlocked locked fault
}

check_two_runs_of_one_workload_are_the_same() {
	local name thread

	for name in outranked demoted; do
		for thread in sensor filter actuator; do
			diff_says same $thread $name.rtm $name-again.rtm
			diff_says same $thread $name-again.rtm $name.rtm
		done
	done
}

# Debian's 6.1 does not preempt its own code.
across_kernels_preempt_rt_is_better_beside_a_slow_driver() {
	needs_kernels 6.1 6.12-rt
	cures 6.1/diff/checksum 6.12-rt/diff/checksum nonpreemptible
	rtview diff {6.1,6.12-rt}/diff/checksum.rtm > 6.1/diff/kernels.txt
	contains 6.1/diff/kernels.txt 'kernel: 6\.1\..* -> 6\.12\..*rt' 'went +nonpreemptible, netmgr'
}
