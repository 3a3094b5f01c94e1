// SPDX-License-Identifier: MIT
/* What a master and its slaves share: their wake-ups, their locks and their end. */
#include <stdatomic.h>
#include <unistd.h>

#include "libfrs/scheduler.h"

int group_check_scheduler(const struct frs *frs)
{
	if (!frs || frs->magic != SCHEDULER_MAGIC || frs->is_destroyed)
		return -EINVAL;
	return lock_is_held_here() ? -EDEADLK : 0;
}

int group_check_running(const struct frs *frs)
{
	return group_check_scheduler(frs)    ?:
		       frs->group->end_cause ? -ECANCELED :
					       0;
}

void group_wake_dispatcher(struct frs *frs)
{
	frs->wakeups++;
	/* A master that polls a descriptor cannot also wait on a futex. */
	if (!sync_wake(&frs->wakeups) && frs == master_of(frs->group) &&
	    frs->group->source == FRS_INTRSOURCE_FD)
		task_signal(&frs->dispatcher, HOLD_SIGNAL);
}

void group_ask(struct frs_group *group)
{
	u32 request = ++group->requests;

	group_wake_dispatcher(master_of(group));
	for (;;) {
		u32 answered = group->answered;

		if (group->end_cause) {
			group_await_dispatchers(group);
			return;
		}
		if ((s32)(answered - request) >= 0)
			return;
		sync_wait(&group->answered, answered,
			  sync_now() + DEATH_CHECK_NS);
		if (group_has_lost_a_controller(group))
			group_end(group, HALT_DEATH);
	}
}

void group_answer(struct frs_group *group, u32 requests)
{
	group->answered = requests;
	sync_wake(&group->answered);
}

bool group_has_lost_a_controller(struct frs_group *group)
{
	for_each_scheduler(frs, group)
		if (frs->is_created &&
		    !(life_lock_is_held(&frs->controller_life) &&
		      life_lock_is_held(&frs->dispatcher_life)))
			return true;
	return false;
}

void group_mark_ended(struct frs_group *group, u32 cause)
{
	u32 none = 0;

	atomic_compare_exchange_strong(&group->end_cause, &none, cause);
}

void group_end(struct frs_group *group, u32 cause)
{
	group_mark_ended(group, cause);
	/* A dispatcher that waits at a boundary holds its locks. */
	for_each_scheduler(frs, group)
		if (frs->is_created)
			group_wake_dispatcher(frs);
	for_each_scheduler(frs, group) {
		struct locked_call call;

		if (!frs->is_created)
			continue;
		locked_call_begin(&call, frs, true);
		membership_dismiss_all(frs);
		locked_call_end(&call);
	}
	group_answer(group, ++group->requests);
}

/* The thread's own mask is noted first, since /proc is about to show this one. */
static void block_signals(struct frs_group *group, pid_t self,
			  sigset_t *blocked)
{
	struct frs_task *activity = activity_own_task();
	sigset_t all;

	pthread_sigmask(SIG_BLOCK, NULL, blocked);
	if (activity)
		signal_note_mask(activity, blocked);
	for_each_scheduler(frs, group)
		if (frs->controller.tid == self)
			signal_note_mask(&frs->controller, blocked);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
}

void group_await_dispatchers(struct frs_group *group)
{
	sigset_t blocked;

	block_signals(group, gettid(), &blocked);
	for_each_scheduler(frs, group)
		if (frs->is_created)
			life_lock_await_drop(&frs->dispatcher_life);
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

void locked_call_begin(struct locked_call *call, struct frs *frs,
		       bool is_writer)
{
	*call = (struct locked_call){ frs, is_writer, gettid() };
	block_signals(frs->group, call->tid, &call->blocked);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call->cancel_state);
	lock_take(&frs->setup, call->tid);
	if (is_writer)
		lock_take(&frs->turn, call->tid);
}

void locked_call_end(struct locked_call *call)
{
	if (call->is_writer)
		lock_drop(&call->frs->turn, call->tid);
	lock_drop(&call->frs->setup, call->tid);
	pthread_setcancelstate(call->cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &call->blocked, NULL);
}
