// SPDX-License-Identifier: MIT
/*
 * Finds wake-ups that wait too long.  A waking and its switch may be on two
 * CPUs, whose records come in no order, so they are checked a flush at a time.
 */
#include <stdio.h>

#include "lib/base/sorted.h"
#include "rtmond/sinks/triggers.h"

#define LEAST_REAL_TIME RECORD_PRIO(98)

struct watched_thread {
	u32 tid;
	bool kernel;
	bool running;
	s64 named_limit; /* by its name or tid, or 0 */
	u64 named_at;
	s64 limit; /* for the wake-up under way */
	u64 woken; /* or 0 */
};

enum sched_event_kind {
	WAKES_NORMAL,
	WAKES_REAL_TIME,
	ENTERS,
	SLEEPS,
	YIELDS,
	DIES,
	LOSS
};

struct sched_event {
	u64 at;
	u64 order; /* of arrival, which settles one CPU's ties; for a loss, its end */
	u32 tid;
	enum sched_event_kind kind;
};

static struct watched_thread *set_name(struct trigger_finder *finder, u32 tid,
				       const char *comm, u64 at)
{
	const struct trigger_limits *limits = &finder->config->latencies;
	struct watched_thread *thread =
		array_find_id(&finder->threads, tid) ?:
			array_insert_id(&finder->threads, tid);
	char number[16];
	int length = snprintf(number, sizeof(number), "%u", tid);

	if (at < thread->named_at)
		return thread;
	thread->named_at = at;
	thread->named_limit = trigger_limit_tighter(
		trigger_limit_for_name(limits, comm, RECORD_COMM_SIZE),
		trigger_limit_for_name(limits, number, length));
	return thread;
}

static void add_event(struct trigger_finder *finder, u64 at, u32 tid,
		      enum sched_event_kind kind)
{
	struct sched_event event = { at, finder->events.count, tid, kind };

	if (tid)
		*array_push(&finder->events) = event;
}

static enum sched_event_kind leaving(u8 state)
{
	if (state == STATE_RUNNABLE || state == STATE_PREEMPTED)
		return YIELDS;
	return state == STATE_DEAD || state == STATE_ZOMBIE ? DIES : SLEEPS;
}

void trigger_finder_take_scheduling(struct trigger_finder *finder,
				    enum rtmon_clock clock,
				    const struct run_place *place)
{
	const union {
		struct rec_switch switched;
		struct rec_waking waking;
		struct rec_fork fork;
		struct rec_rename rename;
		struct rec_dropped loss;
	} *record = place->record;
	const struct rec_task *task = place->record;
	u64 at = trigger_finder_time(finder, clock, place->walker.clock);

	switch (record_id(place->record)) {
	case EV_SWITCH:
		add_event(finder, at, place->tid,
			  leaving(record->switched.prev_state));
		add_event(finder, at, record->switched.next, ENTERS);
		break;
	case EV_WAKING:
		add_event(finder, at, record->waking.target,
			  record->waking.prio <= LEAST_REAL_TIME ?
				  WAKES_REAL_TIME :
				  WAKES_NORMAL);
		break;
	case EV_DROPPED:
		*array_push(&finder->events) = (struct sched_event){
			at,
			trigger_finder_time(finder, clock, record->loss.to_ns),
			NO_TID, LOSS
		};
		break;
	case EV_TASK:
		set_name(finder, task->tid, task->comm, at)->kernel =
			task->kernel;
		break;
	case EV_FORK:
		set_name(finder, record->fork.child, record->fork.comm, at)
			->kernel = record->fork.kernel;
		break;
	case EV_RENAME:
		set_name(finder, record->rename.target, record->rename.comm,
			 at);
		break;
	default:
		break;
	}
}

static void check_latency(struct trigger_finder *finder,
			  struct watched_thread *thread, u64 now)
{
	if (!thread->woken || thread->running ||
	    now <= thread->woken + thread->limit)
		return;
	trigger_finder_add(finder,
			   (struct trigger){ thread->woken + thread->limit,
					     thread->limit, thread->tid,
					     TRIGGER_LATENCY });
	thread->woken = 0;
}

static void wake(struct trigger_finder *finder, struct watched_thread *thread,
		 const struct sched_event *event)
{
	s64 limit = thread->named_limit;

	if (event->kind == WAKES_REAL_TIME && !thread->kernel)
		limit = trigger_limit_tighter(
			limit,
			trigger_limit_for_any(&finder->config->latencies));
	if (!limit || event->at < finder->blind_until ||
	    (thread->woken && !thread->running))
		return;
	thread->woken = event->at;
	thread->limit = limit;
}

static void take_event(struct trigger_finder *finder,
		       struct watched_thread *thread,
		       const struct sched_event *event)
{
	if (event->kind == WAKES_NORMAL || event->kind == WAKES_REAL_TIME) {
		wake(finder, thread, event);
		return;
	}
	if (event->kind == ENTERS)
		check_latency(finder, thread, event->at);
	/* A wake-up that found the thread on its CPU may have left it no wait. */
	thread->woken = 0;
	thread->running = event->kind == ENTERS;
	/* A later name is that of the next thread with this tid. */
	if (event->kind == DIES && thread->named_at <= event->at)
		array_remove(&finder->threads, thread);
}

static void take_loss(struct trigger_finder *finder,
		      const struct sched_event *loss)
{
	finder->blind_until = MAX(finder->blind_until, loss->order);
	array_for_each(thread, &finder->threads) {
		check_latency(finder, thread, loss->at);
		thread->woken = 0;
		thread->running = false;
	}
}

static int compare_events(const void *left, const void *right)
{
	const struct sched_event *a = left, *b = right;

	return COMPARE(a->at, b->at) ?: COMPARE(a->order, b->order);
}

void trigger_finder_check_latencies(struct trigger_finder *finder, u64 horizon)
{
	size_t kept = 0;

	array_sort(&finder->events, compare_events);
	array_for_each(event, &finder->events) {
		struct watched_thread *thread =
			array_find_id(&finder->threads, event->tid);

		if (event->at >= horizon)
			finder->events.at[kept++] = *event;
		else if (event->kind == LOSS)
			take_loss(finder, event);
		else if (thread)
			take_event(finder, thread, event);
	}
	finder->events.count = kept;
	array_for_each(thread, &finder->threads)
		check_latency(finder, thread, horizon);
}
