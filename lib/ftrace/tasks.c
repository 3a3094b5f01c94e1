// SPDX-License-Identifier: MIT
/* What the events so far have said of each task. */
#include <fnmatch.h>

#include "lib/ftrace/rules.h"
#include "lib/log/rename.h"

/* No event says that a task is a kernel thread, but the kernel names them so. */
#define KERNEL_THREADS                                                   \
	"@(@(irq|ksoftirqd|ktimers|ktimersoftd|kworker|migration|cpuhp|" \
	"irq_work|rcu[a-z]*)/*|rcu_@(preempt|sched|bh)|kthreadd)"

#define FEWEST_BETWEEN_SWEEPS 1024

void known_task_reset(struct known_task *task)
{
	*task = (struct known_task){ .tid = task->tid,
				     .pid = task->tid ? NO_TID : 0,
				     .prio = UNKNOWN_8 };
}

struct known_task *translator_add_task(struct translator *translator, u32 tid)
{
	struct known_task *task;

	map_put(&translator->task_places, tid, translator->tasks.count);
	task = array_push(&translator->tasks);
	task->tid = tid;
	known_task_reset(task);
	return task;
}

/* A task is kept for one more sweep, since its last events may be yet to come. */
void translator_sweep(struct translator *translator, bool (*is_gone)(u32 tid))
{
	size_t kept = 0, living = 0;

	if (translator->tasks.count < translator->sweep_at)
		return;
	map_clear(&translator->task_places);
	array_for_each(task, &translator->tasks) {
		bool was_gone = task->gone;

		task->gone = is_gone(task->tid);
		if (was_gone && task->gone)
			continue;
		living += !task->gone;
		map_put(&translator->task_places, task->tid, kept);
		translator->tasks.at[kept++] = *task;
	}
	translator->tasks.count = kept;
	translator->sweep_at = kept + MAX(living, FEWEST_BETWEEN_SWEEPS);
}

bool known_task_set_name(struct known_task *task, const char *comm)
{
	/* Every CPU's idle task has the tid 0, and a name of its own. */
	if (!comm || !*comm || !task->tid || task->tid == NO_TID ||
	    !strncmp(task->comm, comm, sizeof(task->comm) - 1))
		return false;
	task->former[0] = '\0';
	memset(task->comm, 0, sizeof(task->comm));
	memcpy(task->comm, comm, strnlen(comm, sizeof(task->comm) - 1));
	task->kernel |= !fnmatch(KERNEL_THREADS, task->comm, FNM_EXTMATCH);
	task->announced = false;
	return true;
}

bool known_task_see_name(struct known_task *task, const char *comm, u64 ns)
{
	return comm &&
	       !rename_is_in_progress(task->former,
				      (s64)(ns - task->renamed_ns), comm) &&
	       known_task_set_name(task, comm);
}

void known_task_change_name(struct known_task *task, const char *comm, u64 ns)
{
	char former[RECORD_COMM_SIZE];

	memcpy(former, task->comm, sizeof(former));
	known_task_set_name(task, comm);
	memcpy(task->former, former, sizeof(former));
	task->renamed_ns = ns;
}

static bool set_pid(struct known_task *task, u32 pid)
{
	if (pid == NO_TID || task->pid != NO_TID || task->tid == NO_TID)
		return false;
	task->pid = pid;
	task->announced = false;
	return true;
}

/*
 * An exec gives a thread its leader's tid with no switch, once the leader has
 * exited.  A living leader's event is from after a switch, or a filtered one.
 */
static void follow_exec(struct translator *translator,
			const struct ftrace_event *event)
{
	u32 tid = translator->flows[event->cpu].tid;
	const struct known_task *leader;
	struct known_task thread;

	if (tid == event->tid || !translator->by_id[EV_SWITCH])
		return;
	thread = *translator_task(translator, tid);
	leader = translator_task(translator, event->tid);
	if (thread.pid != event->tid || (leader->comm[0] && !leader->exited))
		return;
	known_task_reset(translator_task(translator, tid));
	thread.tid = event->tid;
	thread.announced = false;
	*translator_task(translator, event->tid) = thread;
}

struct known_task *known_task_of_event(struct translator *translator,
				       const struct ftrace_event *event)
{
	bool implied = event->tid == NO_TID && event->cpu != NO_CPU;
	struct known_task *task;

	if (!implied && event->cpu != NO_CPU)
		follow_exec(translator, event);
	task = translator_task(translator,
			       implied ? translator->flows[event->cpu].tid :
					 event->tid);
	/* ftrace looks these up when the trace is read, so events know better. */
	set_pid(task, event->pid);
	if (!task->comm[0])
		known_task_set_name(task, event->comm);
	return task;
}

void translator_name_task(struct translator *translator, u64 ns, u32 tid,
			  u32 pid, const char *comm)
{
	struct known_task *task = translator_task(translator, tid);
	bool named = known_task_see_name(task, comm, ns);
	struct rec_task *note;

	if (!set_pid(task, pid) && !named)
		return;
	note = translator_note(translator, EV_TASK, ns, NULL, 0);
	note->tid = tid;
	note->pid = task->pid;
	note->parent = UNKNOWN_32;
	note->birth = UNKNOWN_32;
	note->kernel = task->kernel;
	note->state = UNKNOWN_8;
	note->cpu = UNKNOWN_16;
	note->policy = UNKNOWN_8;
	memcpy(note->comm, task->comm, sizeof(note->comm));
}
