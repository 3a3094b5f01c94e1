// SPDX-License-Identifier: MIT
#include <linux/notifier.h>
#include <linux/oom.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>

#include "oom.h"

/* Another process may hold the file open, so the wait must have an end. */
#define WAIT_LIMIT (5 * HZ)

/* Nothing allocates under this lock, since the killer takes it. */
static DEFINE_MUTEX(watches_lock);
static LIST_HEAD(watches);
static atomic_t ended;
static DECLARE_WAIT_QUEUE_HEAD(ending);

void oom_watch_begin(struct oom_watch *watch)
{
	watch->owner = get_pid(task_tgid(current));
	mutex_lock(&watches_lock);
	list_add(&watch->node, &watches);
	mutex_unlock(&watches_lock);
}

void oom_watch_end(struct oom_watch *watch)
{
	mutex_lock(&watches_lock);
	list_del(&watch->node);
	atomic_inc(&ended);
	mutex_unlock(&watches_lock);
	wake_up_all(&ending);
	put_pid(watch->owner);
}

static bool owner_is_exiting(const struct oom_watch *watch)
{
	struct task_struct *task;
	bool exiting;

	rcu_read_lock();
	task = pid_task(watch->owner, PIDTYPE_TGID);
	exiting = task && !same_thread_group(task, current) &&
		  READ_ONCE(task->signal->flags) & SIGNAL_GROUP_EXIT;
	rcu_read_unlock();
	return exiting;
}

/* Returns whether a recording is about to end.  @give_up forgets all such. */
static bool find_ending(bool give_up)
{
	struct oom_watch *watch;
	bool found = false;

	mutex_lock(&watches_lock);
	list_for_each_entry(watch, &watches, node) {
		if (watch->given_up || !owner_is_exiting(watch))
			continue;
		watch->given_up = give_up;
		found = true;
	}
	mutex_unlock(&watches_lock);
	return found;
}

/* If @freed grows, the allocation is tried again and nobody is killed. */
static int before_kill(struct notifier_block *block, unsigned long unused,
		       void *freed)
{
	int seen = atomic_read(&ended);

	if (find_ending(false) &&
	    !wait_event_timeout(ending, atomic_read(&ended) != seen,
				WAIT_LIMIT))
		find_ending(true);
	if (atomic_read(&ended) != seen)
		++*(unsigned long *)freed;
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = before_kill };

void __init oom_init(void)
{
	register_oom_notifier(&notifier);
}

void oom_exit(void)
{
	unregister_oom_notifier(&notifier);
}
