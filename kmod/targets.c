// SPDX-License-Identifier: MIT
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "memory.h"
#include "probe.h"

#define IDS_SIZE (THREAD_BIT(PID_MAX_LIMIT) / BITS_PER_BYTE)

static int add_cgroup(struct target_filter *targets, int fd)
{
	struct cgroup *cgroup;

	if (targets->cgroup)
		return -EBUSY;
	cgroup = cgroup_get_from_fd(fd);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	WRITE_ONCE(targets->cgroup, cgroup);
	return 0;
}

/* Any thread's id will do for its process. */
static int add_task(struct target_filter *targets, pid_t id, bool whole_process)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID);
	if (task)
		set_bit(whole_process ? PROCESS_BIT(task->tgid) :
					THREAD_BIT(task->pid),
			targets->ids);
	rcu_read_unlock();
	return task ? 0 : -ESRCH;
}

static int allocate_ids(struct target_filter *targets)
{
	unsigned long *ids = memory_alloc_block(IDS_SIZE);

	/* Probes see the bits cleared, or no bits. */
	smp_store_release(&targets->ids, ids);
	return ids ? 0 : -ENOMEM;
}

int targets_add(struct target_filter *targets,
		const struct rtmon_target *target)
{
	if (target->kind > RTMON_TARGET_CGROUP || target->id > INT_MAX)
		return -EINVAL;
	if (!targets->ids && allocate_ids(targets))
		return -ENOMEM;
	if (target->kind == RTMON_TARGET_CGROUP)
		return add_cgroup(targets, target->id);
	return add_task(targets, target->id,
			target->kind == RTMON_TARGET_PROCESS);
}

void targets_free(struct target_filter *targets)
{
	if (targets->cgroup)
		cgroup_put(targets->cgroup);
	memory_free_block(targets->ids, IDS_SIZE);
}

bool targets_match_current(const struct target_filter *targets)
{
	const unsigned long *ids = READ_ONCE(targets->ids);
	struct cgroup *cgroup = READ_ONCE(targets->cgroup);
	bool inside;

	if (test_bit(PROCESS_BIT(current->tgid), ids) ||
	    test_bit(THREAD_BIT(current->pid), ids))
		return true;
	if (!cgroup)
		return false;
	rcu_read_lock();
	inside = task_under_cgroup_hierarchy(current, cgroup);
	rcu_read_unlock();
	return inside;
}

/* Clears the bits too: the new task's id may once have been a target's. */
static void on_new_task(void *data, struct task_struct *task)
{
	struct rtmon_recording *recording = data;
	unsigned long *ids = READ_ONCE(recording->targets.ids);

	if (!ids)
		return;
	clear_bit(THREAD_BIT(task->pid), ids);
	assign_bit(PROCESS_BIT(task->pid), ids,
		   thread_group_leader(task) &&
			   test_bit(PROCESS_BIT(current->tgid), ids));
}

ADAPT(task_newtask, on_new_task)

/* A thread that execs takes its leader's id, and is a target as before. */
static void on_exec(void *data, struct task_struct *task, pid_t old_tid,
		    struct linux_binprm *program)
{
	struct rtmon_recording *recording = data;
	unsigned long *ids = READ_ONCE(recording->targets.ids);

	if (ids)
		assign_bit(THREAD_BIT(task->pid), ids,
			   test_bit(THREAD_BIT(old_tid), ids));
}

const struct probe_set target_probes = {
	.probes = (const struct probe[]){ ADAPTED_PROBE(task_newtask),
					  PROBE(sched_process_exec, on_exec),
					  {} },
};
