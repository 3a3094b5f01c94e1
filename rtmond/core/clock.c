// SPDX-License-Identifier: MIT
#include "rtmond/core/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "rtmond/core/machine.h"

/* Beside a fast real-time loop, many readings in a row can be interrupted. */
#define SYNC_TRIES 64

static s64 monotonic_offset, boottime_offset;

/* Kernels without time namespaces have no such file, and no offsets. */
__attribute__((constructor)) static void read_namespace_offsets(void)
{
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	s64 *offsets[] = { &monotonic_offset, &boottime_offset };
	char seconds[24], ns[24];

	if (!file)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(offsets) &&
			   fscanf(file, "%*s %23s %23s", seconds, ns) == 2;
	     i++)
		*offsets[i] = strtoll(seconds, NULL, 10) * NSEC_PER_SEC +
			      strtoll(ns, NULL, 10);
	fclose(file);
}

static u64 read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

u64 clock_now(enum rtmon_clock clock)
{
	if (clock == RTMON_CLOCK_COUNTER)
		return rtmon_counter_read();
	return read_ns(CLOCK_MONOTONIC) - monotonic_offset;
}

enum rtmon_clock clock_choose(void)
{
	char *source = machine_clocksource();
	bool counter = !strcmp(source, RTMON_COUNTER_CLOCKSOURCE);

	free(source);
	return counter ? RTMON_CLOCK_COUNTER : RTMON_CLOCK_MONOTONIC;
}

static u64 read_once(struct rec_sync *sync)
{
	u64 before = rtmon_counter_read();

	sync->monotonic = clock_now(RTMON_CLOCK_MONOTONIC);
	sync->counter = before + (rtmon_counter_read() - before) / 2;
	sync->boottime = read_ns(CLOCK_BOOTTIME) - boottime_offset;
	sync->realtime = read_ns(CLOCK_REALTIME);
	/* A pause among the later clocks would pass for a suspend, so it counts. */
	return rtmon_counter_read() - before;
}

struct rec_sync clock_best_reading(u64 (*read)(struct rec_sync *sync),
				   u64 *usual_ticks)
{
	u64 least = UINT64_MAX;
	struct rec_sync best = {};

	for (int try = 0; try < SYNC_TRIES && least / 2 >= *usual_ticks;
	     try++) {
		struct rec_sync sync = {};
		u64 ticks = read(&sync);

		if (ticks > least)
			continue;
		least = ticks;
		best = sync;
	}
	/* A coarse counter may not move at all, and 0 stands for unknown. */
	if (!*usual_ticks || least < *usual_ticks)
		*usual_ticks = MAX(least, 1);
	return best;
}

struct rec_sync clock_read_all(void)
{
	static u64 usual_ticks;

	return clock_best_reading(read_once, &usual_ticks);
}
