# SPDX-License-Identifier: MIT
# NMIs and interrupts fall on probes that are writing to the smallest ring.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

storm=$here/kernel/*/tests/torture/kmod/nmi_storm.ko
programs+=" ${storm/\*/${kernel:-}}"

in_guest() {
	local roomy

	start roomy -m intr -b 64M
	roomy=$recorder
	start smallest -m +syscall -b 64K
	stress timer switch get
	# shellcheck disable=SC2086 # a pattern
	insmod $storm
	for _ in {1..10}; do
		dd if=/dev/vdb of=/dev/null bs=4096 count=20 iflag=direct
		kill -STOP "$recorder"
		getppids 4000
		kill -CONT "$recorder"
	done
	rmmod nmi_storm
	calm
	stop
	stop "$roomy"
	dmesg | sed -n 's/.*nmi_storm: {/{/p' > counts
}

check_nmis_fell_inside_probes() {
	jq -e '.in_modules >= 20' counts || fail "$(< counts)"
}

check_a_ring_with_room_has_every_nmi() {
	[[ $(total dropped roomy.rtm) == 0 ]]
	[[ $(rtview dump roomy.rtm | grep -c 'INTRENTRY.*count_nmi') == $(jq .nmis counts) ]]
}

check_the_smallest_ring_both_kept_and_dropped() {
	rtview dump smallest.rtm > smallest.txt
	(($(grep -c TSTAMP_EV_DROPPED smallest.txt) >= 5))
	contains smallest.txt 'INTRENTRY.*count_nmi' 'CPUCOUNTER_INTR' 'SYSCALL_BEGIN'
}
