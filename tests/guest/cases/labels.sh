# SPDX-License-Identifier: MIT
# A function that is first seen in mid-recording, in a module that then goes.

modules=null_blk

in_guest() {
	rmmod null_blk
	start unloaded -m timer,alloc,user
	mark loaded
	load_module null_blk irqmode=2
	dd if=/dev/nullb0 of=/dev/null count=1 iflag=direct
	await grep -aq null_cmd_timer_expired unloaded.rtm
	mark named
	rmmod null_blk
	stop
}

check_the_name_outlives_the_module() {
	expect unloaded 'ev("TIMER") | distinct(.args.function) | map(select(test("^0x|null")))' \
		'["null_cmd_timer_expired [null_blk]"]'
}

# A large buffer may need compaction, or a TLB flush, on isolated CPUs too.
check_a_new_name_takes_no_large_buffer() {
	expect unloaded 'phase("loaded") | ev("ALLOC") | map(select(.comm == "rtmond") | .args.bytes)
		| max < 32768' true
}
