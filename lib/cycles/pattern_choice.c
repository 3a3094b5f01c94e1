// SPDX-License-Identifier: MIT
/* Chooses, among some of a thread's waits, the kind that is between its cycles. */
#include "lib/base/sorted.h"
#include "lib/cycles/habits.h"
#include "lib/cycles/wait_pattern.h"

double wait_rank_weigh(enum wait_rank rank, s64 ns)
{
	double weight = (double)ns;

	for (unsigned int step = 0; step < rank; step++)
		weight *= RANK_WEIGHT;
	return weight;
}

struct wait_choice {
	const struct wait *waits;
	size_t count;
	bool *has_pattern; /* by wait: a narrow pattern that recurs takes it */
	struct wait_pattern best;
	double best_weight;
	size_t best_matches;
};

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const s64 *)a, *(const s64 *)b);
}

static bool counts_for(const struct wait_choice *choice,
		       const struct wait_pattern *pattern, size_t at)
{
	const struct wait *wait = &choice->waits[at];

	if (pattern->is_wide && pattern->like.call.kind != CALL_UNSEEN &&
	    choice->has_pattern[at])
		return false;
	return (wait->rank == pattern->like.rank || wait->hides_call ||
		pattern->like.call.kind != CALL_UNSEEN) &&
	       wait_pattern_matches(pattern, wait);
}

static size_t count_events(const struct wait_choice *choice, size_t from,
			   size_t to)
{
	size_t count = 0;

	for (size_t i = from; i < to; i++)
		count += choice->waits[i].type == WAIT_WOKEN &&
			 choice->waits[i].rank == RANK_EVENT;
	return count;
}

/*
 * If the sleeps were the loop's, they would be spread evenly among the events.  Should
 * the events before them be start-up, the sleeps' loop takes over as it goes on.
 */
static bool are_naps(const struct wait_choice *choice, const size_t *places,
		     size_t count)
{
	size_t between = count_events(choice, places[0], places[count - 1]);
	size_t outside = count_events(choice, 0, choice->count) - between;

	return between && outside > BRIEF_CYCLES &&
	       outside * (count - 1) > between * EXCEPTION_SHARE;
}

/*
 * A loop spends most of its sleep waiting for its next cycle.  The median stands for
 * each wait, so that neither a delay nor a wait to be started has much weight.
 */
static void try_pattern(struct wait_choice *choice,
			const struct wait_pattern *pattern)
{
	size_t places[LEARNING_WAITS], count = 0, sleeps = 0;
	s64 lengths[LEARNING_WAITS] = {};
	double weight;

	for (size_t i = 0; i < choice->count; i++) {
		if (!counts_for(choice, pattern, i))
			continue;
		places[count++] = i;
		if (!choice->waits[i].hides_call)
			lengths[sleeps++] = wait_ns(&choice->waits[i]);
	}
	if (count < FEWEST_CYCLES)
		return;
	for (size_t i = 0; !pattern->is_wide && i < count; i++)
		choice->has_pattern[places[i]] = true;
	if (pattern->like.rank == RANK_DELAY && are_naps(choice, places, count))
		return;
	qsort(lengths, sleeps, sizeof(*lengths), by_value);
	weight = wait_rank_weigh(pattern->like.rank,
				 lengths[(MAX(sleeps, 1) - 1) / 2] + 1) *
		 (double)count;
	if (pattern->is_wide && pattern->like.call.kind == CALL_UNSEEN)
		weight -= weight / EXCEPTION_SHARE;
	if (weight > choice->best_weight) {
		choice->best = *pattern;
		choice->best_weight = weight;
		choice->best_matches = count;
	}
}

/* A wait that tells less of itself makes a pattern only if no other takes it. */
static bool is_vague(const struct wait *wait)
{
	return wait->hides_call || wait->by == BY_UNSEEN || wait->is_flagless;
}

static void try_narrow_patterns(struct wait_choice *choice, bool vague)
{
	for (size_t i = choice->count; i--;) {
		const struct wait *wait = &choice->waits[i];

		if (wait->type == WAIT_WOKEN && !choice->has_pattern[i] &&
		    is_vague(wait) == vague)
			try_pattern(choice, &(struct wait_pattern){ *wait });
	}
}

static void try_wide_patterns(struct wait_choice *choice)
{
	bool tried[RANK_SCHEDULE + 1] = {};

	for (size_t i = choice->count; i--;) {
		const struct wait *wait = &choice->waits[i];
		bool unseen = wait->call.kind == CALL_UNSEEN;

		if (wait->type != WAIT_WOKEN || wait->by == BY_TIMER ||
		    wait->is_interrupted || wait->hides_call ||
		    (unseen ? tried[wait->rank] : choice->has_pattern[i]))
			continue;
		tried[wait->rank] |= unseen;
		try_pattern(choice, &(struct wait_pattern){ *wait, true });
	}
}

/* GStreamer waits on a futex until shortly before its time, and then sleeps. */
static bool has_timeouts_too(const struct wait_choice *choice)
{
	size_t count = 0;

	for (size_t i = 0; i < choice->count; i++)
		count += choice->waits[i].by == BY_TIMER &&
			 choice->waits[i].call.kind == CALL_FUTEX;
	return choice->best.like.call.kind == CALL_SLEEP_UNTIL &&
	       count * EXCEPTION_SHARE > choice->best_matches;
}

