// SPDX-License-Identifier: MIT
/* Nothing wakes a deadline task that has yielded: a timer refills its runtime. */
#include "lib/cycles/habits.h"
#include "lib/cycles/sleeps.h"

/* The kernel allows no longer period, and a damaged log must not overflow a sum. */
#define MAX_PERIOD_NS (NSEC_PER_SEC * 3600 * 24)

void reservations_take(struct sleeper *sleeper, const struct event *event)
{
	const struct rec_deadline *record = event->record.data;
	struct reservation *own = &sleeper->reservation;

	if (record->runtime_ns > record->deadline_ns ||
	    record->deadline_ns > record->period_ns ||
	    record->period_ns > MAX_PERIOD_NS ||
	    record->due_ns > MAX_PERIOD_NS || record->due_ns < -MAX_PERIOD_NS)
		return;
	*own = (struct reservation){ (s64)record->runtime_ns,
				     (s64)record->deadline_ns,
				     (s64)record->period_ns };
	sleeper->refill_ns = event->record.ns + record->due_ns -
			     own->deadline_ns + own->period_ns;
}

/* Other deadline tasks and the fair server have timers with the same function. */
static s64 find_refill(const struct sleeps *sleeps,
		       const struct sleeper *sleeper, const struct event *event)
{
	s64 from_ns = sleeper->sleep.from_ns, ns = event->record.ns;

	if (sleeper->refill_ns)
		return MIN(MAX(sleeper->refill_ns, from_ns), ns);
	array_for_each(cpu, &sleeps->cpus)
		if (cpu->deadline_due_ns > from_ns &&
		    (ns == event->record.ns ||
		     cpu == &sleeps->cpus.at[event->record.cpu]))
			ns = cpu->deadline_due_ns;
	return ns;
}

/*
 * A task pays for an overrun with whole periods, and its cycle was due at the first
 * of them.  Where the log has no period, the refills so far show it.
 */
static s64 first_period_ns(struct sleeper *sleeper, s64 refill_ns)
{
	s64 period_ns = sleeper->reservation.period_ns ?:
							 sleeper->refill_gap_ns;
	s64 gap_ns = sleeper->refilled_ns ? refill_ns - sleeper->refilled_ns :
					    0;
	s64 periods;

	sleeper->refilled_ns = refill_ns;
	if (gap_ns > 0 &&
	    (!sleeper->refill_gap_ns || gap_ns < sleeper->refill_gap_ns))
		sleeper->refill_gap_ns = gap_ns;
	if (!period_ns)
		return refill_ns;
	periods = (refill_ns - sleeper->sleep.from_ns -
		   period_ns / CLOCK_DRIFT_SHARE) /
		  period_ns;
	if (!sleeper->reservation.period_ns &&
	    !is_near_period(gap_ns - periods * period_ns, period_ns,
			    ON_PERIOD_SHARE))
		return refill_ns;
	return refill_ns - periods * period_ns;
}

void reservations_end_yield(struct sleeps *sleeps, struct sleeper *sleeper,
			    const struct event *event)
{
	struct sleep *sleep = &sleeper->sleep;

	sleep->by = BY_TIMER;
	sleep->runtime_ns = MIN(sleeper->reservation.runtime_ns, UINT32_MAX);
	sleep->cpu = event->record.cpu;
	sleep->woken_ns = find_refill(sleeps, sleeper, event);
	sleep->due_ns = first_period_ns(sleeper, sleep->woken_ns);
	sleeper->refill_ns = 0;
}
