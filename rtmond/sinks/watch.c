// SPDX-License-Identifier: MIT
#include "rtmond/sinks/watch.h"

#include <sys/rtmon.h>

#include "lib/base/sorted.h"
#include "rtmond/machine.h"

/* Programs decide how many there are of these. */
#define MAX_TRIGGERS 1024
#define MAX_OPEN_SPANS 16384

/* A person's triggers are thinned only if nothing less makes room. */
#define BY_HAND_GAP_NS NSEC_PER_SEC

/* Long enough to give the counter's rate to a few parts in a million. */
#define RATE_PERIOD_NS (100 * NSEC_PER_MSEC)

struct open_span {
	u64 deadline;
	s64 limit_ns;
	u32 pid, tid;
	u8 depth;
	bool own_tid; /* @tid is of the program's pid namespace */
};

static s64 least_limit(const struct limits *limits, const char *name)
{
	s64 least = 0;

	array_for_each(limit, &limits->each)
		if (limit->pattern ?
			    name && name_matches(limit->pattern, name) :
			    !name)
			least = tighter(least, limit->ns);
	return least;
}

s64 limit_for_name(const struct limits *limits, const char *name, size_t size)
{
	char whole[RTMON_NAME_MAX + 1];

	*(char *)mempcpy(whole, name, MIN(size, RTMON_NAME_MAX)) = '\0';
	return least_limit(limits, whole);
}

s64 limit_for_any(const struct limits *limits)
{
	return least_limit(limits, NULL);
}

static int compare_triggers(const void *left, const void *right)
{
	const struct trigger *a = left, *b = right;

	return COMPARE(a->at, b->at);
}

/* Keeps a trigger only if it is at least @gap after the one that was kept before. */
static void thin_triggers(struct watch *watch, u64 gap)
{
	u64 quiet_until = 0;
	size_t kept = 0;

	array_for_each(trigger, &watch->triggers) {
		if (trigger->at >= quiet_until)
			quiet_until = trigger->at + gap;
		else if (!is_by_hand(trigger) || gap > BY_HAND_GAP_NS)
			continue;
		watch->triggers.at[kept++] = *trigger;
	}
	watch->overflow += watch->triggers.count - kept;
	watch->triggers.count = kept;
}

/*
 * Room is made at the cost of those that follow another most closely, and so
 * would share its snapshot.  A storm thus displaces no trigger but its own.
 */
void watch_add(struct watch *watch, struct trigger trigger)
{
	*array_push(&watch->triggers) = trigger;
	if (watch->triggers.count < 2 * MAX_TRIGGERS)
		return;
	array_sort(&watch->triggers, compare_triggers);
	for (u64 gap = 1; watch->triggers.count > MAX_TRIGGERS; gap *= 2)
		thin_triggers(watch, gap);
}

void watch_sync(struct watch *watch, const struct rec_sync *sync)
{
	s64 ns = (s64)(sync->monotonic - watch->base.monotonic);
	s64 asleep = (s64)(sync->boottime - watch->base.boottime) - ns;
	s64 ticks = (s64)(sync->counter - watch->base.counter);
	bool steady = watch->base.monotonic && ticks > 0 &&
		      asleep < NSEC_PER_MSEC;

	if (steady && (ns >= RATE_PERIOD_NS || !watch->ns_per_tick))
		watch->ns_per_tick = (double)ns / (double)ticks;
	if (!steady || ns >= RATE_PERIOD_NS)
		watch->base = *sync;
	watch->latest = *sync;
}

static void span_is_late(struct watch *watch, const struct open_span *span)
{
	watch_add(watch, (struct trigger){ span->deadline, span->limit_ns,
					   span->own_tid ? NO_TID : span->tid,
					   TRIGGER_SPAN });
}

/* Ends the thread's spans from @depth inwards. */
static void end_spans(struct watch *watch, const struct origin *origin,
		      u8 depth, u64 at)
{
	size_t kept = 0;

	array_for_each(span, &watch->spans) {
		if (span->pid != origin->pid || span->tid != origin->tid ||
		    span->depth < depth)
			watch->spans.at[kept++] = *span;
		else if (at > span->deadline)
			span_is_late(watch, span);
	}
	watch->spans.count = kept;
}

static void begin_span(struct watch *watch, const struct origin *origin,
		       const struct rec_span_begin *begin, u64 at)
{
	const struct limits *limits = &watch->config->spans;
	s64 limit =
		tighter(limit_for_any(limits),
			limit_for_name(limits, begin->name, begin->name_size));

	if (limit && watch->spans.count < MAX_OPEN_SPANS)
		*array_push(&watch->spans) = (struct open_span){
			at + limit,   limit,
			origin->pid,  origin->tid,
			begin->depth, origin->kind == ORIGIN_USER_NS
		};
}

/* Their ends may be among the lost events. */
static void forget_spans(struct watch *watch, u32 pid)
{
	size_t kept = 0;

	array_for_each(span, &watch->spans)
		if (span->pid != pid)
			watch->spans.at[kept++] = *span;
	watch->spans.count = kept;
}

static void take_user_event(struct watch *watch, const struct origin *origin,
			    const struct run_place *place)
{
	u64 at = watch_time(watch, origin->clock, place->walker.clock);
	const struct rec_span_end *end = place->record;
	const struct rec_overrun *overrun = place->record;

	switch (record_id(place->record)) {
	case EV_USER_TRIGGER:
		watch_add(watch, (struct trigger){ at, 0,
						   origin->kind == ORIGIN_USER ?
							   origin->tid :
							   NO_TID,
						   TRIGGER_PROGRAM });
		break;
	case EV_SPAN_BEGIN:
		if (watch->config->spans.each.count)
			begin_span(watch, origin, place->record, at);
		break;
	case EV_SPAN_END:
		end_spans(watch, origin, end->depth, at);
		break;
	case EV_OVERRUN:
		if (watch->config->on_overrun)
			watch_add(watch,
				  (struct trigger){ at, 0, overrun->target,
						    TRIGGER_OVERRUN });
		break;
	case EV_DROPPED:
		forget_spans(watch, origin->pid);
		break;
	default:
		break;
	}
}

void watch_run(struct watch *watch, const struct origin *origin,
	       const struct run *run)
{
	if (origin_is_program(origin->kind)) {
		for_each_record(place, origin, run)
			take_user_event(watch, origin, &place);
	} else if (watch->config->latencies.each.count &&
		   origin->kind != ORIGIN_SAMPLER) {
		for_each_record(place, origin, run)
			latency_take(watch, origin->clock, &place);
	}
}

/* A span that never ends is late too, unless its program has gone. */
static void spans_until(struct watch *watch, u64 horizon)
{
	size_t kept = 0;

	array_for_each(span, &watch->spans) {
		if (span->deadline >= horizon)
			watch->spans.at[kept++] = *span;
		else if (span->pid == NO_TID ||
			 !machine_task_is_gone(span->pid))
			span_is_late(watch, span);
	}
	watch->spans.count = kept;
}

void watch_until(struct watch *watch, u64 horizon)
{
	spans_until(watch, horizon);
	latency_until(watch, horizon);
	array_sort(&watch->triggers, compare_triggers);
}

void watch_free(struct watch *watch)
{
	free(watch->triggers.at);
	free(watch->spans.at);
	free(watch->sleepers.at);
	free(watch->moves.at);
}
