# SPDX-License-Identifier: MIT
# The kernel's checkers are on, so that their silence means something.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

leak=$here/kernel/*/tests/torture/kmod/leak.ko
programs+=" ${leak/\*/${kernel:-}}"
kmemleak=/sys/kernel/debug/kmemleak

finds_a_leak() {
	echo scan > $kmemleak
	cat $kmemleak > leaks
	[[ -s leaks ]]
}

# This case runs first, so clearing hides no other's leaks.
in_guest() {
	[[ -e $kmemleak ]] || return 0
	dmesg > boot
	# shellcheck disable=SC2086 # a pattern
	insmod $leak
	sleep 5
	await finds_a_leak
	echo clear > $kmemleak
}

check_a_planted_leak_is_found() {
	[[ -e boot ]] || skip "this is no debug kernel"
	contains leaks 'comm "insmod"'
}

check_kasan_and_lockdep_are_on() {
	[[ -e boot ]] || skip "this is no debug kernel"
	contains boot 'KernelAddressSanitizer initialized' 'Lock dependency validator'
}
