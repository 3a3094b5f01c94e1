// SPDX-License-Identifier: MIT
#include "lib/cycles/backlog.h"

/* A pipe holds no more items than this. */
#define MAX_BACKLOG 65536

static struct release numbered(const struct release_backlog *backlog, u64 place)
{
	return releases_after(backlog->releases, backlog->last,
			      place * backlog->habits->stride.value);
}

static bool find_by_numbers(struct release_backlog *backlog)
{
	const struct release *last = backlog->last, *next = backlog->next;
	const struct habit *stride = &backlog->habits->stride;

	if (last->source == NO_SOURCE || last->source != next->source ||
	    !habit_is_firm(stride) || stride->value <= 0)
		return false;
	backlog->evidence = BY_NUMBERS;
	for (u64 place = 1;
	     last->number + place * stride->value < next->number &&
	     place <= MAX_BACKLOG;
	     place++) {
		s64 ns = numbered(backlog, place).ns;

		if (ns >= backlog->busy.to_ns)
			break;
		if (ns > backlog->busy.from_ns && !backlog->count++)
			backlog->first = place;
	}
	return true;
}

/* Other threads' timers have the same function, but keep other times. */
static bool is_own_firing(const struct release_backlog *backlog, s64 ns)
{
	s64 end_ns = MIN(backlog->busy.to_ns,
			 backlog->next->ns - backlog->step_ns / 2);

	return ns > backlog->busy.from_ns && ns < end_ns &&
	       habits_periods_in(backlog->habits, ns - backlog->last->ns);
}

static bool find_by_firings(struct release_backlog *backlog)
{
	const struct release_source *source;

	if (backlog->timer == NO_LABEL)
		return false;
	backlog->evidence = BY_FIRINGS;
	source = releases_source(backlog->releases, backlog->timer);
	backlog->first = releases_oldest(source);
	for (u64 number = backlog->first; number <= source->count; number++)
		backlog->count +=
			is_own_firing(backlog, releases_time(source, number));
	return true;
}

/* Sets the periods that began while the thread was busy, and returns how many. */
static u64 count_periods(struct release_backlog *backlog)
{
	s64 from_ns = backlog->last->ns, gap_ns, periods, first, end;

	if (backlog->next->ns == NO_TIME || habits_is_relative(backlog->habits))
		return 0;
	gap_ns = backlog->next->ns - from_ns;
	periods = habits_periods_in(backlog->habits, gap_ns);
	if (periods < 2)
		return 0;
	backlog->step_ns = gap_ns / periods;
	first = MAX(backlog->busy.from_ns - from_ns, 0) / backlog->step_ns + 1;
	end = MIN((backlog->busy.to_ns - from_ns) / backlog->step_ns + 1,
		  periods);
	backlog->first = first;
	return end > first ? MIN(end - first, MAX_BACKLOG) : 0;
}

/*
 * A loop on a timer makes up for all of its periods, or for none.  If its own work made
 * it late, its CPU time does not tell which.  Nor does it if that work is very little.
 */
static bool has_made_up(const struct release_backlog *backlog, s64 extra_ns)
{
	const struct loop_habits *habits = backlog->habits;
	s64 count = (s64)backlog->count;
	s64 due_ns = backlog->last->ns + (s64)backlog->first * backlog->step_ns;

	return extra_ns / (count + 1) <= habits_most_run_ns(habits) &&
	       backlog->busy.to_ns - extra_ns +
			       habits_most_run_ns(habits) / 2 >=
		       due_ns &&
	       (!backlog->sees_past_sleeps ||
		habits_least_run_ns(habits) >
			NOISE_WAKEUPS * habits->wakeup_ns);
}

/*
 * A thread may take several releases in one pass, as it reads an eventfd.  Each that
 * it serves by itself costs what a cycle does, less the sleep and the wake-up.
 */
static u64 count_served(const struct release_backlog *backlog, s64 extra_ns)
{
	s64 each_ns = habits_least_run_ns(backlog->habits) -
		      backlog->habits->wakeup_ns;
	u64 count = backlog->count, served;

	if (extra_ns <= 0)
		return 0;
	served = each_ns > 0 ? (extra_ns + each_ns / 2) / each_ns : count;
	if (served + count / EXCEPTION_SHARE >= count)
		served = count;
	if (backlog->evidence != BY_PERIODS ||
	    backlog->last->kind == RELEASE_WAKEUP)
		return served;
	return served == count && has_made_up(backlog, extra_ns) ? count : 0;
}

void release_backlog_find(struct release_backlog *backlog, s64 extra_ns)
{
	u64 periods = count_periods(backlog);
	bool is_numbered = find_by_numbers(backlog);

	if (!is_numbered && (!periods || !find_by_firings(backlog))) {
		backlog->evidence = BY_PERIODS;
		backlog->count = periods;
	}
	if (backlog->count)
		backlog->served = count_served(backlog, extra_ns);
	/* A timer's release that passes in a break must make some cycle late. */
	if (backlog->is_in_break && periods && !backlog->served &&
	    backlog->last->kind == RELEASE_TIMER && !is_numbered) {
		backlog->evidence = BY_PERIODS;
		backlog->count = count_periods(backlog);
		backlog->served = 1;
	}
	backlog->skipped = MAX(periods, backlog->count) - backlog->served;
}

struct release release_backlog_take(struct release_backlog *backlog)
{
	const struct release_source *source;
	struct release release = *backlog->last;

	release.behind = true;
	release.inferences = 0;
	switch (backlog->evidence) {
	case BY_NUMBERS:
		return numbered(backlog, backlog->first++);
	case BY_FIRINGS:
		source = releases_source(backlog->releases, backlog->timer);
		do
			release.ns = releases_time(source, backlog->first++);
		while (!is_own_firing(backlog, release.ns));
		break;
	case BY_PERIODS:
		release.ns += backlog->step_ns * (s64)backlog->first++;
		release.inferences = INFERS_PERIOD;
		break;
	}
	return release;
}
