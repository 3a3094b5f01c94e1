// SPDX-License-Identifier: MIT
#include "lib/cycles/finder.h"

#include <string.h>

#define MAX_CANDIDATES 8
/* After this many new candidates, only one in this many displaces an old one. */
#define REPLACEMENT_STRIDE 61
/*
 * A wake-up within a sixteenth of a period of its time is the loop's own.  One
 * that is over a quarter away is not, and between them the log cannot tell.
 */
#define ON_PERIOD_SHARE 16
#define OFF_PERIOD_SHARE 4

/* On a tie this is the one longest unused, so that a new candidate has time to grow. */
static struct loop *rarest_candidate(struct cycle_finder *finder)
{
	struct loop *rarest = finder->candidates.at;

	array_for_each(loop, &finder->candidates)
		if (loop->wakes < rarest->wakes ||
		    (loop->wakes == rarest->wakes &&
		     loop->last_from_ns < rarest->last_from_ns))
			rarest = loop;
	return rarest;
}

struct loop *cycle_finder_candidate(struct cycle_finder *finder,
				    enum cycle_kind kind, u64 key)
{
	struct loop *rarest;

	array_for_each(loop, &finder->candidates)
		if (loop->key == key && loop->kind == kind)
			return loop;
	if (finder->candidates.count == MAX_CANDIDATES) {
		if (++finder->replacements > REPLACEMENT_STRIDE &&
		    finder->replacements % REPLACEMENT_STRIDE &&
		    kind != CYCLE_BY_ANY_SLEEP && !cycle_kind_is_marked(kind))
			return NULL;
		rarest = rarest_candidate(finder);
		loop_free(rarest);
	} else {
		/*
		 * Grow by one: most threads have one or two candidates, and
		 * threads are many.
		 */
		finder->candidates.at = must(reallocarray(
			finder->candidates.at, ++finder->candidates.count,
			sizeof(*rarest)));
		rarest = &finder->candidates.at[finder->candidates.count - 1];
	}
	*rarest = (struct loop){ .kind = kind,
				 .key = key,
				 .last_from_ns = NO_TIME,
				 .last_to_ns = NO_TIME,
				 .signalled_ns = NO_TIME,
				 .starting = finder->is_new &&
					     !cycle_kind_is_marked(kind) };
	return rarest;
}

static bool is_uninterruptible(const struct sleep *sleep)
{
	return sleep->state != STATE_SLEEPING &&
	       sleep->state != STATE_RUNNABLE && sleep->state != STATE_IDLE;
}

/* Whether a signal that the thread was not waiting for ended @sleep. */
static bool was_interrupted_by_signal(const struct sleep *sleep)
{
	if (sleep->by == BY_UNSEEN)
		return false;
	if (call_is_sleep(&sleep->call))
		return sleep->by != BY_TIMER || sleep->signal;
	return sleep->signal && sleep->call.kind != CALL_SIGNAL_WAIT &&
	       (sleep->by != BY_TIMER || sleep->call.kind != CALL_UNSEEN);
}

static u32 waker_of(const struct sleep *sleep)
{
	return sleep->by == BY_TASK ? sleep->task : sleep->label;
}

/* A sleep that kept its CPU has no recorded call, so its waker must identify it. */
static struct loop *candidate_with_waker(struct cycle_finder *finder,
					 const struct sleep *sleep)
{
	struct loop *best = NULL;

	array_for_each(loop, &finder->candidates)
		if (loop->kind == CYCLE_BY_CALL && loop->by == sleep->by &&
		    loop->waker == waker_of(sleep) &&
		    (!best || loop->call.kind == CALL_SLEEP_UNTIL ||
		     (best->call.kind != CALL_SLEEP_UNTIL &&
		      loop->wakes > best->wakes)))
			best = loop;
	return best;
}

static struct loop *candidate_for(struct cycle_finder *finder,
				  const struct sleep *sleep)
{
	static const enum cycle_kind kinds[] = { [BY_TASK] = CYCLE_BY_TASK,
						 [BY_INTERRUPT] =
							 CYCLE_BY_INTERRUPT,
						 [BY_TIMER] = CYCLE_BY_TIMER };
	struct loop *loop = NULL;

	if (is_uninterruptible(sleep))
		return cycle_finder_candidate(finder, CYCLE_BY_KERNEL_SLEEP, 0);
	if (was_interrupted_by_signal(sleep))
		return cycle_finder_candidate(finder, CYCLE_BY_SIGNAL,
					      sleep->signal);
	if (sleep->call.kind != CALL_UNSEEN)
		return cycle_finder_candidate(finder, CYCLE_BY_CALL,
					      call_signature(&sleep->call));
	if (sleep->by == BY_UNSEEN || sleep->context_unknown)
		return NULL;
	if (sleep->state == STATE_RUNNABLE)
		loop = candidate_with_waker(finder, sleep);
	return loop  ?:
		       cycle_finder_candidate(finder, kinds[sleep->by],
					      waker_of(sleep));
}

