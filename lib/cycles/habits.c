// SPDX-License-Identifier: MIT
#include "lib/cycles/habits.h"

/* A firm habit outlasts a few exceptions, and then gives way to a new one. */
#define MOST_VOTES (HABIT_VOTES * HABIT_VOTES)

void habit_vote(struct habit *habit, s64 value)
{
	if (habit->value == value)
		habit->votes = MIN(habit->votes + 1, MOST_VOTES);
	else if (--habit->votes <= 0)
		*habit = (struct habit){ value, 1 };
}

/* The value is a running mean, so that a gap of many periods can be counted. */
void habit_vote_near(struct habit *habit, s64 ns)
{
	if (habit->votes && is_near_period(ns, habit->value, ON_PERIOD_SHARE)) {
		habit->value += (ns - habit->value) / (habit->votes + 1);
		ns = habit->value;
	}
	habit_vote(habit, ns);
}

static bool is_exact(const struct loop_habits *habits, s64 gap_ns)
{
	return llabs(gap_ns - habits->exact_period.value) <= habits->wakeup_ns;
}

void habits_take_gap(struct loop_habits *habits, s64 gap_ns)
{
	struct habit *exact = &habits->exact_period;

	habit_vote_near(&habits->period, gap_ns);
	habit_vote(exact, is_exact(habits, gap_ns) ? exact->value : gap_ns);
}

bool habits_is_off_schedule(const struct loop_habits *habits, s64 gap_ns)
{
	return habit_is_firm(&habits->exact_period) &&
	       !habits_is_relative(habits) && !is_exact(habits, gap_ns);
}

void habits_take_run(struct loop_habits *habits, s64 ran_ns, s64 wakeup_ns)
{
	habits->wakeup_ns = habits->runs ? MIN(habits->wakeup_ns, wakeup_ns) :
					   wakeup_ns;
	habits->runs_ns[habits->runs++ % RECENT_RUNS] = ran_ns;
}

/* A repeat counts twice, since only every other wake-up of a pair is one. */
void habits_take_wakeup(struct loop_habits *habits, bool is_repeat)
{
	habits->repeats = is_repeat ? MIN(habits->repeats + 2, MOST_VOTES) :
				      MAX(habits->repeats - 1, -MOST_VOTES);
}

/* The period's own error adds up, so any gap of many periods counts as whole. */
s64 habits_periods_in(const struct loop_habits *habits, s64 gap_ns)
{
	s64 period_ns = habits_period_ns(habits), count;

	if (period_ns <= 0 || gap_ns <= 0)
		return 0;
	count = (gap_ns + period_ns / 2) / period_ns;
	return count > ON_PERIOD_SHARE ||
			       is_near_period(gap_ns - (count - 1) * period_ns,
					      period_ns, ON_PERIOD_SHARE) ?
		       count :
		       0;
}

s64 habits_least_run_ns(const struct loop_habits *habits)
{
	s64 least_ns = habits->runs_ns[0];

	for (size_t i = 1; i < MIN(habits->runs, RECENT_RUNS); i++)
		least_ns = MIN(least_ns, habits->runs_ns[i]);
	return least_ns;
}

s64 habits_most_run_ns(const struct loop_habits *habits)
{
	s64 most_ns = 0;

	for (size_t i = 0; i < RECENT_RUNS; i++)
		most_ns = MAX(most_ns, habits->runs_ns[i]);
	return most_ns;
}
