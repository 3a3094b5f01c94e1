# SPDX-License-Identifier: MIT
# Each allocation and each copy that a recording makes fails in turn.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

machine+=$one_cpu

in_guest() {
	local faults

	[[ -e /proc/self/fail-nth ]] || return 0
	for faults in /sys/kernel/debug/fail{slab,_page_alloc,_usercopy}; do
		echo 0 > "$faults/verbose"
	done
	echo N | tee /sys/kernel/debug/fail{slab,_page_alloc}/ignore-gfp-wait
	echo N > /sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem
	echo 0 > /sys/kernel/debug/fail_page_alloc/min-order
	fail-each > counts
	record after -m signal -- flood 100
}

needs_injection() {
	[[ -e counts ]] || skip "this kernel cannot inject faults"
}

check_each_step_failed_cleanly() {
	needs_injection
	jq -es 'add | all(.setup, .mmap, .target, .poll, .labels, .tasks; . > 0) and .setup > 100' counts ||
		fail "$(< counts)"
}

check_the_next_recording_is_exact() {
	needs_injection
	expect after 'having({sig: 28}) | length' 100
}