void cycle_finder_close(struct cycle_finder *finder, struct loop *loop, s64 ns,
			enum cycle_end end)
{
	if (!loop->is_open)
		return;
	loop->is_open = false;
	if (ns == NO_TIME)
		return;
	loop->open.to_ns = loop->last_to_ns = ns;
	loop->open.end = end;
	loop_add_cycle(loop, finder->options, loop->open);
}

void cycle_finder_open(struct cycle_finder *finder, struct loop *loop,
		       struct cycle cycle)
{
	s64 last_gap_ns = loop->open.gap_ns;

	cycle.from_ns = MAX(cycle.from_ns, 0);
	cycle.behind |= cycle.from_ns < loop->last_to_ns;
	if (loop->last_from_ns != NO_TIME)
		cycle.gap_ns = MAX(cycle.from_ns - loop->last_from_ns, 0);
	if (!cycle.behind && !loop->open.behind)
		loop->recent_period_ns = MIN(cycle.gap_ns, last_gap_ns);
	if (loop->recent_period_ns && loop->kind == CYCLE_BY_CALL)
		finder->overrun_ns =
			MIN(finder->overrun_ns,
			    cycle.from_ns + loop->recent_period_ns);
	loop->last_from_ns = cycle.from_ns;
	loop->has_slept = false;
	loop->open = cycle;
	loop->is_open = true;
}

/*
 * A signal's handler ran from signalled_ns until the thread went back to @sleep.
 * An absolute sleep still shows when it was due.  A relative sleep has moved by
 * the handler's length.  In any other call, work that came meanwhile was done
 * without a sleep, and so makes a cycle of its own.
 */
static void allow_for_signal(struct cycle_finder *finder, struct loop *loop,
			     const struct sleep *sleep, struct cycle *next)
{
	s64 due_ns = loop->last_from_ns + loop->recent_period_ns;

	if (loop->call.kind == CALL_SLEEP_FOR) {
		next->from_ns -= sleep->from_ns - loop->signalled_ns;
		next->inferred = true;
	} else if (loop->recent_period_ns && due_ns < sleep->from_ns &&
		   next->from_ns >= sleep->from_ns &&
		   (sleep->by == BY_TIMER ||
		    sleep->from_ns - loop->signalled_ns >
			    loop->recent_period_ns)) {
		cycle_finder_open(
			finder, loop,
			(struct cycle){ MAX(due_ns, loop->signalled_ns),
					.ran_ns = NO_TIME, .cpu = next->cpu,
					.inferred = true });
		cycle_finder_close(finder, loop, sleep->from_ns, ENDS_ASLEEP);
	}
}

/* Whether a task or an interrupt on it ended @sleep, and the log cannot tell which. */
static bool is_flagless(const struct sleep *sleep)
{
	return sleep->context_unknown && sleep->by == BY_TASK &&
	       sleep->call.kind == CALL_UNSEEN;
}

static bool is_near(s64 gap_ns, s64 period_ns, int share)
{
	return llabs(gap_ns - period_ns) <= period_ns / share;
}

static void release(struct cycle_finder *finder, struct loop *loop,
		    const struct resumption *resumption)
{
	const struct sleep *sleep = resumption->sleep;
	bool timed = sleep->by == BY_TIMER, seen = sleep->from_ns != NO_TIME;
	s64 period_ns = loop->recent_period_ns;
	struct cycle next = {
		.from_ns = timed ? sleep->due_ns : sleep->woken_ns,
		.ran_ns = resumption->ran_ns,
		.idle_ns = seen ? sleep->woken_ns - sleep->from_ns : 0,
		.cpu = resumption->cpu,
		.timed = timed,
		.unwoken = sleep->time_unknown,
	};

	/* Without a fork or an exec, a rise to real time is the sign of start-up. */
	if (unlikely(loop->wakes == 1) && !loop->realtime_wakes &&
	    loop->prio != UNKNOWN_8 && prio_is_realtime(resumption->prio))
		loop->starting = true;
	cycle_finder_close(finder, loop, sleep->from_ns, ENDS_ASLEEP);
	if (unlikely(loop->signalled_ns != NO_TIME) && seen)
		allow_for_signal(finder, loop, sleep, &next);
	else
		next.behind = next.from_ns < sleep->from_ns;
	loop->signalled_ns = NO_TIME;
	cycle_finder_open(finder, loop, next);

	loop->wakes++;
	loop->timed_wakes += timed;
	loop->flagless_wakes += is_flagless(sleep);
	loop->doubtful_wakes +=
		is_flagless(sleep) && period_ns &&
		!is_near(loop->open.gap_ns, period_ns, ON_PERIOD_SHARE);
	loop->unseen_wakes += sleep->time_unknown;
	loop->realtime_wakes += prio_is_realtime(resumption->prio);
	loop->prio = resumption->prio;
	loop->policy = resumption->policy;
	loop->by = sleep->by;
	loop->waker = waker_of(sleep);
	if (sleep->call.kind != CALL_UNSEEN && loop->kind != CYCLE_BY_ANY_SLEEP)
		loop->call = sleep->call;
}

