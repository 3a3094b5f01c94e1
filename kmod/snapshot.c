// SPDX-License-Identifier: MIT
/* Describes every task, for the names and states that no event has given. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "cpu.h"
#include "notes.h"
#include "task_facts.h"

/* A task can be preempted after it has asked to sleep. */
static u8 state_now(const struct task_struct *task)
{
	return task_is_queued(task) ? STATE_RUNNABLE :
				      task_state_of(task, raw_task_state(task));
}

static void describe(struct task_struct *task, struct notes *notes,
		     bool use_counter)
{
	size_t mask_size = DIV_ROUND_UP(nr_cpu_ids, BITS_PER_BYTE);
	struct rec_task *note;

	note = notes_add(notes, EV_TASK, sizeof(*note) + mask_size);
	if (!note)
		return;
	note->tid = task->pid;
	note->pid = task->tgid;
	note->parent = task_ppid_nr(task);
	note->ns_tid = task_own_tid(task);
	note->birth = task_birth(task);
	note->kernel = task_is_kernel(task);
	note->state = state_now(task);
	note->running = task_is_on_cpu(task);
	note->cpu = task_cpu(task);
	note->policy = task->policy;
	note->prio = RECORD_PRIO(task->normal_prio);
	strscpy(note->comm, task->comm, sizeof(note->comm));
	note->affinity_size = mask_size;
	memcpy(note->affinity, cpumask_bits(&task->cpus_mask), mask_size);
	/* The time is read last, so the note is later than any event that it shows. */
	record_stamp(note, EV_TASK, cpu_read_clock(use_counter));
}

/* Describes the first task from @tid on, and returns false if there is none. */
static bool describe_next(int *tid, struct notes *notes, bool use_counter)
{
	struct task_struct *task;
	struct pid *pid;

	rcu_read_lock();
	pid = idr_get_next(&init_pid_ns.idr, tid);
	task = pid_task(pid, PIDTYPE_PID);
	if (task)
		describe(task, notes, use_counter);
	rcu_read_unlock();
	return pid;
}

/*
 * Takes no lock that a real-time task could want, so a field may be stale.  It
 * goes by tid, since a place in the list of tasks would not outlast a reschedule.
 */
void snapshot_describe_tasks(struct notes *notes, bool use_counter)
{
	for (int tid = 1; describe_next(&tid, notes, use_counter); tid++)
		cond_resched();
}
