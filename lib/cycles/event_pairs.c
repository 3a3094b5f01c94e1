// SPDX-License-Identifier: MIT
#include "lib/cycles/pair_items.h"

/* The pointer is good until the next call with a new task. */
static struct pair_task *task_of(struct event_pairs *pairs, u32 task)
{
	while (pairs->tasks.count <= task)
		*array_push(&pairs->tasks) =
			(struct pair_task){ .consumer = NO_TASK };
	return &pairs->tasks.at[task];
}

static u64 qualifier_of(const struct event *event)
{
	const struct rec_user *user = event->record.data;
	const struct rec_mark *mark = event->record.data;

	return event->record.id == EV_USER ? user->qual[0] : mark->value;
}

static struct cycle cycle_of(const struct pair_item *item, s64 ns)
{
	return (struct cycle){ item->from_ns,
			       NO_TIME,
			       ns,
			       .gap_ns = item->gap_ns,
			       .root = item->producer,
			       .label = NO_LABEL,
			       .cpu = item->cpu,
			       .release = RELEASE_OTHER };
}

/* The thread that would probably have ended @item, or NO_TASK. */
static u32 owner_of(const struct event_pairs *pairs,
		    const struct pair_item *item)
{
	const struct pair_task *producer = &pairs->tasks.at[item->producer];

	if (producer->consumer != NO_TASK)
		return producer->consumer;
	if (producer->ends)
		return item->producer;
	return pairs->has_consumer ? pairs->last_consumer : NO_TASK;
}

/*
 * No end of @item is known by @ns.  Items may finish out of order, so one is called
 * dropped only if it is also far older than any that ended.
 */
static void give_up(struct cycle_finder *finder, struct pair_item *item, s64 ns,
		    enum cycle_end end, u8 inferences)
{
	struct event_pairs *pairs = &finder->pairs;
	struct cycle cycle = cycle_of(item, ns);
	u32 owner = owner_of(pairs, item);

	if (!item->is_pending || owner == NO_TASK)
		return;
	item->is_pending = false;
	cycle.end = end;
	if (item->is_in_loss) {
		cycle.to_ns = cycle.from_ns;
		cycle.end = ENDS_IN_LOSS;
	} else if (pair_item_is_overtaken(pairs, item) &&
		   cycle_ns(&cycle) / 2 > pairs->tasks.at[owner].longest_ns) {
		cycle.end = ENDS_DROPPED;
	} else {
		cycle.inferences = inferences;
	}
	cycle_finder_put(finder, pairs->tasks.at[owner].loop, &cycle);
}

static void forget_until(struct cycle_finder *finder, u64 number, s64 ns,
			 enum cycle_end end, u8 inferences)
{
	struct event_pairs *pairs = &finder->pairs;

	for (; pairs->forgotten < number; pairs->forgotten++)
		give_up(finder, pair_items_get(pairs, pairs->forgotten + 1), ns,
			end, inferences);
}

/* A producer that uses a qualifier again replaces the item that had it. */
static void replace(struct cycle_finder *finder, const struct pair_item *newer)
{
	u64 *link = pair_items_bucket(&finder->pairs, newer->qualifier);
	struct pair_item *item;

	for (int left = MAX_SEARCHED;
	     left && (item = pair_items_get(&finder->pairs, *link));
	     left--, link = &item->older) {
		if (item->qualifier != newer->qualifier ||
		    item->producer != newer->producer)
			continue;
		give_up(finder, item, newer->from_ns, ENDS_IN_LOSS,
			INFERS_PAIR);
		item->is_pending = false;
		*link = item->older;
		return;
	}
}

void event_pairs_begin(struct cycle_thread *thread, const struct event *event)
{
	struct event_pairs *pairs = &thread->finder->pairs;
	struct pair_task *own = task_of(pairs, thread->task);
	u64 qualifier = qualifier_of(event);
	s64 ns = event->record.ns;
	struct pair_item item = {
		.number = pairs->count + 1,
		.qualifier = qualifier,
		.from_ns = ns,
		.gap_ns = own->has_begun ? MAX(ns - own->last_from_ns, 0) : 0,
		.producer = thread->task,
		.consumer = NO_TASK,
		.cpu = event->record.cpu,
		.is_pending = true,
		.is_repeat = own->has_begun && own->last_qualifier == qualifier,
		.is_in_loss = ns < pairs->lost_until_ns,
	};

	if (!pairs->items) {
		pairs->items = new_zeroed(struct pair_item, MAX_ITEMS);
		pairs->buckets = new_zeroed(u64, MAX_ITEMS);
		pairs->watched_ns = MAX(pairs->watched_ns, ns);
	}
	if (item.number > MAX_ITEMS)
		forget_until(thread->finder, item.number - MAX_ITEMS, ns,
			     ENDS_IN_LOSS, INFERS_PAIR);
	replace(thread->finder, &item);
	item.older = *pair_items_bucket(pairs, qualifier);
	*pair_items_bucket(pairs, qualifier) = pairs->count = item.number;
	*pair_items_get(pairs, item.number) = item;
	own->has_begun = true;
	own->last_qualifier = qualifier;
	own->last_from_ns = ns;
}

