/* SPDX-License-Identifier: MIT */
/* A task's state and ids, as records give them. */
#ifndef RTMON_TASK_FACTS_H
#define RTMON_TASK_FACTS_H

#include <linux/pid.h>
#include <linux/sched.h>

#include "compat.h"

/* The kernel's index of states, "RSDTtXZPI", is ours too. */
static_assert(TASK_REPORT_IDLE == BIT(STATE_IDLE - 1));

/*
 * task_state_index() will not do.  It calls a new task runnable, as older kernels
 * do a frozen one, and it calls an exiting task dead that has yet to finish.
 */
static __always_inline u8 task_rare_state(const struct task_struct *task,
					  unsigned int state)
{
	if (state & TASK_DEAD)
		return task->exit_state & EXIT_ZOMBIE ? STATE_ZOMBIE :
							STATE_DEAD;
	if (state & TASK_WAKING)
		return STATE_RUNNABLE;
	if ((state & TASK_IDLE) == TASK_IDLE)
		return STATE_IDLE;
	return fls(state & TASK_REPORT) ?: STATE_BLOCKED;
}

static __always_inline u8 task_state_of(const struct task_struct *task,
					unsigned int state)
{
	u8 index = state;

	/* Running, S and D are their own indexes. */
	if (unlikely(state > TASK_UNINTERRUPTIBLE))
		index = task_rare_state(task, state);
	if (unlikely(task->in_iowait) &&
	    (index == STATE_BLOCKED || index == STATE_SLEEPING))
		return STATE_IO;
	return index;
}

/* The tid that the task itself sees.  The caller holds RCU, or is its parent. */
static inline u32 task_own_tid(const struct task_struct *task)
{
	const struct pid *pid = READ_ONCE(task->thread_pid);

	return pid ? pid->numbers[pid->level].nr : task->pid;
}

#endif
