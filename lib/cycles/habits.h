/* SPDX-License-Identifier: MIT */
/* What a loop has done lately, from which its next cycles are understood. */
#ifndef CYCLES_HABITS_H
#define CYCLES_HABITS_H

#include <stdlib.h>

#include "lib/base/base.h"
#include "lib/cycles/thresholds.h"

/* These hold a habit and one exception. */
#define RECENT_RUNS (HABIT_VOTES + 1)

/* The value that most of the recent ones have, by the Boyer-Moore vote. */
struct habit {
	s64 value;
	int votes;
};

struct loop_habits {
	struct habit period;
	struct habit
		exact_period; /* the same, if it is kept to within a wake-up */
	struct habit timeout; /* the programmed length of its sleep */
	struct habit is_relative; /* it keeps that length, and not its period */
	struct habit waker; /* a task */
	struct habit stride; /* it gets one in so many of its source's releases */
	struct habit inner_waits; /* in a cycle */
	u32 other_waker; /* the last that was not @waker, or NO_TASK */
	int repeats; /* over 0 if its waker wakes it several times a run */
	s64 runs_ns[RECENT_RUNS]; /* the CPU time of its last punctual cycles */
	s64 after_sleep_ns; /* the same, of the last after an absolute sleep */
	s64 lead_ns; /* from the first step of a wait in two steps, to its end */
	s64 wakeup_ns; /* the least that it took to wake its chain's first thread */
	unsigned int runs;
	bool changes_futex; /* it has waited on more than one */
};

static inline bool habit_is_firm(const struct habit *habit)
{
	return habit->votes >= HABIT_VOTES;
}

/* Whether @ns is within one part in @share of @period_ns. */
static inline bool is_near_period(s64 ns, s64 period_ns, int share)
{
	return llabs(ns - period_ns) <= period_ns / share;
}

void habit_vote(struct habit *habit, s64 value);
/* Times that differ by no more than jitter count as one value. */
void habit_vote_near(struct habit *habit, s64 ns);
void habits_take_gap(struct loop_habits *habits, s64 gap_ns);
void habits_take_run(struct loop_habits *habits, s64 ran_ns, s64 wakeup_ns);
void habits_take_wakeup(struct loop_habits *habits, bool is_repeat);

/* The period, or 0 if the loop keeps none. */
static inline s64 habits_period_ns(const struct loop_habits *habits)
{
	return habit_is_firm(&habits->period) ? habits->period.value : 0;
}

static inline bool habits_is_relative(const struct loop_habits *habits)
{
	return habit_is_firm(&habits->is_relative) && habits->is_relative.value;
}

static inline bool habits_is_usual_timeout(const struct loop_habits *habits,
					   s64 ns)
{
	return habit_is_firm(&habits->timeout) &&
	       is_near_period(ns, habits->timeout.value, ON_PERIOD_SHARE);
}

/* How many periods @gap_ns is; 0 if that is no whole number, or there is no period. */
s64 habits_periods_in(const struct loop_habits *habits, s64 gap_ns);
/* Whether the loop keeps an exact schedule, and @gap_ns is no period of it. */
bool habits_is_off_schedule(const struct loop_habits *habits, s64 gap_ns);
/* Both are 0 until a cycle has been on time. */
s64 habits_least_run_ns(const struct loop_habits *habits);
s64 habits_most_run_ns(const struct loop_habits *habits);

#endif
