// SPDX-License-Identifier: MIT
#include <linux/hrtimer.h>
#include <trace/events/timer.h>

#include "probe.h"

#define LATE_LIMIT ((1LL << 47) - 1)
/* Two clocks that are read within 1/512 ms, about 2 us, are read together. */
#define TOGETHER_SHIFT 9
#define PAIRING_TRIES 3

/* A stall can outlast the stamp's few bits, so this counts from the nearer reading. */
static u64 whole_stamp(const struct rec_timer *event, u64 before, u64 after)
{
	u64 since = (event->head.time - before) & RECORD_TIME_MASK;
	u64 until = (after - event->head.time) & RECORD_TIME_MASK;

	return since <= until ? before + since : after - until;
}

/* Returns CLOCK_MONOTONIC as it was when the counter showed @stamp. */
static noinline u64 monotonic_at(u64 stamp, u32 khz)
{
	u64 tightest = U64_MAX, monotonic = 0, ticks = 0;

	for (int i = 0; i < PAIRING_TRIES; i++) {
		u64 before = cpu_read_counter();
		u64 now = ktime_get_mono_fast_ns();
		u64 spread = cpu_read_counter() - before;

		if (spread < tightest) {
			tightest = spread;
			monotonic = now;
			ticks = before + spread / 2 - stamp;
		}
	}
	return monotonic - div_u64(ticks * NSEC_PER_MSEC, khz);
}

/*
 * Returns how far past @due the time of @event is, which was stamped after the
 * ring's clock showed @before.  A reader subtracts this to find the programmed
 * time, so an interrupt or a stall since the stamp must not be counted.
 */
static s64 lateness(const struct rec_timer *event, bool counter, u64 before,
		    ktime_t due)
{
	u64 now = ktime_get_mono_fast_ns();
	u64 after = counter ? cpu_read_counter() : now;
	u32 khz = cpu_counter_khz();

	if (!counter)
		now = whole_stamp(event, before, after);
	else if (unlikely(after - before > khz >> TOGETHER_SHIFT) && khz)
		now = monotonic_at(whole_stamp(event, before, after), khz);
	return clamp_t(s64, now - due, -LATE_LIMIT, LATE_LIMIT);
}

/*
 * The tracepoint's time is from before the earlier timers of this batch ran, so
 * it would hide the delay that they caused: the clock is read again.
 */
static void on_expire(void *data, struct hrtimer *timer)
{
	struct rtmon_recording *recording = data;
	ktime_t due = hrtimer_get_softexpires(timer);
	s64 slack = hrtimer_get_expires(timer) - due;
	u64 before = cpu_read_clock(recording->use_counter);
	struct rec_timer *event;

	event = event_begin(recording, EV_TIMER, sizeof(*event));
	if (!event)
		return;
	event->late_ns = lateness(event, recording->use_counter, before,
				  due - timer->base->offset);
	event->function = label_of_function(recording->labels, LABEL_FUNCTION,
					    ACCESS_PRIVATE(timer, function));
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
