/* SPDX-License-Identifier: MIT */
/* A thread waits in many places.  A pattern tells the wait between its cycles. */
#ifndef CYCLES_WAIT_PATTERN_H
#define CYCLES_WAIT_PATTERN_H

#include "lib/cycles/releases.h"
#include "lib/cycles/sleeps.h"

enum wait_type {
	WAIT_WOKEN, /* a sleep, and the wake-up that ended it */
	WAIT_PASSED, /* a call that found no need to sleep */
	WAIT_FOUND, /* the log begins or resumes, with the thread awake */
	/* The thread is followed no further.  It may be asleep then. */
	WAIT_LOST,
	WAIT_CUT,
	WAIT_LEFT, /* it has exited, or has become another kind of thread */
};

/* What the finding of cycles keeps of a sleep. */
struct wait {
	s64 slept_ns; /* or NO_TIME */
	s64 seen_ns; /* if so, since when it is known to have been asleep */
	s64 woken_ns;
	s64 started_ns; /* or NO_TIME */
	s64 ran_ns; /* the thread's CPU time until @slept_ns */
	s64 handled_ran_ns; /* the same, until a signal's handler last returned */
	s64 unfrozen_ran_ns; /* the same, until its cgroup was frozen, if it was */
	s64 demoted_ns; /* since when it is seen without its real-time policy, or 0 */
	s64 step_ns; /* of a timer: its relative length, or since the last was due */
	struct rival_time rivals; /* the thread's total until @slept_ns */
	struct release release; /* that the wake-up passes on, or no_release */
	struct call call;
	u32 waker; /* a task if BY_TASK, else a label */
	s16 cpu;
	u8 type; /* enum wait_type */
	u8 by; /* enum waker */
	u8 rank; /* enum wait_rank */
	u8 prio;
	u8 policy;
	bool by_interval_timer;
	bool is_blocked; /* on a lock, or where no signal can wake it */
	bool is_kernel_lock;
	bool is_interrupted; /* by a signal that it was not waiting for */
	bool is_frozen; /* it slept in the freezer, so its wake-up is no release */
	bool may_be_frozen; /* no thaw is known to have ended it */
	bool is_inner_sleep; /* later waits have shown it to be inside a cycle */
	bool is_from_normal; /* a normal thread woke a real-time one */
	bool is_reply; /* the wake-up comes of the thread's own cycle */
	bool is_repeat; /* its last wake-up came from the same run of that waker */
	bool hides_call; /* the log would not have its call, whichever that was */
	bool may_be_lock; /* the log would not tell if it were a mutex */
	bool is_flagless; /* its waker is a task, or an interrupt on that task */
	bool may_be_remote; /* as in struct sleep */
	bool time_unknown;
};

extern const struct wait blank_wait;

struct wait_pattern {
	struct wait like;
	s64 least_step_ns; /* a timer with a shorter step is inside a cycle */
	/* With no call known it takes any waker, and with one any of its objects. */
	bool is_wide;
	bool takes_timeouts; /* the loop waits on timers in several ways */
};

/* Fills in all that @sleep alone tells.  Its call is hidden unless @shows_calls. */
void wait_init(struct wait *wait, const struct sleep *sleep, bool shows_calls);

static inline bool wait_is_stop(const struct wait *wait)
{
	return wait->type >= WAIT_LOST;
}

static inline s64 wait_ns(const struct wait *wait)
{
	return wait->slept_ns == NO_TIME ? 0 : wait->woken_ns - wait->slept_ns;
}

/* Whether it ended by a timer that may have been set for a length of time. */
static inline bool wait_has_timeout(const struct wait *wait)
{
	return wait->by == BY_TIMER && !wait->by_interval_timer &&
	       wait->slept_ns != NO_TIME &&
	       wait->call.kind != CALL_SLEEP_UNTIL &&
	       wait->call.kind != CALL_YIELD;
}

static inline s64 wait_timeout_ns(const struct wait *wait)
{
	return wait->release.ns - wait->slept_ns;
}

static inline bool wait_has_same_waker(const struct wait *a,
				       const struct wait *b)
{
	return a->by == b->by && a->waker == b->waker;
}

/* Whether @wait is in the pattern's call, whatever ended it. */
bool wait_pattern_has_call(const struct wait_pattern *pattern,
			   const struct wait *wait);
bool wait_pattern_matches(const struct wait_pattern *pattern,
			  const struct wait *wait);

/* Whether an event ends a timer loop's wait, or an interval timer an event loop's. */
static inline bool
wait_pattern_is_other_kind(const struct wait_pattern *pattern,
			   const struct wait *wait)
{
	if (pattern->like.by != BY_TIMER)
		return wait->by_interval_timer;
	return (wait->by == BY_TASK || wait->by == BY_INTERRUPT) &&
	       wait->call.kind != CALL_UNSEEN;
}

/* pattern_choice.c.  What a kind of wait counts for, if the thread spent @ns in it. */
double wait_rank_weigh(enum wait_rank rank, s64 ns);
/*
 * Finds the recurring kind of wait that counts most among @waits, and returns what
 * it counts for.  If none recurs, it returns 0 and leaves @pattern as it is.
 */
double wait_pattern_choose(struct wait_pattern *pattern,
			   const struct wait *waits, size_t count);

#endif