/* The item began before the log could show it, if it is an item at all. */
static void put_unbegun(struct cycle_thread *thread, u32 loop,
			const struct event *event)
{
	const struct event_pairs *pairs = &thread->finder->pairs;
	s64 ns = event->record.ns;
	struct cycle cycle = { pairs->items ? MIN(pairs->watched_ns, ns) : ns,
			       NO_TIME,
			       ns,
			       .root = NO_TASK,
			       .label = NO_LABEL,
			       .cpu = event->record.cpu,
			       .release = RELEASE_UNSEEN,
			       .is_possible = true };

	cycle_thread_put(thread, loop, &cycle);
}

/*
 * Threads that each count their own items share qualifiers.  So another's item is no
 * sign of a hand-over if its producer ends it too, whether before or after.
 */
static void count_pair(struct event_pairs *pairs, u32 task,
		       struct pair_item *item)
{
	struct pair_task *own = &pairs->tasks.at[task];

	own->by_qualifier++;
	if (item->is_crossed && item->producer == task)
		pairs->tasks.at[item->consumer].crossed--;
	item->is_crossed = item->qualifier != own->last_qualifier &&
			   !item->is_self_ended;
	item->is_self_ended |= item->producer == task;
	own->crossed += item->is_crossed;
}

static void end_item(struct cycle_thread *thread, struct item_match match,
		     s64 ns)
{
	struct event_pairs *pairs = &thread->finder->pairs;
	struct pair_item *item = match.item;
	struct pair_task *own = &pairs->tasks.at[thread->task];
	struct pair_task *producer = &pairs->tasks.at[item->producer];
	struct cycle cycle = cycle_of(item, MAX(ns, item->from_ns));

	if (match.is_guess || item->is_repeat)
		cycle.inferences = INFERS_PAIR;
	count_pair(pairs, thread->task, item);
	item->is_pending = false;
	item->consumer = producer->consumer = thread->task;
	producer->newest_ended = MAX(producer->newest_ended, item->number);
	if (producer != own) {
		pairs->last_consumer = thread->task;
		pairs->has_consumer = true;
	}
	own->longest_ns = MAX(own->longest_ns, cycle_ns(&cycle));
	cycle_thread_take_priority(thread, own->loop);
	cycle_thread_put(thread, own->loop, &cycle);
}

void event_pairs_end(struct cycle_thread *thread, const struct event *event,
		     bool follows_own)
{
	struct pair_task *own = task_of(&thread->finder->pairs, thread->task);
	struct item_match match =
		pair_choice_find_item(thread, qualifier_of(event));

	own->loop =
		marked_cycles_loop(thread, CYCLE_BY_EVENTS, PAIRED_BY_QUALIFIER)
			->number;
	own->ends++;
	own->by_order += follows_own;
	if (match.item) {
		own->disputed += follows_own &&
				 (match.is_guess || match.item->is_repeat);
		end_item(thread, match, event->record.ns);
		return;
	}
	/* The first ends may be of items from before the log. */
	own->disputed += follows_own && own->by_qualifier;
	if (!match.is_known)
		put_unbegun(thread, own->loop, event);
}

/* A loss may hide both an item's end and the next use of its qualifier. */
void event_pairs_lose(struct cycle_finder *finder, const struct event *event)
{
	const struct rec_dropped *dropped = event->record.data;
	struct event_pairs *pairs = &finder->pairs;
	s64 to_ns = log_clock_to_ns(model_log(finder->model), &event->record,
				    dropped->to_ns);

	forget_until(finder, pairs->count, event->record.ns, ENDS_IN_LOSS, 0);
	pairs->losses += event->record.ns > 0;
	pairs->lost_until_ns =
		MAX(pairs->lost_until_ns, MAX(to_ns, event->record.ns));
	pairs->watched_ns = MAX(pairs->watched_ns, pairs->lost_until_ns);
}

void event_pairs_finish(struct cycle_finder *finder, s64 ns)
{
	forget_until(finder, finder->pairs.count, ns, ENDS_WITH_LOG, 0);
	pair_choice_supersede(finder);
}

void event_pairs_free(struct event_pairs *pairs)
{
	free(pairs->items);
	free(pairs->buckets);
	free(pairs->tasks.at);
}
