// SPDX-License-Identifier: MIT
#include "rtmond/sinks/triggers.h"

#include <sys/rtmon.h>

#include "lib/log/comm.h"
#include "lib/base/sorted.h"
#include "rtmond/core/machine.h"

/* Both lists are limited, since programs decide how long they would grow. */
#define MAX_TRIGGERS 1024
#define MAX_OPEN_SPANS 16384

/* Manual triggers are thinned only when gaps shorter than this make no room. */
#define MANUAL_GAP_NS NSEC_PER_SEC

/* This period gives the counter's rate to a few parts in a million. */
#define RATE_PERIOD_NS (100 * NSEC_PER_MSEC)

struct open_span {
	u64 deadline;
	s64 limit_ns;
	u32 pid, tid;
	u8 depth;
	bool own_tid; /* @tid is of the program's pid namespace */
};

static s64 least_limit(const struct trigger_limits *limits, const char *name)
{
	s64 least = 0;

	array_for_each(limit, &limits->each)
		if (limit->pattern ?
			    name && comm_matches(limit->pattern, name) :
			    !name)
			least = trigger_limit_tighter(least, limit->ns);
	return least;
}

s64 trigger_limit_for_name(const struct trigger_limits *limits,
			   const char *name, size_t size)
{
	char whole[RTMON_NAME_MAX + 1];

	*(char *)mempcpy(whole, name, MIN(size, RTMON_NAME_MAX)) = '\0';
	return least_limit(limits, whole);
}

s64 trigger_limit_for_any(const struct trigger_limits *limits)
{
	return least_limit(limits, NULL);
}

static int compare_triggers(const void *left, const void *right)
{
	const struct trigger *a = left, *b = right;

	return COMPARE(a->at, b->at);
}

/* Keeps a trigger only if it is at least @gap after the one that was kept before. */
static void thin_triggers(struct trigger_finder *finder, u64 gap)
{
	u64 quiet_until = 0;
	size_t kept = 0;

	array_for_each(trigger, &finder->triggers) {
		if (trigger->at >= quiet_until)
			quiet_until = trigger->at + gap;
		else if (!trigger_is_manual(trigger) || gap > MANUAL_GAP_NS)
			continue;
		finder->triggers.at[kept++] = *trigger;
	}
	finder->overflow += finder->triggers.count - kept;
	finder->triggers.count = kept;
}

/*
 * When the list is full, the triggers that follow another most closely are
 * dropped, since they would share its snapshot.  A storm of triggers thus
 * displaces none but its own.
 */
void trigger_finder_add(struct trigger_finder *finder, struct trigger trigger)
{
	*array_push(&finder->triggers) = trigger;
	if (finder->triggers.count < 2 * MAX_TRIGGERS)
		return;
	array_sort(&finder->triggers, compare_triggers);
	for (u64 gap = 1; finder->triggers.count > MAX_TRIGGERS; gap *= 2)
		thin_triggers(finder, gap);
}

void trigger_finder_sync(struct trigger_finder *finder,
			 const struct rec_sync *sync)
{
	s64 ns = (s64)(sync->monotonic - finder->base.monotonic);
	s64 asleep = (s64)(sync->boottime - finder->base.boottime) - ns;
	s64 ticks = (s64)(sync->counter - finder->base.counter);
	bool steady = finder->base.monotonic && ticks > 0 &&
		      asleep < NSEC_PER_MSEC;

	if (steady && (ns >= RATE_PERIOD_NS || !finder->ns_per_tick))
		finder->ns_per_tick = (double)ns / (double)ticks;
	if (!steady || ns >= RATE_PERIOD_NS)
		finder->base = *sync;
	finder->latest = *sync;
}

static void span_is_late(struct trigger_finder *finder,
			 const struct open_span *span)
{
	trigger_finder_add(finder,
			   (struct trigger){ span->deadline, span->limit_ns,
					     span->own_tid ? NO_TID : span->tid,
					     TRIGGER_SPAN });
}

