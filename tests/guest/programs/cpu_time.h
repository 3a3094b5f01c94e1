/* SPDX-License-Identifier: MIT */
/* Ways to take and to reserve CPU time, in a guest whose instructions take 1 ns each. */
#ifndef GUEST_CPU_TIME_H
#define GUEST_CPU_TIME_H

#include <sys/syscall.h>

#include "workload.h"

#define MICROSECOND 1000LL

/* Takes that much CPU time, however long the thread is preempted meanwhile. */
static inline void compute(long long ns)
{
	for (; ns > 0; ns -= 200)
		PASS_TIME();
}

static inline void spin_until(long long ns)
{
	while (now() < ns)
		compute(MICROSECOND);
}

static inline void reserve(uint64_t runtime, uint64_t deadline, uint64_t period)
{
	struct {
		uint32_t size, policy;
		uint64_t flags, priorities, runtime, deadline, period;
	} attr = { sizeof(attr), SCHED_DEADLINE, 0, 0, runtime, deadline, period };

	MUST(syscall(SYS_sched_setattr, 0, &attr, 0));
}

#endif
