/* SPDX-License-Identifier: MIT */
/* For the programs that use /dev/rtmon without rtmond. */
#ifndef TORTURE_DEVICE_H
#define TORTURE_DEVICE_H

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <rtmon/abi.h>
#include "tests/guest/programs/workload.h"

#define EVERY_FEATURE \
	((RTMON_CLASS(CLASS_COUNT) - 1) | RTMON_LOCKS | RTMON_ALL_ARGS)

/* The smallest ring, on CPU 0. */
static inline struct rtmon_setup small_setup(__u32 features)
{
	return (struct rtmon_setup){ .features = features,
				     .clock = RTMON_CLOCK_COUNTER,
				     .ring_size = RTMON_RING_MIN,
				     .cpus = { 1 } };
}

static inline void *map_ring(int device, int protection, int flags)
{
	return mmap(NULL, RTMON_RING_MIN, protection, flags, device, 0);
}

#endif
