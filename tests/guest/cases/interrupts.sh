# SPDX-License-Identifier: MIT
# Every kind of interrupt, with its level.  QEMU's "edu" device interrupts when
# told to, its watchdog sends an NMI, and the two NICs are wired to each other.

modules='uio_pci_generic virtio_net'
qemu='-device edu,addr=0x10'
[[ ${kernel:-} == *-arm64 ]] || qemu+=' -device ib700 -action watchdog=inject-nmi'
for nic in a b; do
	qemu+=" -netdev hubport,id=$nic,hubid=0 -device virtio-net-pci,netdev=$nic,romfile="
done

# Prints how many interrupts the lines of /proc/interrupts that match $1 have had.
taken() {
	awk "/$1/"' { sum += $2 + $3 + $4 } END { print sum + 0 }' /proc/interrupts
}

taken_above() {
	(($(taken "$1") > $2))
}

raise_edu() {
	local registers

	read -r registers _ < /sys/bus/pci/devices/0000:00:10.0/resource
	devmem $((registers + 0x60)) 32 1
	await taken_above uio 0
}

raise_nmi() {
	local before

	before=$(taken NMI)
	printf '\x0f' | dd of=/dev/port bs=1 seek=$((0x443)) 2> /dev/null
	await taken_above NMI "$before"
}

in_guest() {
	local disk nmis

	echo 1234 11e8 > /sys/bus/pci/drivers/uio_pci_generic/new_id
	ip link set eth0 up
	ip link set eth1 up
	disk=$(taken 'virtio.-req') nmis=$(taken NMI)

	start all
	dd if=/dev/vdb of=/dev/null bs=4096 count=50 iflag=direct
	raise_edu
	for _ in 1 2 3 4 5; do
		! is_x86 || raise_nmi
	done
	arping -D -c 1 -w 1 -I eth0 192.0.2.1
	pingpong 100 > /dev/null
	stop

	fact all disk $(($(taken 'virtio.-req') - disk))
	fact all nmis $(($(taken NMI) - nmis))
	fact all uio_irq "$(< /sys/bus/pci/devices/0000:00:10.0/irq)"
	ip link set eth0 down
	ip link set eth1 down
}

entries='(ev("INTRENTRY") + ev("CPUCOUNTER_INTR") | map(.args))'

check_a_disk_is_level_0() {
	expect all "$entries"' | map(select(.name | test("-req"))) | tally([.kind, .level, .irq > 0])' \
		'[[["device", 0, true], fact.disk]]' 'fact.disk > 0' true
}

check_uio_is_level_4() {
	expect all "$entries"' | map(select(.level == 4) | [.name, .irq])' \
		'[["uio_pci_generic", fact.uio_irq]]'
}

# x86 gives it a vector of its own, and arm64 an IRQ.
check_the_tick_is_level_6() {
	expect all 'ev("CPUCOUNTER_INTR") | distinct(.args | [.kind, .level, .irq == null])' \
		"[[\"tick\", 6, $(is_x86 && echo true || echo false)]]"
}

check_the_timer_softirq_is_level_7() {
	expect all "$entries"' | map(select(.kind == "softirq" and .vector == 1)) | distinct(.level)' '[7]'
}

check_an_ipi_is_level_11() {
	expect all "$entries"' | map(select(.kind == "ipi")) | distinct(.level)' '[11]'
}

check_the_network_is_level_12() {
	expect all "$entries"' | map(select(.name | test("NET_RX|-input"))) | distinct([.kind, .level])' \
		'[["device", 12], ["softirq", 12]]'
}

# Every NMI is offered to each handler, this one among them.
check_nmis() {
	x86_only "a tracepoint for NMIs"
	expect all 'fact.nmis >= 5' true \
		'having({kind: "nmi", name: "nmi_cpu_backtrace_handler"}) | tally(.event)' \
		'[["TSTAMP_EV_INTRENTRY", fact.nmis], ["TSTAMP_EV_INTREXIT", fact.nmis]]'
}

# But for a softirq, which PREEMPT_RT may switch out of.
check_entries_and_exits_nest() {
	expect all 'map(select(.args.kind | IN("device", "tick", "ipi", "vector"))) | group_by(.cpu)
		| map(reduce .[] as $e ({open: [], wrong: 0};
			if $e.event != "TSTAMP_EV_INTREXIT" then .open += [$e.args.name] | .begun = true
			elif .open[-1] == $e.args.name or (.begun | not) then .open |= .[:-1]
			else .wrong += 1 end) | [.wrong, (.open | length < 2)]) | unique' '[[0, true]]'
}
