/* SPDX-License-Identifier: MIT */
/* The writing of a history, private to history.c and turns.c. */
#ifndef WHY_TURNS_H
#define WHY_TURNS_H

#include "viewer/why/history.h"

#define last_of(array) (&(array)->at[(array)->count - 1])

/* The item to change at @ns.  Before the slice, there is only the present. */
#define item_at(history, array, ns)                                 \
	({                                                          \
		typeof(*(array)->at) last = *last_of(array);        \
                                                                    \
		if ((ns) > MAX(last.from_ns, (history)->from_ns)) { \
			last.from_ns = (ns);                        \
			*array_push(array) = last;                  \
			(history)->size++;                          \
		}                                                   \
		last_of(array);                                     \
	})

static inline struct phase *phase_at(struct history *history, u32 task, s64 ns)
{
	return item_at(history, &history->tasks.at[task].phases, ns);
}

static inline struct turn *turn_at(struct history *history, u32 cpu, s64 ns)
{
	return item_at(history, &history->cpus.at[cpu].turns, ns);
}

static inline void take_priority(struct history *history, u32 task, u8 *prio,
				 u8 *policy)
{
	*prio = replay_prio(history->replay, task);
	*policy = replay_policy(history->replay, task);
}

void turns_change(struct history *history, const struct track *track,
		  const struct change *change);
/* Call it before the changes that the switch made. */
void turns_switch(struct history *history, const struct event *event);
void turns_migration(struct history *history, const struct event *event);
void turns_interrupt(struct history *history, const struct event *event);

#endif
