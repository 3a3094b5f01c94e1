// SPDX-License-Identifier: MIT
/* Each pairing of two clocks is the tightest of a few, since any may be stalled. */
#include <linux/sched/clock.h>

#include "lateness.h"

#define PAIRING_TRIES 3

u64 lateness_monotonic_at(u64 stamp, u32 khz)
{
	u64 tightest = U64_MAX, monotonic = 0, ticks = 0;

	for (int i = 0; i < PAIRING_TRIES; i++) {
		u64 before = cpu_read_counter();
		u64 now = ktime_get_mono_fast_ns();
		u64 spread = cpu_read_counter() - before;

		if (spread < tightest) {
			tightest = spread;
			monotonic = now;
			ticks = before + spread / 2 - stamp;
		}
	}
	return monotonic - div_u64(ticks * NSEC_PER_MSEC, khz);
}

ktime_t lateness_from_sched_clock(u64 time)
{
	u64 tightest = U64_MAX, offset = 0;

	for (int i = 0; i < PAIRING_TRIES && tightest > NSEC_PER_USEC; i++) {
		u64 before = local_clock();
		u64 now = ktime_get_mono_fast_ns();
		u64 spread = local_clock() - before;

		if (spread < tightest) {
			tightest = spread;
			offset = now - (before + spread / 2);
		}
	}
	return time + offset;
}
