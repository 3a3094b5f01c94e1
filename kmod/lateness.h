/* SPDX-License-Identifier: MIT */
/* How far an event's stamp is from a time on one of the kernel's clocks. */
#ifndef RTMON_LATENESS_H
#define RTMON_LATENESS_H

#include "cpu.h"

#define LATE_LIMIT ((1LL << 47) - 1)
/* Two clocks that are read within 1/512 ms, about 2 us, are read together. */
#define TOGETHER_SHIFT 9

/* A stall can outlast the stamp's few bits, so this counts from the nearer reading. */
static inline u64 whole_stamp(const struct rec_head *head, u64 before,
			      u64 after)
{
	u64 since = (head->time - before) & RECORD_TIME_MASK;
	u64 until = (after - head->time) & RECORD_TIME_MASK;

	return since <= until ? before + since : after - until;
}

/* Returns CLOCK_MONOTONIC as it was when the counter showed @stamp. */
u64 lateness_monotonic_at(u64 stamp, u32 khz);
/* Converts @time from the clock of this CPU's run queue to CLOCK_MONOTONIC. */
ktime_t lateness_from_sched_clock(u64 time);

/*
 * Returns how far past @due the time of @head is, which was stamped after the
 * ring's clock showed @before.  A reader subtracts this to find the programmed
 * time, so an interrupt or a stall since the stamp must not be counted.
 */
static __always_inline s64 lateness(const struct rec_head *head, bool counter,
				    u64 before, ktime_t due)
{
	u64 now = ktime_get_mono_fast_ns();
	u64 after = counter ? cpu_read_counter() : now;
	u32 khz = cpu_counter_khz();

	if (!counter)
		now = whole_stamp(head, before, after);
	else if (unlikely(after - before > khz >> TOGETHER_SHIFT) && khz)
		now = lateness_monotonic_at(whole_stamp(head, before, after),
					    khz);
	return clamp_t(s64, now - due, -LATE_LIMIT, LATE_LIMIT);
}

#endif
