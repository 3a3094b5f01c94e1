// SPDX-License-Identifier: MIT
/* What a master and its slaves share: their bells, their locks and their end. */
#include <stdatomic.h>
#include <unistd.h>

#include "libfrs/scheduler.h"

int check_scheduler(const struct frs *frs)
{
	if (!frs || frs->magic != SCHEDULER_MAGIC || frs->is_destroyed)
		return -EINVAL;
	return lock_is_held_here() ? -EDEADLK : 0;
}

int check_running(const struct frs *frs)
{
	return check_scheduler(frs) ?: frs->group->end_cause ? -ECANCELED : 0;
}

void ring(struct frs *frs)
{
	frs->bell++;
	/* A master that polls a descriptor cannot also wait on a futex. */
	if (!word_wake(&frs->bell) && frs == master_of(frs->group) &&
	    frs->group->source == FRS_INTRSOURCE_FD)
		task_signal(&frs->dispatcher, HOLD_SIGNAL);
}

void group_ask(struct group *group)
{
	u32 request = ++group->requests;

	ring(master_of(group));
	for (;;) {
		u32 answered = group->answered;

		if (group->end_cause) {
			group_await_dispatchers(group);
			return;
		}
		if ((s32)(answered - request) >= 0)
			return;
		word_wait(&group->answered, answered, time_now() + PATROL_NS);
		if (group_has_lost_a_controller(group))
			group_end(group, HALT_DEATH);
	}
}

void group_answer(struct group *group, u32 requests)
{
	group->answered = requests;
	word_wake(&group->answered);
}

bool group_has_lost_a_controller(struct group *group)
{
	for_each_scheduler(frs, group)
		if (frs->is_created &&
		    !(lifeline_is_held(&frs->controller_life) &&
		      lifeline_is_held(&frs->dispatcher_life)))
			return true;
	return false;
}

void group_doom(struct group *group, u32 cause)
{
	u32 none = 0;

	atomic_compare_exchange_strong(&group->end_cause, &none, cause);
}

void group_end(struct group *group, u32 cause)
{
	group_doom(group, cause);
	/* A dispatcher that waits at a boundary holds its locks. */
	for_each_scheduler(frs, group)
		if (frs->is_created)
			ring(frs);
	for_each_scheduler(frs, group) {
		struct visit visit;

		if (!frs->is_created)
			continue;
		visit_begin(&visit, frs, true);
		roster_dismiss_all(frs);
		visit_end(&visit);
	}
	group_answer(group, ++group->requests);
}

/* The mask is noted first, since /proc is about to show only ours. */
static void block_signals(struct group *group, pid_t self, sigset_t *blocked)
{
	struct task *activity = activity_own_task();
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

void group_await_dispatchers(struct group *group)
{
	sigset_t blocked;

	block_signals(group, gettid(), &blocked);
	for_each_scheduler(frs, group)
		if (frs->is_created)
			lifeline_await_end(&frs->dispatcher_life);
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

void visit_begin(struct visit *visit, struct frs *frs, bool is_writer)
{
	*visit = (struct visit){ frs, is_writer, gettid() };
	block_signals(frs->group, visit->tid, &visit->blocked);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit->cancel_state);
	lock_take(&frs->setup, visit->tid);
	if (is_writer)
		lock_take(&frs->turn, visit->tid);
}

void visit_end(struct visit *visit)
{
	if (visit->is_writer)
		lock_drop(&visit->frs->turn, visit->tid);
	lock_drop(&visit->frs->setup, visit->tid);
	pthread_setcancelstate(visit->cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &visit->blocked, NULL);
}
