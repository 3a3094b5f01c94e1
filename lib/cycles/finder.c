// SPDX-License-Identifier: MIT
#include "lib/cycles/finder.h"

#include <string.h>

#define MAX_RHYTHMS 8
#define NEWCOMERS 61

/* Of equals the oldest, so that a newcomer has time to grow. */
static struct rhythm *rarest_rhythm(struct cycler *cycler)
{
	struct rhythm *rarest = cycler->rhythms.at;

	array_for_each(rhythm, &cycler->rhythms)
		if (rhythm->wakes < rarest->wakes ||
		    (rhythm->wakes == rarest->wakes &&
		     rhythm->last_from_ns < rarest->last_from_ns))
			rarest = rhythm;
	return rarest;
}

/* NULL if a thread with ever new wakers must wait to get another. */
struct rhythm *cycler_rhythm(struct cycler *cycler, enum beat beat, u64 key)
{
	struct rhythm *rarest;

	array_for_each(rhythm, &cycler->rhythms)
		if (rhythm->key == key && rhythm->beat == beat)
			return rhythm;
	if (cycler->rhythms.count == MAX_RHYTHMS) {
		if (++cycler->newcomers > NEWCOMERS &&
		    cycler->newcomers % NEWCOMERS && beat < BEAT_ANY)
			return NULL;
		rarest = rarest_rhythm(cycler);
		rhythm_free(rarest);
	} else {
		/* Most threads have one or two, and there may be very many. */
		cycler->rhythms.at = must(reallocarray(cycler->rhythms.at,
						       ++cycler->rhythms.count,
						       sizeof(*rarest)));
		rarest = &cycler->rhythms.at[cycler->rhythms.count - 1];
	}
	*rarest = (struct rhythm){ .beat = beat,
				   .key = key,
				   .last_from_ns = NO_TIME,
				   .last_to_ns = NO_TIME,
				   .signalled_ns = NO_TIME,
				   .starting = cycler->is_new &&
					       beat < BEAT_SPAN };
	return rarest;
}

static bool is_uninterruptible(const struct sleep *sleep)
{
	return sleep->state != STATE_SLEEPING &&
	       sleep->state != STATE_RUNNABLE && sleep->state != STATE_IDLE;
}

/* A signal that the thread was not waiting for. */
static bool was_broken_off(const struct sleep *sleep)
{
	if (call_is_sleep(&sleep->call))
		return sleep->by != BY_TIMER || sleep->signal;
	return sleep->signal && sleep->call.kind != CALL_SIGNAL_WAIT &&
	       (sleep->by != BY_TIMER || sleep->call.kind != CALL_UNSEEN);
}

static u32 waker_of(const struct sleep *sleep)
{
	return sleep->by == BY_TASK ? sleep->task : sleep->label;
}

/* Only a thread that leaves its CPU says which call it is in. */
static struct rhythm *rhythm_with_waker(struct cycler *cycler,
					const struct sleep *sleep)
{
	struct rhythm *best = NULL;

	array_for_each(rhythm, &cycler->rhythms)
		if (rhythm->beat == BEAT_CALL && rhythm->by == sleep->by &&
		    rhythm->waker == waker_of(sleep) &&
		    (!best || rhythm->call.kind == CALL_SLEEP_UNTIL ||
		     (best->call.kind != CALL_SLEEP_UNTIL &&
		      rhythm->wakes > best->wakes)))
			best = rhythm;
	return best;
}

static struct rhythm *rhythm_of(struct cycler *cycler,
				const struct sleep *sleep)
{
	static const enum beat beats[] = { [BY_TASK] = BEAT_TASK,
					   [BY_INTERRUPT] = BEAT_INTERRUPT,
					   [BY_TIMER] = BEAT_TIMER };
	struct rhythm *rhythm = NULL;

	if (is_uninterruptible(sleep))
		return cycler_rhythm(cycler, BEAT_KERNEL, 0);
	if (was_broken_off(sleep))
		return cycler_rhythm(cycler, BEAT_SIGNAL, sleep->signal);
	if (sleep->call.kind != CALL_UNSEEN)
		return cycler_rhythm(cycler, BEAT_CALL,
				     call_signature(&sleep->call));
	if (sleep->state == STATE_RUNNABLE)
		rhythm = rhythm_with_waker(cycler, sleep);
	return rhythm ?:
			cycler_rhythm(cycler, beats[sleep->by], waker_of(sleep));
}

void cycler_close(struct cycler *cycler, struct rhythm *rhythm, s64 ns,
		  enum cycle_end end)
{
	if (!rhythm->is_open)
		return;
	rhythm->is_open = false;
	if (ns == NO_TIME)
		return;
	rhythm->open.to_ns = rhythm->last_to_ns = ns;
	rhythm->open.end = end;
	rhythm_add(rhythm, cycler->options, rhythm->open);
}

