# SPDX-License-Identifier: MIT
# Requests to a virtio disk, each queued, issued and completed.

in_guest() {
	record reads -m +disk -- dd if=/dev/vdb of=/dev/null bs=4096 skip=10 count=40 iflag=direct
	record writes -m disk -- dd if=/dev/zero of=/dev/vdb bs=8192 count=25 oflag=direct conv=fsync
}

check_reads() {
	local stage

	for stage in QUEUE ISSUE DONE; do
		expect reads "ev(\"DISK_$stage\") | map(.args | [.device, .direction, .sector, .bytes])" \
			'[range(10; 50) | ["vdb", "read", . * 8, 4096]]'
	done
}

check_writes_and_a_flush() {
	expect writes 'ev("DISK_ISSUE") | tally(.args | [.direction, .bytes])' \
		'[[["flush", 0], 1], [["write", 8192], 25]]' \
		'ev("DISK_DONE") | having({direction: "write", bytes: 8192, error: null}) | length' 25
}

check_who_asked_and_how_long_it_took() {
	expect reads 'ev("DISK_DONE") | map([.args.asker, .ns - .args.latency_ns])' \
		'ev("DISK_QUEUE") | map([.tid, .ns])' 'ev("DISK_QUEUE") | distinct(.comm)' '["dd"]'
}
