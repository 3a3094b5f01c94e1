# SPDX-License-Identifier: MIT
# On arm64 without VHE, the virtual counter has a guest's offset while KVM runs it.

# It needs a boot of its own: KVM hangs an emulated CPU that has been off, even with no module.
if [[ ${kernel:-} == *-arm64 ]]; then
	machine='-c 2'
	qemu='-machine virtualization=on'
fi

in_guest() {
	is_x86 || record host -- virtual-cpu
}

# The reader gives an event that steps back the time of the one before it.
check_ticks_keep_their_times_while_a_virtual_cpu_runs() {
	! is_x86 || skip "only arm64's counter has such an offset"
	expect host 'phase("running") | on(1) | ev("CPUCOUNTER_INTR") | map(.ns)
		| [length > 10, length == (unique | length), last - first > 2e8]' '[true, true, true]'
}
