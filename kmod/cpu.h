/* SPDX-License-Identifier: MIT */
/* All that a ring needs of the CPU that it is on.  Its test has a stand-in. */
#ifndef RTMON_CPU_H
#define RTMON_CPU_H

#include <asm/local64.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#include <rtmon/abi.h>

/* The counter's rate is 0 where firmware or calibration has not given it. */
#ifdef CONFIG_ARM64
#include <clocksource/arm_arch_timer.h>

/*
 * The register that programs read will not do here.  Under KVM without VHE it has
 * a guest's offset while a virtual CPU is loaded, and some chips misread it.
 */
#define cpu_read_counter() arch_timer_read_counter()
#define cpu_counter_khz() (arch_timer_get_cntfrq() / 1000)
#else
#include <asm/tsc.h>

#define cpu_read_counter() rtmon_counter_read()
#define cpu_counter_khz() tsc_khz
#endif

static __always_inline u64 cpu_read_clock(bool counter)
{
	return likely(counter) ? cpu_read_counter() : ktime_get_mono_fast_ns();
}

/*
 * Unlike the tid or the address, this is not handed on to a later task.  It
 * changes for both tasks when a thread's exec takes the tid of its leader, which
 * may still be on a CPU.
 */
static __always_inline u64 task_key(const struct task_struct *task)
{
	return rol64(task->start_time + (u32)task->pid, 32) ^
	       (unsigned long)task;
}

static __always_inline u64 cpu_task_key(void)
{
	return task_key(current);
}

static inline u32 task_birth(const struct task_struct *task)
{
	return min_t(u32, task->start_time, UNKNOWN_32 - 1);
}

static inline bool task_is_kernel(const struct task_struct *task)
{
	return task->flags & PF_KTHREAD;
}

static __always_inline u8 cpu_nesting(void)
{
	unsigned long count = preempt_count();

	if (count & (NMI_MASK | HARDIRQ_MASK))
		return count & NMI_MASK ? NESTING_NMI : NESTING_HARDIRQ;
	return in_serving_softirq() ? NESTING_SOFTIRQ : NESTING_TASK;
}

static inline void cpu_describe(struct rec_context *context)
{
	context->tid = current->pid;
	context->pid = current->tgid;
	context->birth = task_birth(current);
	context->kernel = task_is_kernel(current);
	strscpy_pad(context->comm, current->comm, sizeof(context->comm));
}

#endif
