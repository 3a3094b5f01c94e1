/* SPDX-License-Identifier: MIT */
/* Notes of tasks, as /proc shows them. */
#ifndef RTMOND_SOURCES_PROC_TASKS_H
#define RTMOND_SOURCES_PROC_TASKS_H

#include "lib/log/run.h"

/* @task is the last note of the run, which the function may write and clear. */
typedef void proc_task_fn(const struct rec_task *task, void *arg);

/* Adds a TASK note to @notes for each, stamped with @clock. */
void proc_tasks_note(struct run_builder *notes, u64 clock, proc_task_fn *fn,
		     void *arg);

/* Leaves @comm as it was if the thread has gone. */
bool proc_tasks_thread_name(u32 pid, u32 tid, char comm[RECORD_COMM_SIZE]);

/* Adds a TASK that has the thread's ids, no name yet, and the rest unknown. */
struct rec_task *proc_tasks_note_thread(struct run_builder *notes, u64 clock,
					u32 pid, u32 tid);

#endif
