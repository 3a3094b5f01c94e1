# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq programs; checks.sh's variables
# A pool's size, and what rtmond advises when events are lost.

test_a_size_is_read_in_any_form() {
	local size

	for size in 64m=64 64MB=64 '1.5 MiB=1.5' 1G=1024 2097152=2; do
		RTMON_POOL_SIZE=${size%=*} launch steps log=1 pause log=10
		equal "$(stat -Lc %s "$(find "/proc/$program/fd" -lname '/memfd:rtmon*')")" \
			"$(jq -n "${size#*=} * 1048576")"
		rm -f a.*
		start a
		finish
		stop a
		expect_counts a 10 0
		if grep RTMON_POOL_SIZE a.txt; then false; fi
	done
}

test_a_size_that_cannot_be_had_is_reported() {
	record a sh -c 'for size in lots lots 4k 2G; do RTMON_POOL_SIZE=$size steps log=1; done
		RTMON_POOL_SIZE=64M prlimit --fsize=1048576 steps log=1'
	expect_counts a 5 0
	contains a.txt 'pid [0-9]+ \(steps\) has a pool of [0-9.]+ MiB, because RTMON_POOL_SIZE=lots is not a size' \
		'128.0 KiB, because RTMON_POOL_SIZE=4k is less' '1.0 GiB, because RTMON_POOL_SIZE=2G is more' \
		'1.0 MiB, because RTMON_POOL_SIZE=64M is more than its ulimit -f'
	equal "$(grep -c =lots a.txt)" 1
}

test_a_pool_shrinks_to_fit_a_program_that_has_locked_its_memory() {
	(($(ulimit -Hl | sed s/unlimited/8192/) >= 8192)) || skip "ulimit -l is too low"
	RTMON_POOL_SIZE=64M record a unshare --map-root-user \
		prlimit --memlock=8388608 steps-static mlockall=3 log=1 faults=100
	expect_counts a 501 0
	contains a.txt 'RTMON_POOL_SIZE=64M does not fit in its ulimit -l'
	contains a.facts '"faults": 0'
}

# losing NAME SIZE STEP...
losing() {
	start "$1"
	freeze "$1"
	RTMON_POOL_SIZE=$2 steps "${@:3}"
	stop "$1"
}

advised_size() {
	sed -n 's/.*try RTMON_POOL_SIZE=//p' "$1.txt"
}

test_the_advised_size_cures_an_overflow() {
	losing a 128K log=50000
	contains a.txt 'pid [0-9]+ \(steps\) lost [0-9,]+ events: its pool of 128.0 KiB overflowed'
	losing b "$(advised_size a)" log=50000
	expect_counts b 50000 0
}

test_the_advised_size_cures_too_many_threads() {
	losing a 128K log=1 crowd=40
	contains a.txt '\(steps\) lost 34 events: too many threads.*room for 24'
	losing b "$(advised_size a)" log=1 crowd=40
	expect_counts b 81 0
}

test_nested_handlers_are_not_blamed_on_the_size() {
	losing a 128K nest=5
	contains a.txt '\(steps\) lost 1 event: signal handlers'
	equal "$(advised_size a)" ''
}
