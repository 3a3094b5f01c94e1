// SPDX-License-Identifier: MIT
/* A timer's expiry lacks the time that it was set for, so its start is kept. */
#include "lib/ftrace/rules.h"

/* Sleepers' timers are on their stacks, so addresses keep coming. */
#define TIMER_LIMIT (256 * 1024UL)
#define LATE_LIMIT ((1LL << 47) - 1)
#define LATE_UNKNOWN (-1)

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

static bool take_start(struct translator *translator,
		       const struct ftrace_event *event, int how)
{
	struct armed_timer *timer = timer_of(translator, event);

	if (timer)
		timer->armed =
			ftrace_decimal(event, "softexpires", &timer->due) &&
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

static bool take_expiry(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	const char *name = ftrace_text(event, "function");
	u16 function = name ? translator_label(translator, LABEL_FUNCTION,
					       UNKNOWN_32, name) :
			      UNKNOWN_16;
	struct rec_timer *record = translator_add(translator, event, EV_TIMER);
	struct armed_timer *timer = timer_of(translator, event);
	s64 now;

	record->function = function;
	record->late_ns = LATE_UNKNOWN;
	record->slack_ns = UNKNOWN_32;
	if (!ftrace_decimal(event, "now", &now))
		return true;
	now = true_now(translator, event, now);
	if (!timer || !timer->armed)
		return true;
	timer->armed = false;
	record->late_ns = difference(now, timer->due, LATE_LIMIT);
	record->slack_ns =
		difference(timer->latest, timer->due, UNKNOWN_32 - 1);
	return true;
}

const struct rule timer_rules[] = {
	{ "hrtimer_start", take_start },
	{ "hrtimer_expire_entry", take_expiry },
	{},
};
