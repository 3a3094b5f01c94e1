// SPDX-License-Identifier: MIT
/* Finds which thread of one run is which of the other. */
#include <ctype.h>

#include "lib/base/prefix.h"
#include "lib/base/sorted.h"
#include "viewer/run/compare.h"

/* This bounds the work where thousands of threads share a name. */
#define NEIGHBOURS 64

/* A run's threads of one name, in the order of their creation. */
struct namesakes {
	ARRAY(struct compared_thread *) threads;
};

struct thread_match {
	struct compared_thread *sides[RUN_SIDES];
	s64 costs[7]; /* an earlier one counts for more than all that follow */
};

/* What follows "irq/41-"; or NULL. */
static const char *irq_thread_device(const char *name)
{
	const char *number = name + strlen("irq/"), *end;

	if (!has_prefix(name, "irq/") || !isdigit((u8)*number))
		return NULL;
	end = number + strspn(number, "0123456789");
	return *end == '-' ? end + 1 : NULL;
}

static bool may_be_cut(const char *name)
{
	return strlen(name) == RECORD_COMM_SIZE - 1;
}

/* A longer number leaves less room for the device's name. */
bool compare_names_match(const char *a, const char *b)
{
	const char *a_device, *b_device;

	if (!a || !b)
		return a == b;
	a_device = irq_thread_device(a);
	b_device = irq_thread_device(b);
	if (!a_device || !b_device)
		return !strcmp(a, b);
	return !strcmp(a_device, b_device) ||
	       (may_be_cut(a) && has_prefix(b_device, a_device)) ||
	       (may_be_cut(b) && has_prefix(a_device, b_device));
}

static bool is_near(s64 a_ns, s64 b_ns)
{
	return llabs(a_ns - b_ns) <= MIN(a_ns, b_ns) / ON_PERIOD_SHARE;
}

/* A loop that is often late may keep no period, though its median one is right. */
bool compare_periods_match(const struct run_thread *a,
			   const struct run_thread *b)
{
	return is_near(a->period_ns, b->period_ns) ||
	       (!a->keeps_period && !b->keeps_period);
}

static int by_creation(const void *left, const void *right)
{
	const struct run_thread *a =
		(*(struct compared_thread *const *)left)->thread;
	const struct run_thread *b =
		(*(struct compared_thread *const *)right)->thread;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->number, b->number);
}

static void find_namesakes(struct namesakes *found,
			   const struct compared_run *run, const char *name)
{
	found->threads.count = 0;
	array_for_each(thread, &run->threads)
		if (!(*thread)->is_matched &&
		    compare_names_match((*thread)->thread->comm, name))
			*array_push(&found->threads) = *thread;
	array_sort(&found->threads, by_creation);
}

/*
 * A fix may swap two threads' priorities, or raise them all, but it keeps their periods
 * and the order of their creation.  That order means little once a thread is added.
 */
static struct thread_match match_of(const struct namesakes all[RUN_SIDES],
				    size_t old_at, size_t new_at)
{
	struct compared_thread *sides[] = { all[OLD_RUN].threads.at[old_at],
					    all[NEW_RUN].threads.at[new_at] };
	const struct run_thread *old = sides[OLD_RUN]->thread;
	const struct run_thread *new = sides[NEW_RUN]->thread;
	s64 order = llabs((s64)old_at - (s64)new_at);

	return (struct thread_match){
		{ sides[OLD_RUN], sides[NEW_RUN] },
		{
			!compare_periods_match(old, new),
			old->prio != new->prio,
			all[OLD_RUN].threads.count ==
					all[NEW_RUN].threads.count ?
				order :
				0,
			abs(old->prio - new->prio),
			compare_periods_match(old, new) ?
				0 :
				llabs(old->period_ns - new->period_ns),
			order,
			(s64)(old_at + new_at),
		},
	};
}

static int by_cost(const void *left, const void *right)
{
	const struct thread_match *a = left, *b = right;

	for (size_t i = 0; i < ARRAY_SIZE(a->costs); i++)
		if (a->costs[i] != b->costs[i])
			return COMPARE(a->costs[i], b->costs[i]);
	return 0;
}

/* Two threads that neither run chose, such as main threads, only rule each other out. */
static void take_match(struct run_comparison *comparison,
		       const struct thread_match *match)
{
	struct compared_thread *old = match->sides[OLD_RUN];
	struct compared_thread *new = match->sides[NEW_RUN];

	if (old->is_matched || new->is_matched)
		return;
	old->is_matched = new->is_matched = true;
	if (!old->is_extra || !new->is_extra)
		*array_push(&comparison->pairs) =
			(struct thread_pair){ { old, new } };
}

static void match_namesakes(struct run_comparison *comparison,
			    const struct namesakes all[RUN_SIDES])
{
	ARRAY(struct thread_match) matches = {};

	for (size_t old = 0; old < all[OLD_RUN].threads.count; old++)
		for (size_t new = old - MIN(old, NEIGHBOURS);
		     new <
		     MIN(all[NEW_RUN].threads.count, old + NEIGHBOURS + 1);
		     new ++)
			*array_push(&matches) = match_of(all, old, new);
	array_sort(&matches, by_cost);
	array_for_each(match, &matches)
		take_match(comparison, match);
	free(matches.at);
}

void compare_match_threads(struct run_comparison *comparison)
{
	struct namesakes all[RUN_SIDES] = {};

	comparison->pairs.count = 0;
	for (size_t side = 0; side < RUN_SIDES; side++) {
		comparison->unmatched[side].count = 0;
		array_for_each(thread, &comparison->runs[side].threads)
			(*thread)->is_matched = false;
	}
	array_for_each(old, &comparison->runs[OLD_RUN].threads) {
		if ((*old)->is_matched)
			continue;
		for (size_t side = 0; side < RUN_SIDES; side++)
			find_namesakes(&all[side], &comparison->runs[side],
				       (*old)->thread->comm);
		match_namesakes(comparison, all);
	}
	for (size_t side = 0; side < RUN_SIDES; side++) {
		const struct compared_run *run = &comparison->runs[side];

		array_for_each(thread, &run->run.threads) {
			const struct compared_thread *compared =
				run->threads.at[(*thread)->number];

			if (!compared->is_matched && !compared->is_extra)
				*array_push(&comparison->unmatched[side]) =
					*thread;
		}
		free(all[side].threads.at);
	}
}