/* Either kind of wake-up in an event loop may have made the pattern. */
static void choose_main_kind(struct wait_choice *choice)
{
	const struct wait *last[2] = {};
	size_t timers = 0;

	for (size_t i = 0; i < choice->count; i++) {
		const struct wait *wait = &choice->waits[i];

		if (wait->call.kind == CALL_UNSEEN ||
		    !wait_pattern_matches(&choice->best, wait))
			continue;
		last[wait->by == BY_TIMER] = wait;
		timers += wait->by == BY_TIMER;
	}
	if (last[false] && last[true])
		choice->best.like =
			*last[timers * EXCEPTION_SHARE >= choice->best_matches];
}

static bool is_fed_by_timer(const struct wait *wait)
{
	return wait->type == WAIT_WOKEN && wait->by == BY_TASK &&
	       wait->rank == RANK_EVENT && wait->release.kind == RELEASE_TIMER;
}

/* Counts the pattern's waits, and returns the median CPU time that came before one. */
static s64 work_before_ns(const struct wait_choice *choice,
			  const struct wait_pattern *pattern, size_t *count)
{
	s64 runs_ns[LEARNING_WAITS] = {};

	*count = 0;
	for (size_t i = 1; i < choice->count; i++)
		if (wait_pattern_matches(pattern, &choice->waits[i]))
			runs_ns[(*count)++] = choice->waits[i].ran_ns -
					      choice->waits[i - 1].ran_ns;
	qsort(runs_ns, *count, sizeof(*runs_ns), by_value);
	return runs_ns[*count / 2];
}

/* A thread that waits for several inputs begins with the first, and works after the last. */
static void choose_first_input(struct wait_choice *choice)
{
	size_t own, count,
		first = choice->count - MIN(choice->count, HABIT_VOTES);
	s64 work_ns;

	if (!is_fed_by_timer(&choice->best.like))
		return;
	work_ns = work_before_ns(choice, &choice->best, &own);
	for (size_t i = first; i < choice->count; i++) {
		struct wait_pattern other = { choice->waits[i] };

		if (is_fed_by_timer(&other.like) &&
		    other.like.release.source !=
			    choice->best.like.release.source &&
		    work_before_ns(choice, &other, &count) / EXCEPTION_SHARE >
			    work_ns &&
		    is_near_period((s64)count, (s64)own, EXCEPTION_SHARE)) {
			choice->best = other;
			return;
		}
	}
}

/* Otherwise the loop has had two periods, one after the other. */
static bool alternates(const struct wait_choice *choice, s64 least_ns)
{
	size_t turns = 0, longer = 0;
	bool was_short = false;

	for (size_t i = 0; i < choice->count; i++) {
		const struct wait *wait = &choice->waits[i];

		if (wait->by != BY_TIMER ||
		    !wait_pattern_matches(&choice->best, wait))
			continue;
		longer += wait->step_ns >= least_ns;
		turns += wait->step_ns >= least_ns && was_short;
		was_short = wait->step_ns < least_ns;
	}
	return turns > HABIT_VOTES && turns + HABIT_VOTES >= longer;
}

/* A loop may sleep briefly inside each cycle, in the call that it sleeps in after it. */
static s64 find_least_step_ns(const struct wait_choice *choice)
{
	size_t count = 0, shorter = 0, longest = 0;
	s64 steps_ns[LEARNING_WAITS], long_ns;

	for (size_t i = 0; i < choice->count; i++) {
		const struct wait *wait = &choice->waits[i];

		if (wait->by == BY_TIMER && wait->step_ns != END_OF_TIME &&
		    !wait->by_interval_timer &&
		    (call_is_sleep(&wait->call) ||
		     wait->call.kind == CALL_UNSEEN) &&
		    wait_pattern_matches(&choice->best, wait))
			steps_ns[count++] = wait->step_ns;
	}
	if (count < BRIEF_CYCLES)
		return 0;
	qsort(steps_ns, count, sizeof(*steps_ns), by_value);
	long_ns = steps_ns[count - 1 - HABIT_VOTES];
	for (size_t i = 0; i < count; i++) {
		shorter += steps_ns[i] < long_ns / 2;
		longest +=
			is_near_period(steps_ns[i], long_ns, ON_PERIOD_SHARE);
	}
	return shorter + HABIT_VOTES >= longest &&
			       shorter + longest + HABIT_VOTES >= count &&
			       alternates(choice, long_ns / 2) ?
		       long_ns / 2 :
		       0;
}

/* A short log may have two of a loop's inner waits, and just one of its own. */
static bool is_inside_schedule(const struct wait_choice *choice)
{
	for (size_t i = 0; i < choice->count; i++)
		if (choice->waits[i].rank == RANK_SCHEDULE &&
		    choice->waits[i].type == WAIT_WOKEN)
			return choice->best.like.rank == RANK_INNER &&
			       choice->count < LEARNING_WAITS;
	return false;
}

double wait_pattern_choose(struct wait_pattern *pattern,
			   const struct wait *waits, size_t count)
{
	bool has_pattern[LEARNING_WAITS] = {};
	struct wait_choice choice = { waits, count, has_pattern };

	try_narrow_patterns(&choice, false);
	try_narrow_patterns(&choice, true);
	try_wide_patterns(&choice);
	if (!choice.best_weight || is_inside_schedule(&choice))
		return 0;
	choose_main_kind(&choice);
	choose_first_input(&choice);
	*pattern = choice.best;
	pattern->takes_timeouts = has_timeouts_too(&choice);
	if (!pattern->takes_timeouts)
		pattern->least_step_ns = find_least_step_ns(&choice);
	return choice.best_weight;
}
