/* SPDX-License-Identifier: MIT */
/* The writing of a state history, private to state_history.c and cpu_phases.c. */
#ifndef WHY_CPU_PHASES_H
#define WHY_CPU_PHASES_H

#include "viewer/why/state_history.h"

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

static inline struct task_phase *task_phase_at(struct state_history *history,
					       u32 task, s64 ns)
{
	return item_at(history, &history->tasks.at[task].phases, ns);
}

static inline struct cpu_phase *cpu_phase_at(struct state_history *history,
					     u32 cpu, s64 ns)
{
	return item_at(history, &history->cpus.at[cpu].phases, ns);
}

static inline void take_priority(struct state_history *history, u32 task,
				 u8 *prio, u8 *policy)
{
	*prio = replay_prio(history->replay, task);
	*policy = replay_policy(history->replay, task);
}

void cpu_phases_take_change(struct state_history *history,
			    const struct track *track,
			    const struct change *change);
/* Call it before the changes that the switch made. */
void cpu_phases_take_switch(struct state_history *history,
			    const struct event *event);
void cpu_phases_take_migration(struct state_history *history,
			       const struct event *event);
void cpu_phases_take_interrupt(struct state_history *history,
			       const struct event *event);

/* For a timer whose interrupt was not recorded. */
void cpu_phases_take_bare_timer(struct state_history *history,
				const struct event *event);
/* Takes every event of a CPU, in a log that lacks entries or exits. */
void cpu_phases_take_half_interrupt(struct state_history *history,
				    const struct event *event);

#endif
