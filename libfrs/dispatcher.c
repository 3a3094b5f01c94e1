// SPDX-License-Identifier: MIT
/*
 * The thread that owns a scheduler's CPU.  At each boundary every dispatcher of
 * a group judges its own frame, and the master rules for all, so that they stay
 * in the same minor frame whatever the recovery.
 */
#include "libfrs/timebase.h"

struct dispatcher {
	struct frs *frs;
	struct group *group;
	pid_t tid;
	u64 next_patrol;
};

static void patrol(struct dispatcher *self, u64 now)
{
	if (now < self->next_patrol)
		return;
	self->next_patrol = now + PATROL_NS;
	if (group_has_lost_a_controller(self->group))
		group_doom(self->group, HALT_DEATH);
	take_locks(self->frs, self->tid);
	if (!self->group->end_cause) {
		roster_drop_dead(self->frs);
		frame_offer_background(self->frs);
	}
	drop_locks(self->frs, self->tid);
}

/* Waits for another dispatcher.  Returns false if the group ends first. */
static bool await(struct dispatcher *self, _Atomic u32 *word, u32 wanted)
{
	for (;;) {
		u32 bell = self->frs->bell;
		/* Read first: a last ruling comes just before the end. */
		bool has_ended = self->group->end_cause;

		if (*word == wanted)
			return true;
		if (has_ended)
			return false;
		word_wait(&self->frs->bell, bell, time_now() + PATROL_NS);
		if (group_has_lost_a_controller(self->group))
			group_doom(self->group, HALT_DEATH);
	}
}

static void ring_slaves(struct group *group)
{
	for (u32 i = 1; i < group->count; i++)
		ring(&group->schedulers[i]);
}

static void summon_slaves(struct group *group)
{
	group->unreported = group->count - 1;
	group->summonses++;
	ring_slaves(group);
}

static void publish_ruling(struct group *group)
{
	group->has_fault = false;
	group->uncomplied = group->count - 1;
	group->rulings++;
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
	struct group *group = self->group;
	bool has_fault;

	log_interrupt(EV_FRAME_INTRENTRY, LEVEL_FRAME);
	summon_slaves(group);
	has_fault = judge(self->frs);
	if (await(self, &group->unreported, 0) && !group->end_cause) {
		boundary_rule(group, now);
		publish_ruling(group);
		boundary_comply(self->frs, self->tid, has_fault);
	} else {
		drop_locks(self->frs, self->tid);
	}
	log_interrupt(EV_FRAME_INTREXIT, LEVEL_FRAME);
	if (group->ruling.outcome == OUTCOME_END)
		group_doom(group, HALT_ERRORS);
}

static bool may_begin(struct group *group)
{
	if (master_of(group)->is_in_frame || group->is_stopped ||
	    group->end_cause)
		return false;
	if (group->rulings)
		return true;
	for_each_scheduler(frs, group)
		if (!frs->is_started || frs->unjoined)
			return false;
	return true;
}

static void answer(struct dispatcher *self, u32 requests)
{
	if (self->group->answered != requests &&
	    await(self, &self->group->uncomplied, 0) && !self->group->end_cause)
		group_answer(self->group, requests);
}

static bool is_boundary(struct group *group, enum cue cue, u64 now)
{
	u64 deadline = group->deadline;

	if (master_of(group)->is_in_frame)
		return cue == CUE_TICK || (deadline && now >= deadline);
	/* A device's first frame waits for a tick, or it would be only part of one. */
	return (cue == CUE_TICK || group->source != FRS_INTRSOURCE_FD) &&
	       may_begin(group);
}

/* Returns whether there was one. */
static bool try_boundary(struct dispatcher *self, enum cue cue, u64 now)
{
	if (!is_boundary(self->group, cue, now))
		return false;
	take_locks(self->frs, self->tid);
	/* We may have interrupted a proxy at that very work. */
	if (!is_boundary(self->group, cue, now)) {
		drop_locks(self->frs, self->tid);
		return false;
	}
	lead_boundary(self, now);
	return true;
}

static void lead(struct dispatcher *self, struct timebase *base)
{
	struct group *group = self->group;
	u32 bell = self->frs->bell, requests = group->requests;
	/* Looked at first, so that a start is seen before the tick that follows it. */
	bool has_user_tick = timebase_has_user_tick(base);
	enum cue cue = CUE_TICK;
	u64 now;

	if (group->end_cause ||
	    (may_begin(group) && try_boundary(self, CUE_NONE, time_now())))
		return;
	if (has_user_tick) {
		base->user_ticks_taken++;
	} else {
		answer(self, requests);
		cue = timebase_wait(base, bell,
				    MIN(proxy_plan(self->frs) ?: UINT64_MAX,
					self->next_patrol));
	}
	now = time_now();
	if (cue == CUE_FAILED)
		group_doom(group, HALT_TIME_BASE);
	else if (try_boundary(self, cue, now))
		patrol(self, now);
	else /* Better early, in a frame's slack, than at a frame's start. */
		patrol(self, now + PATROL_NS / 2);
}

static void finish(struct group *group)
{
	log_event(FRAMES_HALT, frames_halt, .cause = group->end_cause);
	group_end(group, group->end_cause);
}

void dispatch_as_master(struct frs *frs, int fd)
{
	struct dispatcher self = { frs, frs->group, frs->dispatcher.tid,
				   time_now() + PATROL_NS };
	struct timebase base;

	timebase_init(&base, frs->group, fd);
	while (!frs->group->end_cause)
		lead(&self, &base);
	finish(frs->group);
}

static void follow_boundary(struct dispatcher *self, u32 number)
{
	struct group *group = self->group;
	bool has_fault;

	log_interrupt(EV_FRAME_INTRENTRY, LEVEL_GROUP);
	take_locks(self->frs, self->tid);
	has_fault = judge(self->frs);
	if (!--group->unreported)
		ring(master_of(group));
	if (await(self, &group->rulings, number))
		boundary_comply(self->frs, self->tid, has_fault);
	else
		drop_locks(self->frs, self->tid);
	log_interrupt(EV_FRAME_INTREXIT, LEVEL_GROUP);
	if (!--group->uncomplied && group->answered != group->requests)
		ring(master_of(group));
}

void dispatch_as_slave(struct frs *frs)
{
	struct dispatcher self = { frs, frs->group, frs->dispatcher.tid,
				   time_now() + PATROL_NS };
	u32 followed = 0;

	for (;;) {
		u32 bell = frs->bell;

		if (frs->group->end_cause)
			break;
		if (frs->group->summonses != followed)
			follow_boundary(&self, ++followed);
		else
			word_wait(&frs->bell, bell, self.next_patrol);
		patrol(&self, time_now());
	}
	finish(frs->group);
}
