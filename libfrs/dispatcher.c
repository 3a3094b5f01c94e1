// SPDX-License-Identifier: MIT
/*
 * The thread that owns a scheduler's CPU.  At each boundary every dispatcher of
 * a group judges its own frame, and the master decides for all, so that they stay
 * in the same minor frame whatever the recovery.
 */
#include "libfrs/timebase.h"

struct dispatcher {
	struct frs *frs;
	struct frs_group *group;
	pid_t tid;
	u64 next_patrol;
};

static void patrol(struct dispatcher *self, u64 now)
{
	if (now < self->next_patrol)
		return;
	self->next_patrol = now + DEATH_CHECK_NS;
	if (group_has_lost_a_controller(self->group))
		group_mark_ended(self->group, HALT_DEATH);
	take_locks(self->frs, self->tid);
	if (!self->group->end_cause) {
		membership_drop_dead(self->frs);
		frame_offer_background(self->frs);
	}
	drop_locks(self->frs, self->tid);
}

/* Waits for another dispatcher.  Returns false if the group ends first. */
static bool await(struct dispatcher *self, _Atomic u32 *word, u32 wanted)
{
	for (;;) {
		u32 wakeups = self->frs->wakeups;
		/*
		 * The end is read first, since a last decision comes just
		 * before it.
		 */
		bool has_ended = self->group->end_cause;

		if (*word == wanted)
			return true;
		if (has_ended)
			return false;
		sync_wait(&self->frs->wakeups, wakeups,
			  sync_now() + DEATH_CHECK_NS);
		if (group_has_lost_a_controller(self->group))
			group_mark_ended(self->group, HALT_DEATH);
	}
}

static void ring_slaves(struct frs_group *group)
{
	for (u32 i = 1; i < group->count; i++)
		group_wake_dispatcher(&group->schedulers[i]);
}

static void request_reports(struct frs_group *group)
{
	group->unreported = group->count - 1;
	group->report_requests++;
	ring_slaves(group);
}

static void publish_decision(struct frs_group *group)
{
	group->has_fault = false;
	group->unapplied = group->count - 1;
	group->decisions++;
	ring_slaves(group);
}

/* Returns whether this scheduler's own frame has an error. */
static bool judge(struct frs *frs)
{
	bool has_fault = faults_find(frs);

	if (has_fault)
		frs->group->has_fault = true;
	return has_fault;
}

/* Ends the frame, if there is one, and begins the next.  Drops the locks. */
static void lead_boundary(struct dispatcher *self, u64 now)
{
	struct frs_group *group = self->group;
	bool has_fault;

	log_interrupt(EV_FRAME_INTRENTRY, LEVEL_FRAME);
	request_reports(group);
	has_fault = judge(self->frs);
	if (await(self, &group->unreported, 0) && !group->end_cause) {
		boundary_decide(group, now);
		publish_decision(group);
		boundary_apply(self->frs, self->tid, has_fault);
	} else {
		drop_locks(self->frs, self->tid);
	}
	log_interrupt(EV_FRAME_INTREXIT, LEVEL_FRAME);
	if (group->decision.outcome == OUTCOME_END)
		group_mark_ended(group, HALT_ERRORS);
}

static bool may_begin(struct frs_group *group)
{
	if (master_of(group)->is_in_frame || group->is_stopped ||
	    group->end_cause)
		return false;
	if (group->decisions)
		return true;
	for_each_scheduler(frs, group)
		if (!frs->is_started || frs->unjoined)
			return false;
	return true;
}

static void answer(struct dispatcher *self, u32 requests)
{
	if (self->group->answered != requests &&
	    await(self, &self->group->unapplied, 0) && !self->group->end_cause)
		group_answer(self->group, requests);
}

static bool is_boundary(struct frs_group *group, enum timebase_event event,
			u64 now)
{
	u64 deadline = group->deadline;

	if (master_of(group)->is_in_frame)
		return event == TIMEBASE_TICK || (deadline && now >= deadline);
	/* A device's first frame waits for a tick, or it would be only part of one. */
	return (event == TIMEBASE_TICK || group->source != FRS_INTRSOURCE_FD) &&
	       may_begin(group);
}

/* Returns whether a boundary was due, and has been crossed. */
static bool try_boundary(struct dispatcher *self, enum timebase_event event,
			 u64 now)
{
	if (!is_boundary(self->group, event, now))
		return false;
	take_locks(self->frs, self->tid);
	/*
	 * The dispatcher may have preempted a proxy that was crossing this
	 * boundary.
	 */
	if (!is_boundary(self->group, event, now)) {
		drop_locks(self->frs, self->tid);
		return false;
	}
	lead_boundary(self, now);
	return true;
}

static void lead(struct dispatcher *self, struct timebase *base)
{
	struct frs_group *group = self->group;
	u32 wakeups = self->frs->wakeups, requests = group->requests;
	/* The tick is read first, so that a start before it is seen with it. */
	bool has_user_tick = timebase_has_user_tick(base);
	enum timebase_event event = TIMEBASE_TICK;
	u64 now;

	if (group->end_cause ||
	    (may_begin(group) && try_boundary(self, TIMEBASE_NONE, sync_now())))
		return;
	if (has_user_tick) {
		base->user_ticks_taken++;
	} else {
		answer(self, requests);
		event = timebase_wait(base, wakeups,
				      MIN(proxy_plan(self->frs) ?: UINT64_MAX,
					  self->next_patrol));
	}
	now = sync_now();
	if (event == TIMEBASE_FAILED)
		group_mark_ended(group, HALT_TIME_BASE);
	else if (try_boundary(self, event, now))
		patrol(self, now);
	else /* Better early, in a frame's slack, than at a frame's start. */
		patrol(self, now + DEATH_CHECK_NS / 2);
}

static void finish(struct frs_group *group)
{
	log_event(FRAMES_HALT, frames_halt, .cause = group->end_cause);
	group_end(group, group->end_cause);
}

void dispatcher_run_master(struct frs *frs, int fd)
{
	struct dispatcher self = { frs, frs->group, frs->dispatcher.tid,
				   sync_now() + DEATH_CHECK_NS };
	struct timebase base;

	timebase_init(&base, frs->group, fd);
	while (!frs->group->end_cause)
		lead(&self, &base);
	finish(frs->group);
}

static void follow_boundary(struct dispatcher *self, u32 number)
{
	struct frs_group *group = self->group;
	bool has_fault;

	log_interrupt(EV_FRAME_INTRENTRY, LEVEL_GROUP);
	take_locks(self->frs, self->tid);
	has_fault = judge(self->frs);
	if (!--group->unreported)
		group_wake_dispatcher(master_of(group));
	if (await(self, &group->decisions, number))
		boundary_apply(self->frs, self->tid, has_fault);
	else
		drop_locks(self->frs, self->tid);
	log_interrupt(EV_FRAME_INTREXIT, LEVEL_GROUP);
	if (!--group->unapplied && group->answered != group->requests)
		group_wake_dispatcher(master_of(group));
}

void dispatcher_run_slave(struct frs *frs)
{
	struct dispatcher self = { frs, frs->group, frs->dispatcher.tid,
				   sync_now() + DEATH_CHECK_NS };
	u32 followed = 0;

	for (;;) {
		u32 wakeups = frs->wakeups;

		if (frs->group->end_cause)
			break;
		if (frs->group->report_requests != followed)
			follow_boundary(&self, ++followed);
		else
			sync_wait(&frs->wakeups, wakeups, self.next_patrol);
		patrol(&self, sync_now());
	}
	finish(frs->group);
}
