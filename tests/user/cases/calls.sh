# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq programs; checks.sh's variables
# The calls, and the ways to link them.

expect_every_call() {
	expect "$1" \
		'ev("USER_EVENT") | map(.args | [.id, .qual])' \
		'[[0, ["0x0", "0x1", "0x8000000000000000", "0xffffffffffffffff"]],
		  [19999, ["0x1", "0x2", "0x3", "0x4"]]]' \
		'ev("UNDEFINED_DAEMON") | map(.args | [.id, .qual[3]])' '[[20000, "0x8"]]' \
		'map(select(.event | test("SPAN|COUNTER")).args | [.name, .depth, .value])' \
		'[["outer", 0, null], ["inner", 1, null], ["level", null, -42],
		  [null, 1, null], [null, 0, null]]' \
		'ev("USER_MARK") | map(.args | [.name, .value])' \
		'[["here", "0x7"], ["", "0x8"], ["n" * 127, "0x9"], ["\u001b[2J\ufffd", "0xa"]]' \
		'ev("USER_MARK") | distinct([.pid, .tid, .comm])' "[[fact.pid, fact.pid, \"$2\"]]"
	shown "$1" 'user event 19999 .* <every_call\+0x'
}

test_every_call_is_logged_with_its_caller() {
	record a steps every-call
	expect_every_call a steps
}

test_static_linking() {
	record a steps-static every-call
	expect_every_call a steps-static
}

test_cxx_with_static_constructors() {
	record a cxx
	expect a 'map(select(.event | test("USER")).args | .name // .id // .depth)' \
		'["static", "attempt", 7, 1, "caught", 0]'
}

test_stubs_do_nothing() {
	record a sh -c 'steps-stubs every-call no-syscalls=10 && steps-static-stubs no-syscalls=10'
	expect_counts a 0 0
}

test_libraries_export_the_header_and_need_libc_alone() {
	local library

	grep -oE 'rtmon_[a-z_]+\(' "$top/include/sys/rtmon.h" | sed 's/(/@@RTMON_1/' | sort > wanted
	for library in librtmon librtmonstubs; do
		nm -D --defined-only "$build/lib/$library.so" | awk '$2 != "A" { print $3 }' |
			grep -v @@RTMON_PRIVATE | sort | diff wanted -
		readelf -d "$build/lib/$library.so" > dynamic
		contains dynamic "SONAME.*\[$library\.so\.1\]"
		if grep NEEDED dynamic | grep -vE '\[(libc\.so|ld-linux)'; then false; fi
	done
	if nm -g --defined-only "$build/lib/librtmon.a" | grep -E ' [A-Z] ' | grep -v ' rtmon_'; then
		false
	fi
}

test_dlopen_and_a_first_call_inside_malloc() {
	record a host "$build/tests/user/plugin.so" "$build/tests/user/plugin.so"
	expect_counts a 8 0
}

test_code_loaded_late_is_named_after_the_program_is_gone() {
	cp "$build/tests/user/plugin.so" first.so
	cp first.so second.so
	start a
	freeze a
	host ./first.so ./second.so
	stop a
	expect a 'ev("USER_MARK") | distinct(.args.address) | length' 2
	shown a .
	(($(grep -c '<plugin_work+0x' a.dump) == 4))
}

test_no_system_call_after_the_first_event() {
	steps log=1 no-syscalls=1000
	RTMON_POOL_SIZE=128K record a steps log=1 no-syscalls=20000
	expect_total a 100001
}

test_no_system_call_when_a_recording_starts_later() {
	launch steps log=1 pause no-syscalls=100
	start a
	finish
	stop a
	expect_counts a 500 0
}

test_no_system_call_without_rseq() {
	GLIBC_TUNABLES=glibc.pthread.rseq=0 record a steps log=1 no-syscalls=100
	expect_counts a 501 0
}

test_no_page_fault_under_mlockall() {
	local steps

	export RTMON_POOL_SIZE=1M
	# 1 is MCL_CURRENT, 2 MCL_FUTURE and 4 MCL_ONFAULT.
	for steps in 'mlockall=3 log=1' 'mlockall=1 log=1' 'log=1 mlockall=1' 'mlockall=7 log=1'; do
		rm -f a.*
		# shellcheck disable=SC2086 # two steps
		record a steps $steps faults=20000
		expect_total a 100001
		contains a.facts '"faults": 0'
	done
	rm a.*
	record a steps log=1 faults=20000
	contains a.facts '"faults": [1-9]'
}

test_events_carry_their_cpu() {
	record a steps cpus
	GLIBC_TUNABLES=glibc.pthread.rseq=0 record b steps cpus
	for log in a b; do
		expect $log 'ev("USER_EVENT") | distinct(.cpu == (.args.qual[0] | number))' '[true]'
	done
	cpu=$(query a 'ev("USER_EVENT")[-1].cpu')
	start c -p "$cpu"
	steps cpus
	stop c
	expect c 'ev("USER_EVENT") | map(.cpu)' "[$cpu]" 'ev("DROPPED")' '[]'
}

test_span_depth_is_right_in_a_recording_that_starts_inside() {
	launch steps begin begin pause begin end end end
	start a
	finish
	stop a
	expect a 'map(select(.event | test("SPAN")).args.depth)' '[2, 2, 1, 0]'
}