/* Whether cycles of @kind begin at one interruptible sleep that ran its course. */
static bool is_ordinary_sleep(enum cycle_kind kind)
{
	return kind == CYCLE_BY_CALL || kind == CYCLE_BY_TIMER ||
	       kind == CYCLE_BY_INTERRUPT || kind == CYCLE_BY_TASK ||
	       kind == CYCLE_BY_REMOTE;
}

/* Whether, as far as the log can tell, @sleep is in the loop's own call. */
static bool may_be_own(const struct loop *loop, const struct sleep *sleep)
{
	if (is_uninterruptible(sleep))
		return loop->kind == CYCLE_BY_KERNEL_SLEEP;
	return loop->kind == CYCLE_BY_ANY_SLEEP ?
		       !call_is_lock(&sleep->call) :
		       (is_ordinary_sleep(loop->kind) ||
			loop->kind == CYCLE_BY_SIGNAL) &&
			       call_signature(&loop->call) ==
				       call_signature(&sleep->call);
}

static void interrupt_by_signal(struct cycle_finder *finder,
				const struct sleep *sleep)
{
	array_for_each(loop, &finder->candidates) {
		if (!is_ordinary_sleep(loop->kind) ||
		    !may_be_own(loop, sleep) || loop->last_from_ns == NO_TIME)
			continue;
		cycle_finder_close(finder, loop, sleep->from_ns, ENDS_ASLEEP);
		/* Several handlers count as one that took as long as all. */
		loop->signalled_ns = loop->signalled_ns == NO_TIME ?
					     sleep->woken_ns :
					     loop->signalled_ns +
						     sleep->woken_ns -
						     sleep->from_ns;
	}
}

static void lose_cycle(struct loop *loop)
{
	loop->lost += loop->is_open;
	loop->is_open = false;
	loop->last_from_ns = loop->signalled_ns = NO_TIME;
}

/* A sleep with no call and no waker may be that of any loop known by its waker. */
static void lose_cycles_by_waker(struct cycle_finder *finder)
{
	array_for_each(loop, &finder->candidates)
		if (is_ordinary_sleep(loop->kind) &&
		    loop->kind != CYCLE_BY_CALL)
			lose_cycle(loop);
}

/*
 * Without flags, a wake-up on an idle CPU is still surely an interrupt's.  In a
 * steady loop of those, one that is off the period, and may be a task's, ends some
 * other wait that began in the cycle.
 */
static bool is_inside_cycle(const struct loop *loop, const struct sleep *sleep)
{
	s64 period_ns = loop->recent_period_ns;

	return is_flagless(sleep) && loop->is_open &&
	       2 * loop->flagless_wakes < loop->wakes &&
	       is_near(loop->open.gap_ns, period_ns, OFF_PERIOD_SHARE) &&
	       sleep->from_ns < loop->last_from_ns + period_ns &&
	       !is_near(sleep->woken_ns - loop->last_from_ns, period_ns,
			OFF_PERIOD_SHARE);
}

