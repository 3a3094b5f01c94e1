// SPDX-License-Identifier: MIT
/* A timer's expiry lacks the time that it was set for, so its start is kept. */
#include "lib/ftrace/rules.h"

/* Sleepers' timers are on their stacks, so addresses keep coming. */
#define TIMER_LIMIT (256 * 1024UL)
#define LATE_LIMIT ((1LL << 47) - 1)
#define LATE_UNKNOWN (-1)
/* NTP moves a timer's clock against the trace's, by microseconds in this time. */
#define PAIRING_LIFE_NS NSEC_PER_SEC
/* Offsets that are closer than this are of one clock. */
#define SAME_CLOCK_NS NSEC_PER_MSEC
/* A timer that seems later may be on another clock, as TAI is 37 s from UTC. */
#define PAIRED_LATE_LIMIT (30 * NSEC_PER_SEC)

void translator_forget_timers(struct translator *translator)
{
	translator->timers.count = 0;
	map_free(&translator->timer_places);
}

/* NULL if the event names no timer. */
static struct armed_timer *timer_of(struct translator *translator,
				    const struct ftrace_event *event)
{
	u64 address;
	u32 place;

	if (!ftrace_hex(event, "hrtimer", &address))
		return NULL;
	place = map_get(&translator->timer_places, address);
	if (place != MAP_NONE)
		return &translator->timers.at[place];
	if (translator->timers.count == TIMER_LIMIT)
		translator_forget_timers(translator);
	map_put(&translator->timer_places, address, translator->timers.count);
	return memset(array_push(&translator->timers), 0,
		      sizeof(struct armed_timer));
}

static u16 function_of(struct translator *translator,
		       const struct ftrace_event *event)
{
	const char *name = ftrace_text(event, "function");

	return name ? translator_label(translator, LABEL_FUNCTION, UNKNOWN_32,
				       name) :
		      UNKNOWN_16;
}

static bool take_start(struct translator *translator,
		       const struct ftrace_event *event, int how)
{
	struct armed_timer *timer = timer_of(translator, event);

	if (!timer)
		return false;
	timer->function = function_of(translator, event);
	timer->armed = ftrace_decimal(event, "softexpires", &timer->due) &&
		       ftrace_decimal(event, "expires", &timer->latest);
	return false;
}

static s64 difference(s64 later, s64 earlier, s64 limit)
{
	return later < earlier ? 0 : MIN((u64)later - earlier, limit);
}

/*
 * The kernel reads @now once for a batch of timers, which would hide the delay
 * that the earlier ones caused.
 */
static s64 true_now(struct translator *translator,
		    const struct ftrace_event *event, s64 now)
{
	struct pending_run *cpu = &translator->flows[event->cpu];

	if (translator->monotonic && event->ns - now < NSEC_PER_SEC)
		return (s64)event->ns;
	if (now != cpu->batch_now) {
		cpu->batch_now = now;
		cpu->batch_ns = cpu->last_ns;
	}
	return (s64)(now + cpu->last_ns - cpu->batch_ns);
}

/* A clock that is new replaces the one that was seen longest ago. */
static void pair_clocks(struct translator *translator, u64 ns, s64 now)
{
	struct timer_clock *clocks = translator->timer_clocks, *place = clocks;
	u64 offset = now - ns;

	for (int i = 0; i < TIMER_CLOCKS; i++) {
		if (offset - clocks[i].offset + SAME_CLOCK_NS <
		    2 * SAME_CLOCK_NS) {
			place = &clocks[i];
			break;
		}
		if (clocks[i].seen_ns < place->seen_ns)
			place = &clocks[i];
	}
	*place = (struct timer_clock){ ns, offset };
}

static bool take_expiry(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	u16 function = function_of(translator, event);
	struct rec_timer *record = translator_add(translator, event, EV_TIMER);
	struct armed_timer *timer = timer_of(translator, event);
	s64 now;

	record->function = function;
	record->late_ns = LATE_UNKNOWN;
	record->slack_ns = UNKNOWN_32;
	if (!ftrace_decimal(event, "now", &now))
		return true;
	now = true_now(translator, event, now);
	pair_clocks(translator, event->ns, now);
	if (!timer || !timer->armed)
		return true;
	timer->armed = false;
	record->late_ns = difference(now, timer->due, LATE_LIMIT);
	record->slack_ns =
		difference(timer->latest, timer->due, UNKNOWN_32 - 1);
	return true;
}

/*
 * No field says which clock @due is on, or gives that clock's time.  It is taken
 * to be the clock, of those with a recent expiry, by which @due passed last.
 */
static s64 overdue_by(const struct translator *translator, s64 due, u64 ns)
{
	s64 least = PAIRED_LATE_LIMIT;

	for (int i = 0; i < TIMER_CLOCKS; i++) {
		const struct timer_clock *clock = &translator->timer_clocks[i];
		s64 late = (s64)(ns + clock->offset - due);

		if (clock->seen_ns && ns - clock->seen_ns < PAIRING_LIFE_NS &&
		    late > -SAME_CLOCK_NS)
			least = MIN(least, MAX(late, 0));
	}
	if (translator->monotonic && (u64)due <= ns &&
	    (least == PAIRED_LATE_LIMIT || ns - due < least + SAME_CLOCK_NS))
		return MIN(ns - due, LATE_LIMIT);
	return least < PAIRED_LATE_LIMIT ? least : LATE_UNKNOWN;
}

static bool take_overdue(struct translator *translator,
			 const struct ftrace_event *event, int how)
{
	struct armed_timer *timer = timer_of(translator, event);
	struct rec_overdue *record =
		translator_add(translator, event, EV_OVERDUE);

	record->function = UNKNOWN_16;
	record->late_ns = LATE_UNKNOWN;
	if (!timer || !timer->armed)
		return true;
	timer->armed = false;
	record->function = timer->function;
	record->late_ns = overdue_by(translator, timer->due, event->ns);
	return true;
}

const struct rule timer_rules[] = {
	{ "hrtimer_start", take_start },
	{ "hrtimer_expire_entry", take_expiry },
	{ "hrtimer_start_expired", take_overdue },
	{},
};
