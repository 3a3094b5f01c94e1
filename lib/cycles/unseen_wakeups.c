// SPDX-License-Identifier: MIT
/*
 * Where a wake-up is not in the log, the switches still bound its time: the task
 * was not ready while its CPU was idle, or ran a task that it outranks.
 */
#include "lib/cycles/sleeps.h"

#define NORMAL_RANK (LOWEST_RT_PRIO + 1)
#define IDLE_RANK (NORMAL_RANK + 1)

/* Normal tasks take turns, so none outranks another. */
static u8 rank_of(u8 prio)
{
	return MIN(prio, NORMAL_RANK);
}

void unseen_wakeups_take_switch(struct waking_cpu *cpu,
				const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	u8 rank = event->record.tid ? rank_of(record->prev_prio) : IDLE_RANK;

	while (cpu->turns.count &&
	       cpu->turns.at[cpu->turns.count - 1].rank <= rank)
		cpu->turns.count--;
	*array_push(&cpu->turns) = (struct cpu_turn){ event->record.ns, rank };
}

s64 unseen_wakeups_earliest(const struct waking_cpu *cpu, u8 prio, s64 slept_ns)
{
	for (size_t i = cpu->turns.count; i--;)
		if (cpu->turns.at[i].rank > rank_of(prio))
			return MAX(cpu->turns.at[i].end_ns, slept_ns);
	return slept_ns;
}
