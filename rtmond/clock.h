/* SPDX-License-Identifier: MIT */
/* Reads the clocks as the kernel sees them. */
#ifndef RTMOND_CLOCK_H
#define RTMOND_CLOCK_H

#include <rtmon/clock.h>
#include <rtmon/record.h>

#include "lib/base/base.h"

/* Reads either clock, whatever time namespace rtmond is in. */
u64 clock_now(enum rtmon_clock clock);

/* COUNTER if that is the kernel's clocksource. */
enum rtmon_clock clock_choose(void);

/* One moment on every clock. */
struct rec_sync clock_read_all(void);

#endif
