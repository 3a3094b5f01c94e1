/* SPDX-License-Identifier: MIT */
/*
 * What differs between kernels and architectures, other than the prototypes of
 * tracepoints (see probe.h).  Nothing here trusts a version number.
 */
#ifndef RTMON_COMPAT_H
#define RTMON_COMPAT_H

#include <linux/compat.h>
#include <linux/interrupt.h>
#include <linux/sched.h>
#include <linux/skbuff.h>
#include <rtmon/record.h>

#ifdef CONFIG_X86

#define SIGRETURN_FUNCTIONS                                         \
	"__x64_sys_rt_sigreturn", "__ia32_compat_sys_rt_sigreturn", \
		"__ia32_compat_sys_sigreturn"

static __always_inline u8 syscall_abi(void)
{
	return in_ia32_syscall() ? ABI_I386 : ABI_X86_64;
}

#define NATIVE_ABI ABI_X86_64
#define native_first_argument(regs) ((regs)->di)
#define native_second_argument(regs) ((regs)->si)

/* The CPU's own vectors have tracepoints of their own. */
static inline u8 irq_kind(const struct irqaction *action)
{
	return LABEL_DEVICE;
}

#else /* arm64 */

#define SIGRETURN_FUNCTIONS                                            \
	"__arm64_sys_rt_sigreturn", "__arm64_compat_sys_rt_sigreturn", \
		"__arm64_compat_sys_sigreturn"

static __always_inline u8 syscall_abi(void)
{
	return is_compat_task() ? ABI_ARM : ABI_AARCH64;
}

#define NATIVE_ABI ABI_AARCH64
#define native_first_argument(regs) ((regs)->orig_x0)
#define native_second_argument(regs) ((regs)->regs[1])

/* The timer and IPIs are ordinary per-CPU interrupts, known only by name. */
static inline u8 irq_kind(const struct irqaction *action)
{
	if (!(action->flags & IRQF_PERCPU) || !action->name)
		return LABEL_DEVICE;
	if (!strcmp(action->name, "arch_timer"))
		return LABEL_TICK;
	return strcmp(action->name, "IPI") ? LABEL_DEVICE : LABEL_IPI;
}

#endif

/* i386 and Arm agree on these. */
enum { NR32_read = 3, NR32_write = 4, NR32_sched_yield = 158 };

/* The call's number for the current task. */
#define SYSCALL_NR(name) \
	(syscall_abi() == NATIVE_ABI ? __NR_##name : NR32_##name)

#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

/* io_uring's and vhost's threads have only a stale copy of their creator's. */
static inline bool task_has_user_regs(const struct task_struct *task)
{
	return !(task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER));
}

static inline bool task_is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

/* Newer kernels split the reasons by subsystem. */
#ifdef SKB_DROP_REASON_SUBSYS_SHIFT
#include <net/dropreason.h>

static inline const char *drop_reason_name(u32 reason)
{
	u32 subsystem = reason >> SKB_DROP_REASON_SUBSYS_SHIFT;
	u32 index = reason & ~SKB_DROP_REASON_SUBSYS_MASK;
	const struct drop_reason_list *list;

	if (subsystem >= SKB_DROP_REASON_SUBSYS_NUM)
		return NULL;
	list = rcu_dereference(drop_reasons_by_subsys[subsystem]);
	return list && index < list->n_reasons ? list->reasons[index] : NULL;
}
#else
static inline const char *drop_reason_name(u32 reason)
{
	return reason < SKB_DROP_REASON_MAX ? drop_reasons[reason] : NULL;
}
#endif

static inline void name_drop_reason(char *name, size_t size, u32 reason)
{
	const char *known;

	rcu_read_lock();
	known = drop_reason_name(reason);
	if (known)
		strscpy(name, known, size);
	else
		snprintf(name, size, "reason %u", reason);
	rcu_read_unlock();
}

#endif
