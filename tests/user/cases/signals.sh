# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq programs; checks.sh's variables
# Calls from signal handlers.

test_handlers_nest_four_deep_and_the_rest_is_counted() {
	record a steps nest=4
	expect a 'ev("USER_MARK") | map(.args | [.name, .value])' \
		'[4, 3, 2, 1] | map(["nested", "0x\(.)"])' 'ev("DROPPED")' '[]'
	record b steps nest=5
	expect_counts b 4 1
}

test_a_handler_that_laps_the_pool_spares_the_interrupted_record() {
	RTMON_POOL_SIZE=128K record a steps log=1 flood-inside=20000
	expect_total a 20002
	expect a 'ev("USER_MARK") | map(.args.name)' '["nested"]'
}

test_longjmp_out_of_a_call_does_not_wedge_the_thread() {
	record a steps abandon=100 log=100
	expect_counts a 100 0
	expect_sound a
}

test_a_storm_of_signals_loses_no_count() {
	record a steps storm=2000
	expect_total a "$(jq -s 'add.produced' a.facts)"
}

test_a_first_call_fits_a_small_signal_stack() {
	record a steps-static small-stack=2048
	expect_counts a 1 0
}
