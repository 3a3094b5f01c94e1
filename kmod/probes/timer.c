// SPDX-License-Identifier: MIT
#include <linux/hrtimer.h>
#include <trace/events/timer.h>

#include "probe.h"

#define LATE_LIMIT ((1LL << 47) - 1)

/*
 * The tracepoint's time is from before the earlier timers of this batch ran, so
 * it would hide the delay that they caused: the clock is read again.
 */
static void on_expire(void *data, struct hrtimer *timer)
{
	struct rtmon_recording *recording = data;
	ktime_t due = hrtimer_get_softexpires(timer);
	s64 slack = hrtimer_get_expires(timer) - due;
	struct rec_timer *event;
	s64 late;

	event = event_begin(recording, EV_TIMER, sizeof(*event));
	if (!event)
		return;
	late = ktime_get_mono_fast_ns() + timer->base->offset - due;
	event->function = label_of_function(recording->labels, LABEL_FUNCTION,
					    ACCESS_PRIVATE(timer, function));
	event->late_ns = clamp(late, -LATE_LIMIT, LATE_LIMIT);
	event->slack_ns = clamp_t(s64, slack, 0, U32_MAX);
	event_commit(recording);
}

ADAPT(hrtimer_expire_entry, on_expire)

static const struct probe probes[] = {
	ADAPTED_PROBE(hrtimer_expire_entry),
	{},
};

const struct probe_set timer_probes = {
	.needs = RTMON_CLASS(CLASS_TIMER),
	.probes = probes,
};
