/* SPDX-License-Identifier: MIT */
/* Ways to sleep, and to take and reserve CPU time, in a guest whose instructions take 1 ns each. */
#ifndef GUEST_CPU_TIME_H
#define GUEST_CPU_TIME_H

#include <sys/syscall.h>

#include "workload.h"

#define MICROSECOND 1000LL

static inline struct timespec timespec_of(long long ns)
{
	return (struct timespec){ ns / SECOND, ns % SECOND };
}

static inline void sleep_until(long long ns)
{
	struct timespec due = timespec_of(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL))
		;
}

static inline void sleep_for(long long ns)
{
	struct timespec left = timespec_of(ns);

	while (nanosleep(&left, &left))
		;
}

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
	} attr = {
		sizeof(attr), SCHED_DEADLINE, 0, 0, runtime, deadline, period
	};

	MUST(syscall(SYS_sched_setattr, 0, &attr, 0));
}

#endif
