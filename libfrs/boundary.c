// SPDX-License-Identifier: MIT
/* Decides what follows a minor frame, and when that is to end. */
#include "libfrs/scheduler.h"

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

static void decide_on_ended_frame(struct frs_group *group,
				  struct frs_decision *decision)
{
	static const u8 recoveries[] = {
		[MFBERM_NOACTION] = RECOVERY_NONE,
		[MFBERM_INJECTFRAME] = RECOVERY_INJECT,
		[MFBERM_EXTENDFRAME_STRETCH] = RECOVERY_STRETCH,
		[MFBERM_EXTENDFRAME_STEAL] = RECOVERY_STEAL,
	};
	const frs_recv_info_t *policy = &group->recovery;

	decision->errors = group->has_fault ? decision->errors + 1 : 0;
	decision->error_limit = policy->maxcerr;
	decision->extra_ns = (u64)policy->xtime * NSEC_PER_USEC;
	decision->recovery = RECOVERY_NONE;
	if (is_over_limit(policy, decision->errors)) {
		decision->outcome = OUTCOME_END;
		return;
	}
	if (group->has_fault)
		decision->recovery = recoveries[policy->rmode];
	if (decision->recovery == RECOVERY_STRETCH ||
	    decision->recovery == RECOVERY_STEAL) {
		decision->outcome = OUTCOME_EXTEND;
		return;
	}
	advance(&decision->next, group->minors,
		decision->recovery == RECOVERY_INJECT);
	decision->outcome = group->is_stopped ? OUTCOME_STOP : OUTCOME_BEGIN;
}

/* Periods that have passed are skipped: frames of no length would all fail. */
static void begin_period(struct frs_group *group, struct frs_decision *decision,
			 u64 now)
{
	if (group->period_origin) {
		decision->next.due_ns = group->deadline;
		decision->late_ns = now - group->deadline;
	} else {
		group->period_origin = now;
	}
	decision->skipped = (now - group->period_origin) / group->period_ns;
	group->period_origin += (decision->skipped + 1ULL) * group->period_ns;
	group->deadline = group->period_origin;
}

static void extend(struct frs_group *group, const struct frs_decision *decision,
		   u64 now)
{
	if (group->period_origin && group->deadline + decision->extra_ns > now)
		group->deadline += decision->extra_ns;
	else
		group->deadline = now + decision->extra_ns;
	if (group->period_origin && decision->recovery == RECOVERY_STRETCH)
		group->period_origin = group->deadline;
}

void boundary_decide(struct frs_group *group, u64 now)
{
	struct frs_decision *decision = &group->decision;

	if (master_of(group)->is_in_frame)
		decide_on_ended_frame(group, decision);
	else
		decision->outcome = OUTCOME_BEGIN;
	decision->next.due_ns = now;
	decision->late_ns = UNKNOWN_NS;
	decision->skipped = 0;
	if (decision->outcome == OUTCOME_EXTEND)
		extend(group, decision, now);
	else if (decision->outcome == OUTCOME_BEGIN &&
		 group->source == FRS_INTRSOURCE_CCTIMER)
		begin_period(group, decision, now);
	else
		group->deadline = group->period_origin = 0;
}

void boundary_apply(struct frs *frs, pid_t self, bool has_fault)
{
	const struct frs_decision *decision = &frs->group->decision;

	proxy_revoke(frs);
	if (has_fault)
		faults_report(frs, decision);
	if (decision->outcome != OUTCOME_EXTEND)
		frame_close(frs, decision->next.is_repeat);
	if (decision->outcome == OUTCOME_STOP)
		log_event(FRAMES_HALT, frames_halt, .cause = HALT_STOP);
	if (decision->outcome != OUTCOME_BEGIN) {
		drop_locks(frs, self);
		return;
	}
	frame_open(frs, decision);
	/*
	 * If this thread blocks among the wake-ups, an activity must not wait
	 * for @turn.
	 */
	lock_drop(&frs->turn, self);
	frame_dispatch(frs, self);
	lock_drop(&frs->setup, self);
}
