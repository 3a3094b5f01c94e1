/* SPDX-License-Identifier: MIT */
/* What the library asks of the kernel about a thread. */
#ifndef LIBFRS_TASK_H
#define LIBFRS_TASK_H

#include <sched.h>
#include <signal.h>

#include "lib/base/base.h"

#pragma GCC visibility push(hidden)

/* SIGURG is ignored by default, so cannot kill an activity that has called exec. */
#define HOLD_SIGNAL SIGURG

#define SIGNAL_BIT(signal) (1ULL << ((signal)-1))

struct frs_task {
	pid_t tid;
	pid_t pid; /* 0 until the thread has described itself */
	u64 blocked; /* the signals that it was last known to block on purpose */
	u64 caught; /* those that had a handler then, for want of /proc */
};

struct scheduling {
	int policy;
	struct sched_param param;
	cpu_set_t cpus;
	unsigned long timer_slack; /* which only the thread itself can restore */
};

/* Each int is 0 or a negative errno. */
struct frs_task task_self(void);
bool task_is_alive(pid_t tid);
/* This is for HOLD_SIGNAL; signal_if_safe() sends the program's own. */
void task_signal(const struct frs_task *task, int signal);
u64 task_signal_bits(const sigset_t *set);

/* SCHED_FIFO at @priority, or SCHED_OTHER for 0.  No child inherits it. */
int task_set_priority(pid_t tid, int priority);
int task_pin(pid_t tid, int cpu);
/* Older kernels add timer slack to a futex's timeout even in a real-time thread. */
void task_drop_timer_slack(void);
int task_save_scheduling(struct scheduling *saved);
int task_restore_scheduling(const struct frs_task *task,
			    const struct scheduling *saved);

/* Reads a file of /proc/TID; @text is empty if it cannot. */
void task_read_file(pid_t tid, const char *name, char *text, size_t room);

/* Starts a detached thread at @priority, with every signal blocked. */
int task_spawn(void *(*function)(void *), void *argument, int priority);

#pragma GCC visibility pop

#endif
