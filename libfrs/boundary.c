// SPDX-License-Identifier: MIT
/* What follows a minor frame, and when that ends in its turn. */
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

/* Periods that have passed are skipped: frames of no length would all fail. */
static void begin_period(struct group *group, struct ruling *ruling, u64 now)
{
	if (group->beat) {
		ruling->next.due_ns = group->deadline;
		ruling->late_ns = now - group->deadline;
	} else {
		group->beat = now;
	}
	ruling->skipped = (now - group->beat) / group->period_ns;
	group->beat += (ruling->skipped + 1ULL) * group->period_ns;
	group->deadline = group->beat;
}

static void extend(struct group *group, const struct ruling *ruling, u64 now)
{
	if (group->beat && group->deadline + ruling->extra_ns > now)
		group->deadline += ruling->extra_ns;
	else
		group->deadline = now + ruling->extra_ns;
	if (group->beat && ruling->recovery == RECOVERY_STRETCH)
		group->beat = group->deadline;
}

void boundary_rule(struct group *group, u64 now)
{
	struct ruling *ruling = &group->ruling;

	if (master_of(group)->is_in_frame)
		rule_on_ended_frame(group, ruling);
	else
		ruling->outcome = OUTCOME_BEGIN;
	ruling->next.due_ns = now;
	ruling->late_ns = UNKNOWN_NS;
	ruling->skipped = 0;
	if (ruling->outcome == OUTCOME_EXTEND)
		extend(group, ruling, now);
	else if (ruling->outcome == OUTCOME_BEGIN &&
		 group->source == FRS_INTRSOURCE_CCTIMER)
		begin_period(group, ruling, now);
	else
		group->deadline = group->beat = 0;
}

void boundary_comply(struct frs *frs, pid_t self, bool has_fault)
{
	const struct ruling *ruling = &frs->group->ruling;

	proxy_revoke(frs);
	if (has_fault)
		faults_report(frs, ruling);
	if (ruling->outcome != OUTCOME_EXTEND)
		frame_close(frs, ruling->next.is_repeat);
	if (ruling->outcome == OUTCOME_STOP)
		log_event(FRAMES_HALT, frames_halt, .cause = HALT_STOP);
	if (ruling->outcome != OUTCOME_BEGIN) {
		drop_locks(frs, self);
		return;
	}
	frame_open(frs, ruling);
	/* Should we block among the wake-ups, the first must not queue for this. */
	lock_drop(&frs->turn, self);
	frame_dispatch(frs, self);
	lock_drop(&frs->setup, self);
}