void cycle_finder_resume(struct cycle_finder *finder,
			 const struct resumption *resumption)
{
	const struct sleep *sleep = resumption->sleep;
	struct loop *own;

	if (finder->finished)
		return;
	if (sleep->from_ns != NO_TIME && !is_uninterruptible(sleep) &&
	    !call_is_lock(&sleep->call)) {
		array_for_each(loop, &finder->candidates)
			loop->has_slept = true;
		if (unlikely(was_interrupted_by_signal(sleep)))
			interrupt_by_signal(finder, sleep);
	}
	own = candidate_for(finder, sleep);
	if (own)
		release(finder, own, resumption);
	else if (sleep->by == BY_UNSEEN)
		lose_cycles_by_waker(finder);
	if (sleep->call.kind != CALL_UNSEEN || is_uninterruptible(sleep))
		return;
	/*
	 * This candidate suits a thread that has many wakers and no recorded call.
	 * A real-time thread's sleeps from before it was one are kept apart.
	 */
	own = cycle_finder_candidate(finder, CYCLE_BY_ANY_SLEEP,
				     prio_is_realtime(resumption->prio));
	if (!is_inside_cycle(own, sleep))
		release(finder, own, resumption);
	own = sleep->may_be_remote && !sleep->context_unknown ?
		      cycle_finder_candidate(finder, CYCLE_BY_REMOTE, 0) :
		      NULL;
	if (own)
		release(finder, own, resumption);
}

/*
 * After an overrun the next cycle is already due, so the loop's call returns
 * without a sleep.  Newer kernels set no timer for a time that is past, so the
 * time that the cycle was due has to be inferred.
 */
void cycle_finder_return(struct cycle_finder *finder, const struct call *call,
			 s64 began_ns, s64 ns)
{
	u64 signature = call_signature(call);

	finder->overrun_ns = END_OF_TIME;
	array_for_each(loop, &finder->candidates) {
		struct cycle next = { began_ns, .ran_ns = ns, .behind = true,
				      .cpu = loop->open.cpu };

		if (loop->kind != CYCLE_BY_CALL || !loop->is_open ||
		    !loop->recent_period_ns || call_is_lock(&loop->call))
			continue;
		if (loop->key == signature && began_ns > loop->open.ran_ns &&
		    began_ns > loop->open.from_ns + loop->recent_period_ns) {
			next.timerless = call->kind == CALL_SLEEP_UNTIL;
			if (next.timerless)
				next.from_ns = loop->open.from_ns +
					       loop->recent_period_ns;
			cycle_finder_close(finder, loop, began_ns, ENDS_ASLEEP);
			cycle_finder_open(finder, loop, next);
		}
		finder->overrun_ns =
			MIN(finder->overrun_ns,
			    loop->open.from_ns + loop->recent_period_ns);
	}
}

void cycle_finder_lose(struct cycle_finder *finder)
{
	array_for_each(loop, &finder->candidates)
		if (!cycle_kind_is_marked(loop->kind))
			lose_cycle(loop);
}

void cycle_finder_free(struct cycle_finder *finder)
{
	array_for_each(loop, &finder->candidates)
		loop_free(loop);
	free(finder->candidates.at);
	memset(&finder->candidates, 0, sizeof(finder->candidates));
}

void cycle_finder_restart(struct cycle_finder *finder)
{
	if (finder->finished)
		return;
	cycle_finder_free(finder);
	finder->is_new = true;
}

static void choose_loop(struct cycle_finder *finder)
{
	struct loop *best = NULL, chosen;
	double best_score = 0;

	finder->finished = true;
	array_for_each(loop, &finder->candidates) {
		double score = loop_finish(loop, finder->options);

		if (score > best_score) {
			best_score = score;
			best = loop;
		}
	}
	if (best) {
		chosen = *best;
		*best = (struct loop){};
	}
	cycle_finder_free(finder);
	if (best) {
		finder->candidates.at = new_zeroed(struct loop, 1);
		finder->candidates.at[finder->candidates.count++] = chosen;
	}
}

/* What follows the last wake-up cannot be told from the thread's winding up. */
void cycle_finder_exit(struct cycle_finder *finder)
{
	if (finder->finished)
		return;
	array_for_each(loop, &finder->candidates)
		cycle_finder_close(finder, loop, loop->open.ran_ns,
				   ENDS_AT_FIRST_RUN);
	choose_loop(finder);
}

void cycle_finder_cut(struct cycle_finder *finder, const struct sleep *sleep,
		      s64 ns)
{
	bool stuck = !sleep || is_uninterruptible(sleep) ||
		     call_is_lock(&sleep->call);

	if (finder->finished)
		return;
	array_for_each(loop, &finder->candidates) {
		if (cycle_kind_is_marked(loop->kind))
			continue;
		if (sleep && !loop->has_slept && may_be_own(loop, sleep))
			cycle_finder_close(finder, loop, sleep->from_ns,
					   ENDS_ASLEEP);
		else if (stuck && !loop->has_slept)
			cycle_finder_close(finder, loop, ns, ENDS_WITH_LOG);
		else
			cycle_finder_close(finder, loop, loop->open.ran_ns,
					   ENDS_AT_FIRST_RUN);
	}
	choose_loop(finder);
}
