/* SPDX-License-Identifier: MIT */
/* The two clocks that records are stamped with. */
#ifndef RTMON_CLOCK_H
#define RTMON_CLOCK_H

#include <linux/types.h>

enum rtmon_clock {
	/* Nanoseconds of CLOCK_MONOTONIC in the initial time namespace. */
	RTMON_CLOCK_MONOTONIC,
	/* The cycle counter; only while it is the kernel's clocksource. */
	RTMON_CLOCK_COUNTER,
};

#if defined(__x86_64__) || defined(__i386__)
#define RTMON_COUNTER_CLOCKSOURCE "tsc"

/*
 * The read is not serialized: it may stray by the few instructions that the
 * CPU has in flight, which is less than a fence would add.
 */
static inline __u64 rtmon_counter_read(void)
{
	return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
#define RTMON_COUNTER_CLOCKSOURCE "arch_sys_counter"

/*
 * For user space, which reads the counter as the vDSO does: without the barrier
 * the CPU may read it at any earlier time.  The kernel makes this agree with its
 * own reading.  It clears a guest's offset before it leaves KVM, and on a chip
 * with an erratum it traps the instruction and answers it.
 */
static inline __u64 rtmon_counter_read(void)
{
	__u64 count;

	__asm__ __volatile__("isb; mrs %0, cntvct_el0" : "=r"(count));
	return count;
}
#else
#error "rtmon runs on x86 and arm64"
#endif

#endif
