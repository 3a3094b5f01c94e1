// SPDX-License-Identifier: MIT
/*
 * A frame that is done early cannot fail.  The next one's first activity then
 * sleeps on the timer itself and crosses the boundary as the dispatcher's proxy,
 * which saves a wake-up and a switch.  The dispatcher sleeps a period longer.
 */
#include "libfrs/scheduler.h"

static bool has_own_timer(const struct frs_group *group)
{
	return group->source == FRS_INTRSOURCE_CCTIMER && group->count == 1;
}

struct frs_activity *proxy_candidate(struct frs *frs)
{
	struct frs_group *group = frs->group;
	u32 next = frs->position.minor + 1;

	if (!has_own_timer(group) || group->deadline != group->period_origin ||
	    !frame_is_done(frs))
		return NULL;
	for_each_entry(entry, &frs->queues[next == group->minors ? 0 : next]) {
		struct frs_activity *activity =
			&frs->activities[entry->activity];

		if (has_joined(activity) &&
		    !(entry->discipline & FRS_DISC_BACKGROUND))
			return activity->is_between_jobs ? activity : NULL;
	}
	return NULL;
}

void proxy_revoke(struct frs *frs)
{
	if (frs->proxy && frs->proxy->state == ACTIVITY_PROXY)
		frs->proxy->state = ACTIVITY_WAITING;
	frs->proxy = NULL;
}

static void appoint(struct frs *frs, struct frs_activity *activity)
{
	proxy_revoke(frs);
	if (!activity)
		return;
	frs->proxy = activity;
	activity->state = ACTIVITY_PROXY;
	frame_set_priority(activity, frs->group->priority);
	sync_wake(&activity->state);
}

u64 proxy_plan(struct frs *frs)
{
	struct frs_group *group = frs->group;
	struct frs_activity *candidate;
	u64 wake;

	if (!has_own_timer(group))
		return group->deadline;
	lock_take(&frs->turn, frs->dispatcher.tid);
	candidate = proxy_candidate(frs);
	if (candidate != frs->proxy)
		appoint(frs, candidate);
	wake = group->deadline + (candidate ? group->period_ns : 0);
	lock_drop(&frs->turn, frs->dispatcher.tid);
	return wake;
}

static void cross_boundary(struct frs *frs, pid_t self, u64 now)
{
	log_interrupt(EV_FRAME_INTRENTRY, LEVEL_FRAME);
	boundary_decide(frs->group, now);
	boundary_apply(frs, self, false);
	log_interrupt(EV_FRAME_INTREXIT, LEVEL_FRAME);
}

void proxy_serve(struct frs *frs, struct frs_activity *self)
{
	struct frs_group *group = frs->group;
	pid_t tid = self->task.tid;
	u64 now;

	sync_wait(&self->state, ACTIVITY_PROXY, group->deadline);
	now = sync_now();
	if (self->state != ACTIVITY_PROXY)
		return;
	take_locks(frs, tid);
	if (self->state != ACTIVITY_PROXY || now < group->deadline) {
		drop_locks(frs, tid);
		return;
	}
	/* The queue may have changed since. */
	if (proxy_candidate(frs) == self && !group->end_cause) {
		cross_boundary(frs, tid, now);
	} else {
		proxy_revoke(frs);
		drop_locks(frs, tid);
	}
	if (self->state != ACTIVITY_RELEASED)
		group_wake_dispatcher(frs);
}
