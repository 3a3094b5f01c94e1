# SPDX-License-Identifier: MIT
# Packets on the guest's loopback interface.

in_guest() {
	start packets -m net,user
	packets > packets.facts
	stop
	cat /sys/kernel/tracing/events/skb/kfree_skb/format > drop_format
}

# 100 bytes, behind 8 of UDP's, 20 of IP's and, on the way out, 14 of Ethernet's.
check_sent_received_and_polled() {
	expect packets \
		'phase("udp") | ev("NET_SEND") | tally([.comm, .args.device, .args.protocol, .args.bytes])' \
		'[[["packets", "lo", "0x800", 142], 100]]' \
		'phase("udp") | ev("NET_RECEIVE") | tally(.args | [.device, .bytes])' '[[["lo", 128], 100]]' \
		'phase("udp") | ev("NET_POLL") | map(.args.work) | add' 100
}

check_a_drop_has_its_place() {
	expect packets 'phase("closed") | ev("NET_DROP") | any(.args.symbol | test("udp"))' true
}

check_a_drop_has_its_reason() {
	if ! grep -q 'field:.* reason;' drop_format; then
		expect packets 'ev("NET_DROP") | distinct(.args.reason)' '[null]'
		skip "this kernel gives no reason"
	fi
	expect packets 'phase("closed") | ev("NET_DROP") | having({reason: "NO_SOCKET"}) | length' 1
}

check_retransmissions() {
	expect packets 'ev("TCP_RETRANSMIT") | tally(.args | [.remote_port, .bytes])' \
		'[[[fact.port, 100], fact.retransmitted]]'
}

check_no_payload_is_kept() {
	! grep -a 'secret payload' packets.rtm
}