void cycler_open(struct cycler *cycler, struct rhythm *rhythm,
		 struct cycle cycle)
{
	s64 last_gap_ns = rhythm->open.gap_ns;

	cycle.from_ns = MAX(cycle.from_ns, 0);
	cycle.behind |= cycle.from_ns < rhythm->last_to_ns;
	if (rhythm->last_from_ns != NO_TIME)
		cycle.gap_ns = MAX(cycle.from_ns - rhythm->last_from_ns, 0);
	if (!cycle.behind && !rhythm->open.behind)
		rhythm->pace_ns = MIN(cycle.gap_ns, last_gap_ns);
	if (rhythm->pace_ns && rhythm->beat == BEAT_CALL)
		cycler->overrun_ns = MIN(cycler->overrun_ns,
					 cycle.from_ns + rhythm->pace_ns);
	rhythm->last_from_ns = cycle.from_ns;
	rhythm->has_slept = false;
	rhythm->open = cycle;
	rhythm->is_open = true;
}

/*
 * A handler ran from signalled_ns until the thread went back to @sleep.  An
 * absolute sleep still shows when it was due.  A relative one has moved by that
 * much; and what came for any other was taken without a sleep.
 */
static void allow_for_signal(struct cycler *cycler, struct rhythm *rhythm,
			     const struct sleep *sleep, struct cycle *next)
{
	s64 due_ns = rhythm->last_from_ns + rhythm->pace_ns;

	if (rhythm->call.kind == CALL_SLEEP_FOR) {
		next->from_ns -= sleep->from_ns - rhythm->signalled_ns;
		next->inferred = true;
	} else if (rhythm->pace_ns && due_ns < sleep->from_ns &&
		   next->from_ns >= sleep->from_ns &&
		   (sleep->by == BY_TIMER ||
		    sleep->from_ns - rhythm->signalled_ns > rhythm->pace_ns)) {
		cycler_open(cycler, rhythm,
			    (struct cycle){ MAX(due_ns, rhythm->signalled_ns),
					    .ran_ns = NO_TIME, .cpu = next->cpu,
					    .inferred = true });
		cycler_close(cycler, rhythm, sleep->from_ns, ENDS_ASLEEP);
	}
}

static void release(struct cycler *cycler, struct rhythm *rhythm,
		    const struct resumption *resumption)
{
	const struct sleep *sleep = resumption->sleep;
	bool timed = sleep->by == BY_TIMER, seen = sleep->from_ns != NO_TIME;
	struct cycle next = {
		.from_ns = timed ? sleep->due_ns : sleep->woken_ns,
		.ran_ns = resumption->ran_ns,
		.idle_ns = seen ? sleep->woken_ns - sleep->from_ns : 0,
		.cpu = resumption->cpu,
		.timed = timed,
	};

	cycler_close(cycler, rhythm, sleep->from_ns, ENDS_ASLEEP);
	if (unlikely(rhythm->signalled_ns != NO_TIME) && seen)
		allow_for_signal(cycler, rhythm, sleep, &next);
	else
		next.behind = next.from_ns < sleep->from_ns;
	rhythm->signalled_ns = NO_TIME;
	cycler_open(cycler, rhythm, next);

	rhythm->wakes++;
	rhythm->timed_wakes += timed;
	rhythm->realtime_wakes += prio_is_realtime(resumption->prio);
	rhythm->prio = resumption->prio;
	rhythm->policy = resumption->policy;
	rhythm->by = sleep->by;
	rhythm->waker = waker_of(sleep);
	if (sleep->call.kind != CALL_UNSEEN && rhythm->beat != BEAT_ANY)
		rhythm->call = sleep->call;
}

/* As far as the log can tell, the loop sleeps in the same call as @sleep. */
static bool may_be_own(const struct rhythm *rhythm, const struct sleep *sleep)
{
	if (is_uninterruptible(sleep))
		return rhythm->beat == BEAT_KERNEL;
	return rhythm->beat == BEAT_ANY ?
		       !call_is_lock(&sleep->call) :
		       rhythm->beat < BEAT_KERNEL &&
			       call_signature(&rhythm->call) ==
				       call_signature(&sleep->call);
}

static void break_off(struct cycler *cycler, const struct sleep *sleep)
{
	array_for_each(rhythm, &cycler->rhythms) {
		if (rhythm->beat >= BEAT_SIGNAL || !may_be_own(rhythm, sleep) ||
		    rhythm->last_from_ns == NO_TIME)
			continue;
		cycler_close(cycler, rhythm, sleep->from_ns, ENDS_ASLEEP);
		/* Several handlers count as one that took as long as all. */
		rhythm->signalled_ns = rhythm->signalled_ns == NO_TIME ?
					       sleep->woken_ns :
					       rhythm->signalled_ns +
						       sleep->woken_ns -
						       sleep->from_ns;
	}
}

