/* SPDX-License-Identifier: MIT */
/*
 * Pairs the user events that bound a cycle by their first qualifier, across threads.
 * The cycle belongs to the thread that logs its end.
 *
 * A thread that logs both events may use its qualifiers for something else.  So its
 * events are also paired by their order, in a second loop, and one of the two loops is
 * superseded at the log's end.
 */
#ifndef CYCLES_EVENT_PAIRS_H
#define CYCLES_EVENT_PAIRS_H

#include "lib/cycles/cycle.h"

struct cycle_finder;
struct cycle_thread;

/* All zeros is an empty one.  Items are numbered from 1, as they begin. */
struct event_pairs {
	struct pair_item *items; /* a ring */
	u64 *buckets; /* the newest item with each hash */
	u64 count;
	u64 forgotten; /* the items up to this one */
	ARRAY(struct pair_task) tasks;
	u32 last_consumer; /* if any item has ended */
	bool has_consumer;
	u32 losses;
	s64 lost_until_ns;
	s64 watched_ns; /* every beginning since this time is known */
};

void event_pairs_begin(struct cycle_thread *thread, const struct event *event);
/* @follows_own says that the thread's last such event was a beginning. */
void event_pairs_end(struct cycle_thread *thread, const struct event *event,
		     bool follows_own);
/* @event is a loss that may have taken user events. */
void event_pairs_lose(struct cycle_finder *finder, const struct event *event);
/* Hands over the unfinished items, and chooses between each thread's two loops. */
void event_pairs_finish(struct cycle_finder *finder, s64 ns);
void event_pairs_free(struct event_pairs *pairs);

#endif
