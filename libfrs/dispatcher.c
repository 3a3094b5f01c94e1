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
	u64 next_patrol;
	bool has_fault; /* at this boundary */
};

static void take_locks(struct frs *frs)
{
	lock_take(&frs->setup, frs->dispatcher.tid);
	lock_take(&frs->turn, frs->dispatcher.tid);
}

static void drop_locks(struct frs *frs)
{
	lock_drop(&frs->turn, frs->dispatcher.tid);
	lock_drop(&frs->setup, frs->dispatcher.tid);
}

static void patrol(struct dispatcher *self, u64 now)
{
	if (now < self->next_patrol)
		return;
	self->next_patrol = now + PATROL_NS;
	if (group_has_lost_a_controller(self->group))
		group_doom(self->group, HALT_DEATH);
	take_locks(self->frs);
	if (!self->group->end_cause) {
		roster_drop_dead(self->frs);
		frame_offer_background(self->frs);
	}
	drop_locks(self->frs);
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

static void enter_boundary(struct dispatcher *self)
{
	take_locks(self->frs);
	self->has_fault = faults_find(self->frs);
	if (self->has_fault)
		self->group->has_fault = true;
}

/* Drops the locks. */
static void comply(struct dispatcher *self, const struct ruling *ruling)
{
	struct frs *frs = self->frs;

	if (self->has_fault)
		faults_report(frs, ruling);
	if (ruling->outcome != OUTCOME_EXTEND)
		frame_close(frs, ruling->next.is_repeat);
	if (ruling->outcome == OUTCOME_STOP)
		log_event(FRAMES_HALT, frames_halt, .cause = HALT_STOP);
	if (ruling->outcome != OUTCOME_BEGIN) {
		drop_locks(frs);
		return;
	}
	frame_open(frs, ruling);
	/* Should we block among the wake-ups, the first must not queue for this. */
	lock_drop(&frs->turn, frs->dispatcher.tid);
	frame_dispatch(frs);
	lock_drop(&frs->setup, frs->dispatcher.tid);
}

static void advance(struct position *position, u32 minors, bool repeats)
{
	position->frame++;
	position->is_repeat = repeats;
	if (repeats)
		return;
	position->step++;
	if (++position->minor == minors) {
		position->minor = 0;
		position->major++;
	}
}

static bool is_over_limit(const frs_recv_info_t *policy, u32 errors)
{
	return errors > policy->maxcerr &&
	       (policy->maxcerr || policy->rmode != MFBERM_NOACTION);
}

static void rule_on_ended_frame(struct group *group, struct ruling *ruling)
{
	static const u8 recoveries[] = {
		[MFBERM_NOACTION] = RECOVERY_NONE,
		[MFBERM_INJECTFRAME] = RECOVERY_INJECT,
		[MFBERM_EXTENDFRAME_STRETCH] = RECOVERY_STRETCH,
		[MFBERM_EXTENDFRAME_STEAL] = RECOVERY_STEAL,
	};
	const frs_recv_info_t *policy = &group->recovery;

	ruling->errors = group->has_fault ? ruling->errors + 1 : 0;
	ruling->error_limit = policy->maxcerr;
	ruling->extra_ns = (u64)policy->xtime * NSEC_PER_USEC;
	ruling->recovery = RECOVERY_NONE;
	if (is_over_limit(policy, ruling->errors)) {
		ruling->outcome = OUTCOME_END;
		return;
	}
	if (group->has_fault)
		ruling->recovery = recoveries[policy->rmode];
	if (ruling->recovery == RECOVERY_STRETCH ||
	    ruling->recovery == RECOVERY_STEAL) {
		ruling->outcome = OUTCOME_EXTEND;
		return;
	}
	advance(&ruling->next, group->minors,
		ruling->recovery == RECOVERY_INJECT);
	ruling->outcome = group->is_stopped ? OUTCOME_STOP : OUTCOME_BEGIN;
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

static void lead_boundary(struct dispatcher *self, struct timebase *base)
{
	struct group *group = self->group;
	struct ruling *ruling = &group->ruling;

	log_interrupt(EV_FRAME_INTRENTRY, LEVEL_FRAME);
	summon_slaves(group);
	enter_boundary(self);
	if (await(self, &group->unreported, 0) && !group->end_cause) {
		if (self->frs->is_in_frame)
			rule_on_ended_frame(group, ruling);
		else
			ruling->outcome = OUTCOME_BEGIN;
		timebase_follow(base, ruling);
		publish_ruling(group);
		comply(self, ruling);
	} else {
		drop_locks(self->frs);
	}
	log_interrupt(EV_FRAME_INTREXIT, LEVEL_FRAME);
	if (ruling->outcome == OUTCOME_END)
		group_doom(group, HALT_ERRORS);
}

static bool may_begin(struct group *group)
{
	if (master_of(group)->is_in_frame || group->is_stopped)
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

/* A device's first frame waits for a tick, or it would be only part of one. */
static void lead(struct dispatcher *self, struct timebase *base)
{
	struct group *group = self->group;
	bool is_device = group->source == FRS_INTRSOURCE_FD;
	u32 bell = self->frs->bell, requests = group->requests;
	bool has_tick = timebase_has_user_tick(base);
	enum cue cue;

	if (group->end_cause)
		return;
	if (!is_device && may_begin(group)) {
		lead_boundary(self, base);
		return;
	}
	if (!has_tick)
		answer(self, requests);
	cue = has_tick ? timebase_take_user_tick(base) :
			 timebase_wait(base, bell, self->next_patrol);
	if (cue == CUE_FAILED)
		group_doom(group, HALT_TIME_BASE);
	else if (cue &&
		 (self->frs->is_in_frame || (is_device && may_begin(group))))
		lead_boundary(self, base);
	patrol(self, base->now);
}

static void finish(struct group *group)
{
	log_event(FRAMES_HALT, frames_halt, .cause = group->end_cause);
	group_end(group, group->end_cause);
}

void dispatch_as_master(struct frs *frs, int fd)
{
	struct dispatcher self = { frs, frs->group, time_now() + PATROL_NS };
	struct timebase base;

	timebase_init(&base, frs->group, fd);
	while (!frs->group->end_cause)
		lead(&self, &base);
	finish(frs->group);
}

static void follow_boundary(struct dispatcher *self, u32 number)
{
	struct group *group = self->group;

	log_interrupt(EV_FRAME_INTRENTRY, LEVEL_GROUP);
	enter_boundary(self);
	if (!--group->unreported)
		ring(master_of(group));
	/* Unless all have reported, the ruling cannot change under us. */
	if (await(self, &group->rulings, number))
		comply(self, &group->ruling);
	else
		drop_locks(self->frs);
	log_interrupt(EV_FRAME_INTREXIT, LEVEL_GROUP);
	if (!--group->uncomplied && group->answered != group->requests)
		ring(master_of(group));
}

void dispatch_as_slave(struct frs *frs)
{
	struct dispatcher self = { frs, frs->group, time_now() + PATROL_NS };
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
