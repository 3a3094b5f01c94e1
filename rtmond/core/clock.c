// SPDX-License-Identifier: MIT
#include "rtmond/core/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "rtmond/core/machine.h"

/* An interrupt can spoil one reading of the clocks, but seldom three. */
#define SYNC_TRIES 3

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

struct rec_sync clock_read_all(void)
{
	struct rec_sync sync = {};
	u64 narrowest = UINT64_MAX;

	for (int try = 0; try < SYNC_TRIES; try++) {
		u64 before = rtmon_counter_read();
		u64 monotonic = clock_now(RTMON_CLOCK_MONOTONIC);
		u64 width = rtmon_counter_read() - before;
		u64 boottime = read_ns(CLOCK_BOOTTIME) - boottime_offset;
		u64 realtime = read_ns(CLOCK_REALTIME);
		/* A pause here would pass for a suspend, so it counts too. */
		u64 whole = rtmon_counter_read() - before;

		if (whole > narrowest)
			continue;
		narrowest = whole;
		sync.counter = before + width / 2;
		sync.monotonic = monotonic;
		sync.boottime = boottime;
		sync.realtime = realtime;
	}
	return sync;
}
