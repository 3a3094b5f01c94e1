// SPDX-License-Identifier: MIT
/* Chooses the item that an event ends, and the way in which a thread's events pair. */
#include "lib/cycles/pair_items.h"

/* How well an item with the right qualifier fits an end.  A higher bit counts for more. */
enum item_fit {
	FITS = 1 << 0,
	FITS_THREAD = 1 << 1,
	FITS_PROCESS = 1 << 2,
	FITS_ORDER = 1 << 3,
	FITS_PENDING = 1 << 4,
};

/* Several consumers may each end one item, as the subscribers of a message do. */
static unsigned int fit_of(const struct cycle_thread *thread,
			   const struct pair_item *item)
{
	const struct cycle_finder *finder = thread->finder;
	u32 pid = model_task(finder->model, thread->task)->pid;
	unsigned int fit = FITS;

	if (item->consumer == thread->task)
		return 0;
	if (item->producer == thread->task)
		fit |= FITS_THREAD | FITS_PROCESS;
	if (pid != NO_TID &&
	    pid == model_task(finder->model, item->producer)->pid)
		fit |= FITS_PROCESS;
	if (!pair_item_is_overtaken(&finder->pairs, item))
		fit |= FITS_ORDER;
	return item->is_pending ? fit | FITS_PENDING : fit;
}

/* On a tie the oldest pending item is taken, as from a queue. */
struct item_match pair_choice_find_item(const struct cycle_thread *thread,
					u64 qualifier)
{
	const struct event_pairs *pairs = &thread->finder->pairs;
	u64 number = pairs->items ? *pair_items_bucket(pairs, qualifier) : 0;
	unsigned int best = 0, any = 0;
	struct item_match match = {};
	struct pair_item *item;

	for (int left = MAX_SEARCHED;
	     left && (item = pair_items_get(pairs, number));
	     left--, number = item->older) {
		unsigned int fit;

		if (item->qualifier != qualifier)
			continue;
		match.is_known = true;
		fit = fit_of(thread, item);
		any |= fit;
		if (!fit || fit < best)
			continue;
		match.is_guess = fit == best;
		if (fit > best || item->is_pending)
			match.item = item;
		best = fit;
	}
	match.is_guess |= !!(any & ~best & FITS_PROCESS);
	return match;
}

/* Order stands, unless nearly every end finds its item and that makes a difference. */
static bool goes_by_qualifier(const struct pair_task *task)
{
	if (!task->by_order)
		return task->by_qualifier;
	return 2 * task->by_qualifier > task->ends &&
	       task->disputed <= task->by_qualifier / RARE_SHARE &&
	       (task->crossed || 2 * task->by_order < task->by_qualifier);
}

/* A mere producer has no cycles of its own, once some other thread is a consumer. */
void pair_choice_supersede(struct cycle_finder *finder)
{
	struct event_pairs *pairs = &finder->pairs;
	bool crosses_threads = false;

	array_for_each(task, &pairs->tasks)
		crosses_threads |= goes_by_qualifier(task) ||
				   (task->ends && !task->has_begun);
	array_for_each(loop, &finder->loops) {
		u32 *losses = &finder->tasks.at[loop->task].program_losses;
		const struct pair_task *task;

		if (loop->kind != CYCLE_BY_EVENTS ||
		    loop->task >= pairs->tasks.count)
			continue;
		task = &pairs->tasks.at[loop->task];
		if (loop->name == PAIRED_BY_QUALIFIER)
			loop->is_superseded |= !goes_by_qualifier(task);
		else
			loop->is_superseded |= goes_by_qualifier(task) ||
					       (crosses_threads && !task->ends);
		if (goes_by_qualifier(task))
			*losses = MAX(*losses, pairs->losses);
	}
}