void cycler_resume(struct cycler *cycler, const struct resumption *resumption)
{
	const struct sleep *sleep = resumption->sleep;
	struct rhythm *own;

	if (cycler->settled)
		return;
	if (sleep->from_ns != NO_TIME && !is_uninterruptible(sleep) &&
	    !call_is_lock(&sleep->call)) {
		array_for_each(rhythm, &cycler->rhythms)
			rhythm->has_slept = true;
		if (unlikely(was_broken_off(sleep)))
			break_off(cycler, sleep);
	}
	own = rhythm_of(cycler, sleep);
	if (own)
		release(cycler, own, resumption);
	/* For a thread with many wakers, and no call to know its sleep by. */
	if (sleep->call.kind == CALL_UNSEEN && !is_uninterruptible(sleep))
		release(cycler, cycler_rhythm(cycler, BEAT_ANY, 0), resumption);
}

/*
 * After an overrun the next cycle is waiting, and the loop's call does not.  Newer
 * kernels set no timer for a time that is past, so none says when it was due.
 */
void cycler_return(struct cycler *cycler, const struct call *call, s64 began_ns,
		   s64 ns)
{
	u64 signature = call_signature(call);

	cycler->overrun_ns = END_OF_TIME;
	array_for_each(rhythm, &cycler->rhythms) {
		struct cycle next = { began_ns, .ran_ns = ns, .behind = true,
				      .cpu = rhythm->open.cpu };

		if (rhythm->beat != BEAT_CALL || !rhythm->is_open ||
		    !rhythm->pace_ns || call_is_lock(&rhythm->call))
			continue;
		if (rhythm->key == signature &&
		    began_ns > rhythm->open.ran_ns &&
		    began_ns > rhythm->open.from_ns + rhythm->pace_ns) {
			next.timerless = call->kind == CALL_SLEEP_UNTIL;
			if (next.timerless)
				next.from_ns =
					rhythm->open.from_ns + rhythm->pace_ns;
			cycler_close(cycler, rhythm, began_ns, ENDS_ASLEEP);
			cycler_open(cycler, rhythm, next);
		}
		cycler->overrun_ns =
			MIN(cycler->overrun_ns,
			    rhythm->open.from_ns + rhythm->pace_ns);
	}
}

void cycler_lose(struct cycler *cycler)
{
	array_for_each(rhythm, &cycler->rhythms) {
		if (rhythm->beat >= BEAT_SPAN)
			continue;
		rhythm->lost += rhythm->is_open;
		rhythm->is_open = false;
		rhythm->last_from_ns = rhythm->signalled_ns = NO_TIME;
	}
}

void cycler_free(struct cycler *cycler)
{
	array_for_each(rhythm, &cycler->rhythms)
		rhythm_free(rhythm);
	free(cycler->rhythms.at);
	memset(&cycler->rhythms, 0, sizeof(cycler->rhythms));
}

void cycler_restart(struct cycler *cycler)
{
	if (cycler->settled)
		return;
	cycler_free(cycler);
	cycler->is_new = true;
}

static void settle(struct cycler *cycler)
{
	struct rhythm *best = NULL, loop;
	double best_score = 0;

	cycler->settled = true;
	array_for_each(rhythm, &cycler->rhythms) {
		double score = rhythm_settle(rhythm, cycler->options);

		if (score > best_score) {
			best_score = score;
			best = rhythm;
		}
	}
	if (best) {
		loop = *best;
		*best = (struct rhythm){};
	}
	cycler_free(cycler);
	if (best) {
		cycler->rhythms.at = new_zeroed(struct rhythm, 1);
		cycler->rhythms.at[cycler->rhythms.count++] = loop;
	}
}

/* What follows the last wake-up cannot be told from the thread's winding up. */
void cycler_exit(struct cycler *cycler)
{
	if (cycler->settled)
		return;
	array_for_each(rhythm, &cycler->rhythms)
		cycler_close(cycler, rhythm, rhythm->open.ran_ns,
			     ENDS_AT_FIRST_RUN);
	settle(cycler);
}

void cycler_cut(struct cycler *cycler, const struct sleep *sleep, s64 ns)
{
	bool stuck = !sleep || is_uninterruptible(sleep) ||
		     call_is_lock(&sleep->call);

	if (cycler->settled)
		return;
	array_for_each(rhythm, &cycler->rhythms) {
		if (rhythm->beat >= BEAT_SPAN)
			continue;
		if (sleep && !rhythm->has_slept && may_be_own(rhythm, sleep))
			cycler_close(cycler, rhythm, sleep->from_ns,
				     ENDS_ASLEEP);
		else if (stuck && !rhythm->has_slept)
			cycler_close(cycler, rhythm, ns, ENDS_WITH_LOG);
		else
			cycler_close(cycler, rhythm, rhythm->open.ran_ns,
				     ENDS_AT_FIRST_RUN);
	}
	settle(cycler);
}
