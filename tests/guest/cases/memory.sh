# SPDX-License-Identifier: MIT
# Page faults, reclaim, compaction, the OOM killer and kernel allocations.

limited() {
	(echo $BASHPID > /cgroup/small/cgroup.procs && exec "$@")
}

in_guest() {
	record faults -m +vm -- faults /dev/vdb
	record alloc -m alloc,user -- messages

	mkdir -p /cgroup
	mount -t cgroup2 none /cgroup
	echo +memory > /cgroup/cgroup.subtree_control
	mkdir /cgroup/small
	echo 2M > /cgroup/small/memory.max
	start pressure -m vm,task
	limited dd if=/dev/vdb of=/dev/null bs=64K count=64
	limited dd if=/dev/zero of=/dev/null bs=8M count=1 || true
	echo 1 > /proc/sys/vm/compact_memory
	stop
	umount /cgroup
}

# The faults of the phase $1 in the range that it mapped, as [page, major].
faults() {
	echo "phase(\"$1\") | ev(\"$2\") | by(fact.main)
		| map(.args | [((.address | number) - fact.$1) / 4096, .major])
		| map(select(.[0] >= 0 and .[0] < 200))"
}

# The command is forked before the start, which can fall inside one of its faults.
check_minor_faults() {
	expect faults "$(faults minor FAULT)" '[range(200) | [., null]]' \
		"$(faults minor FAULT_END)" '[range(200) | [., false]]' \
		'by(fact.main) | ev("FAULT")[0].seq as $first | ev("FAULT_END")
		 | map(select(.seq > $first)) | distinct(.args.duration_ns > 0)' '[true]'
}

check_major_faults() {
	expect faults "$(faults major FAULT_END)" '[range(10) | [., true]]'
}

check_a_fault_names_its_code() {
	(($(rtview dump faults.rtm | grep -c 'TSTAMP_EV_FAULT .*touch_pages+0x') == 210))
}

# khugepaged may reclaim on dd's behalf.
check_reclaim() {
	expect pressure 'ev("RECLAIM") | distinct([.comm, .args.cgroup]) - [["khugepaged", true]]' \
		'[["dd", true]]' \
		'ev("RECLAIM_END") | length' 'ev("RECLAIM") | length' \
		'ev("RECLAIM_END") | map(.args.pages) | add >= 512' true
}

check_compaction() {
	expect pressure 'ev("COMPACT") | length > 0' true \
		'ev("COMPACT_END") | length' 'ev("COMPACT") | length'
}

check_an_oom_kill() {
	expect pressure 'ev("OOM_KILL") | map(.args.target)' \
		'ev("EXIT") | having({signal: 9}) | map(.tid)' 'ev("OOM_KILL") | length' 1
}

# A message is kept behind a header of 48 bytes.
check_allocations() {
	expect alloc 'ev("ALLOC") | having({bytes: (777 + 48)}) | tally([.comm, .args.failed])' \
		'[[["messages", false], 50]]'
	(($(rtview dump alloc.rtm | grep -cE 'TSTAMP_EV_ALLOC .*825.*(load|alloc)_msg') == 50))
}