/* Ends the thread's spans from @depth inwards. */
static void end_spans(struct trigger_finder *finder,
		      const struct origin *origin, u8 depth, u64 at)
{
	size_t kept = 0;

	array_for_each(span, &finder->spans) {
		if (span->pid != origin->pid || span->tid != origin->tid ||
		    span->depth < depth)
			finder->spans.at[kept++] = *span;
		else if (at > span->deadline)
			span_is_late(finder, span);
	}
	finder->spans.count = kept;
}

static void begin_span(struct trigger_finder *finder,
		       const struct origin *origin,
		       const struct rec_span_begin *begin, u64 at)
{
	const struct trigger_limits *limits = &finder->config->spans;
	s64 limit = trigger_limit_tighter(
		trigger_limit_for_any(limits),
		trigger_limit_for_name(limits, begin->name, begin->name_size));

	if (limit && finder->spans.count < MAX_OPEN_SPANS)
		*array_push(&finder->spans) = (struct open_span){
			at + limit,   limit,
			origin->pid,  origin->tid,
			begin->depth, origin->kind == ORIGIN_USER_NS
		};
}

/* After a loss a program's spans are forgotten, since their ends may be lost. */
static void forget_spans(struct trigger_finder *finder, u32 pid)
{
	size_t kept = 0;

	array_for_each(span, &finder->spans)
		if (span->pid != pid)
			finder->spans.at[kept++] = *span;
	finder->spans.count = kept;
}

static void take_user_event(struct trigger_finder *finder,
			    const struct origin *origin,
			    const struct run_place *place)
{
	u64 at =
		trigger_finder_time(finder, origin->clock, place->walker.clock);
	const struct rec_span_end *end = place->record;
	const struct rec_overrun *overrun = place->record;

	switch (record_id(place->record)) {
	case EV_USER_TRIGGER:
		trigger_finder_add(
			finder, (struct trigger){ at, 0,
						  origin->kind == ORIGIN_USER ?
							  origin->tid :
							  NO_TID,
						  TRIGGER_PROGRAM });
		break;
	case EV_SPAN_BEGIN:
		if (finder->config->spans.each.count)
			begin_span(finder, origin, place->record, at);
		break;
	case EV_SPAN_END:
		end_spans(finder, origin, end->depth, at);
		break;
	case EV_OVERRUN:
		if (finder->config->on_overrun)
			trigger_finder_add(finder,
					   (struct trigger){ at, 0,
							     overrun->target,
							     TRIGGER_OVERRUN });
		break;
	case EV_DROPPED:
		forget_spans(finder, origin->pid);
		break;
	default:
		break;
	}
}

void trigger_finder_run(struct trigger_finder *finder,
			const struct origin *origin, const struct run *run)
{
	if (origin_is_program(origin->kind)) {
		for_each_record(place, origin, run)
			take_user_event(finder, origin, &place);
	} else if (finder->config->latencies.each.count &&
		   origin->kind != ORIGIN_SAMPLER) {
		for_each_record(place, origin, run)
			trigger_finder_take_scheduling(finder, origin->clock,
						       &place);
	}
}

/* A span that never ends is late too, unless its program has gone. */
static void spans_until(struct trigger_finder *finder, u64 horizon)
{
	size_t kept = 0;

	array_for_each(span, &finder->spans) {
		if (span->deadline >= horizon)
			finder->spans.at[kept++] = *span;
		else if (span->pid == NO_TID ||
			 !machine_task_is_gone(span->pid))
			span_is_late(finder, span);
	}
	finder->spans.count = kept;
}

void trigger_finder_until(struct trigger_finder *finder, u64 horizon)
{
	spans_until(finder, horizon);
	trigger_finder_check_latencies(finder, horizon);
	array_sort(&finder->triggers, compare_triggers);
}

void trigger_finder_free(struct trigger_finder *finder)
{
	free(finder->triggers.at);
	free(finder->spans.at);
	free(finder->threads.at);
	free(finder->events.at);
}
