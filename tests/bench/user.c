// SPDX-License-Identifier: MIT
/*
 * Prints, for each kind of call, the nanoseconds that it takes in the median
 * burst and in the 99th percentile.  The kinds take turns, so that a busy
 * machine slows them alike, and pause so that recorders keep up.
 */
#include <rtmon/clock.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/rtmon.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/sorted.h"

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/user_tracepoint.h"

#define BURST 2000
#define BURSTS 500
/* Enough to go round the pool, whose pages fault the first time. */
#define WARM_UP 50

#define KIND(name, call)                         \
	static void name(void)                   \
	{                                        \
		for (long i = 0; i < BURST; i++) \
			call;                    \
	}

KIND(counter_read, rtmon_counter_read())
KIND(numbered, rtmon_log_user_tstamp(1, i, 2, 3, 4))
KIND(mark, rtmon_mark("setpoint", i))
KIND(span, i % 2 ? rtmon_span_end() : rtmon_span_begin("control"))
KIND(counter, rtmon_counter("backlog", i))
KIND(lttng, lttng_ust_tracepoint(bench, event, 1, i, 2, 3, 4))

static struct kind {
	const char *name;
	void (*burst)(void);
	s64 ns[BURSTS];
} kinds[] = {
	{ .name = "one counter read", .burst = counter_read },
	{ .name = "rtmon_log_user_tstamp", .burst = numbered },
	{ .name = "rtmon_mark", .burst = mark },
	{ .name = "rtmon_span_begin, _end", .burst = span },
	{ .name = "rtmon_counter", .burst = counter },
	{ .name = "LTTng-UST", .burst = lttng },
};

static s64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	return COMPARE(*(const s64 *)a, *(const s64 *)b);
}

static double percentile(const struct kind *kind, int percent)
{
	s64 ns = kind->ns[BURSTS * percent / 100];

	return (double)ns / BURST;
}

int main(void)
{
	struct kind *end = kinds + ARRAY_SIZE(kinds);
	s64 start = now();

	rtmon_mark("first", 0);
	printf("first\t%" PRId64 "\n", (now() - start) / NSEC_PER_USEC);
	for (int round = -WARM_UP; round < BURSTS; round++) {
		for (struct kind *kind = kinds; kind < end; kind++) {
			start = now();
			kind->burst();
			kind->ns[MAX(round, 0)] = now() - start;
		}
		usleep(4000);
	}
	for (struct kind *kind = kinds; kind < end; kind++) {
		qsort(kind->ns, BURSTS, sizeof(*kind->ns), compare);
		printf("%s\t%.1f\t%.1f\n", kind->name, percentile(kind, 50),
		       percentile(kind, 99));
	}
	return 0;
}
