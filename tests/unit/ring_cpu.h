/* SPDX-License-Identifier: MIT */
/*
 * Stands in for kmod/cpu.h, so that the ring's own source runs in a thread.
 * Wherever a real interrupt could fall between two of a writer's steps, the
 * test may run another writer.
 */
#ifndef TESTS_RING_CPU_H
#define TESTS_RING_CPU_H
#define RTMON_CPU_H

#include <rtmon/abi.h>
#include <sched.h>
#include <string.h>

#include "lib/base/base.h"

#define PAGE_SIZE RTMON_CHUNK_SIZE

struct task_struct {
	u32 tid;
};

typedef struct {
	u64 value;
} local64_t;

static void maybe_interrupt(void);
static u64 cpu_read_clock(bool counter);
static u64 cpu_task_key(void);
static u8 cpu_nesting(void);
static void cpu_describe(struct rec_context *context);

static inline u64 task_key(const struct task_struct *task)
{
	return task->tid;
}

#define barrier() maybe_interrupt()
#define smp_wmb() (maybe_interrupt(), __atomic_thread_fence(__ATOMIC_RELEASE))
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_load_acquire(from) __atomic_load_n(from, __ATOMIC_ACQUIRE)
#define smp_store_release(to, value) \
	__atomic_store_n(to, value, __ATOMIC_RELEASE)
#define WRITE_ONCE(to, value) (maybe_interrupt(), (to) = (value))
#define data_race(from) READ_ONCE(from)
#define READ_ONCE(from) (maybe_interrupt(), (from))
#define cpu_relax() ((void)0)

static inline u64 local64_read(const local64_t *local)
{
	return __atomic_load_n(&local->value, __ATOMIC_RELAXED);
}

static inline void local64_add(s64 amount, local64_t *local)
{
	maybe_interrupt();
	__atomic_store_n(&local->value, local->value + amount,
			 __ATOMIC_RELAXED);
	maybe_interrupt();
}

#define local64_inc(local) local64_add(1, local)
#define local64_dec(local) local64_add(-1, local)

static inline u64 local64_cmpxchg(local64_t *local, u64 old, u64 new)
{
	u64 found;

	maybe_interrupt();
	found = local->value;
	if (found == old)
		__atomic_store_n(&local->value, new, __ATOMIC_RELAXED);
	maybe_interrupt();
	return found;
}

#endif
