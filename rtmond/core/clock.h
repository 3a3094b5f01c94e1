/* SPDX-License-Identifier: MIT */
/* Reads the clocks as the kernel sees them. */
#ifndef RTMOND_CORE_CLOCK_H
#define RTMOND_CORE_CLOCK_H

#include <rtmon/clock.h>
#include <rtmon/record.h>

#include "lib/base/base.h"

/* One moment on both clocks, indexed by enum rtmon_clock. */
struct moment {
	u64 on[2];
};

static inline struct moment moment_of(const struct rec_sync *sync)
{
	return (struct moment){ { [RTMON_CLOCK_MONOTONIC] = sync->monotonic,
				  [RTMON_CLOCK_COUNTER] = sync->counter } };
}

/* Reads either clock, whatever time namespace rtmond is in. */
u64 clock_now(enum rtmon_clock clock);

/* Returns the counter if that is the kernel's clocksource, else MONOTONIC. */
enum rtmon_clock clock_choose(void);

/* Reads every clock at one moment, as nearly as can be.  For the main thread. */
struct rec_sync clock_read_all(void);

/*
 * Repeats @read, which returns the ticks that it took, until that is less than
 * twice @usual_ticks.  This keeps @usual_ticks, which starts at 0.
 */
struct rec_sync clock_best_reading(u64 (*read)(struct rec_sync *sync),
				   u64 *usual_ticks);

#endif
