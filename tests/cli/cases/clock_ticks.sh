# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Jumps of the counter that only the scheduler's tick shows.

# Each of these jumps hides in the gaps between events, and no sync sees it.
test_ticks_show_a_small_jump_of_the_counter() {
	local setting

	for setting in 'cpus=1 by=-700 to=1060900' 'cpus=3 by=60' 'cpus=2 by=700 to=1060900'; do
		# shellcheck disable=SC2086 # it is several
		mkclock small.rtm tick=4000 from=1050900 $setting
		doubted small.rtm jump
	done
	contains said "CPU 1's cycle counter jumps by 700 us"
}

test_ticks_that_are_late_or_skewed_raise_no_alarm() {
	local setting

	for setting in 'stall=250 to=1090000' 'nmi=300 to=1090000' skew=250 'slew=500 to=2000000'; do
		# shellcheck disable=SC2086 # it may be several
		mkclock healthy.rtm tick=4000 from=1050000 $setting
		exits 0 rtview check healthy.rtm
	done
}

# A slew moves the tick's phase on the counter, as a jump of the counter does.
test_a_step_of_the_ticks_phase_that_a_slew_explains_is_no_jump() {
	local step=(tick=4000 from=1050900 to=1060900 cpus=2 by=300)

	mkclock slewed.rtm "${step[@]}" noted=3000 noted_at=1050900
	exits 0 rtview check slewed.rtm
	mkclock small.rtm "${step[@]}" noted=100 noted_at=1050900
	doubted small.rtm jump
	mkclock later.rtm "${step[@]}" noted=3000 noted_at=1250900
	doubted later.rtm jump
}
