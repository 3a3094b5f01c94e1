/* SPDX-License-Identifier: MIT */
/* How often the sources of the kernel's events look. */
#ifndef RTMOND_SOURCES_PACING_H
#define RTMOND_SOURCES_PACING_H

#include "lib/base/base.h"

/*
 * Probes wake nobody, since that would cost an interrupt on their CPU.  Rings
 * are polled instead, often enough for a CPU that does nothing but log.
 */
#define FASTEST_BYTES_PER_MSEC (256 * 1024L)
#define SHORTEST_POLL_NS NSEC_PER_MSEC
#define LONGEST_POLL_NS (100 * NSEC_PER_MSEC)

/* A snapshot of the tasks must not feed the overload that made it needed. */
#define SNAPSHOT_PERIOD_NS NSEC_PER_SEC

static inline s64 ring_poll_ns(size_t size)
{
	s64 ns = (s64)size * NSEC_PER_MSEC / FASTEST_BYTES_PER_MSEC;

	return MAX(SHORTEST_POLL_NS, MIN(ns, LONGEST_POLL_NS));
}

#endif
