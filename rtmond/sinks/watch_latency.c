// SPDX-License-Identifier: MIT
/*
 * Finds wake-ups that wait too long.  A waking and its switch may be on two
 * CPUs, whose records come in no order, so they are judged a flush at a time.
 */
#include <stdio.h>

#include "lib/base/sorted.h"
#include "rtmond/sinks/watch.h"

#define LEAST_REAL_TIME RECORD_PRIO(98)

struct sleeper {
	u32 tid;
	bool kernel;
	bool running;
	s64 named_limit; /* by its name or tid, or 0 */
	u64 named_at;
	s64 limit; /* for the wake-up under way */
	u64 woken; /* or 0 */
};

enum move_kind {
	WAKES_NORMAL,
	WAKES_REAL_TIME,
	ENTERS,
	SLEEPS,
	YIELDS,
	DIES,
	LOSS
};

struct move {
	u64 at;
	u64 order; /* of arrival, which settles one CPU's ties; for a loss, its end */
	u32 tid;
	enum move_kind kind;
};

static struct sleeper *name(struct watch *watch, u32 tid, const char *comm,
			    u64 at)
{
	const struct limits *limits = &watch->config->latencies;
	struct sleeper *sleeper =
		array_find_id(&watch->sleepers, tid) ?:
			array_insert_id(&watch->sleepers, tid);
	char number[16];
	int length = snprintf(number, sizeof(number), "%u", tid);

	if (at < sleeper->named_at)
		return sleeper;
	sleeper->named_at = at;
	sleeper->named_limit =
		tighter(limit_for_name(limits, comm, RECORD_COMM_SIZE),
			limit_for_name(limits, number, length));
	return sleeper;
}

static void add_move(struct watch *watch, u64 at, u32 tid, enum move_kind kind)
{
	struct move move = { at, watch->moves.count, tid, kind };

	if (tid)
		*array_push(&watch->moves) = move;
}

static enum move_kind leaving(u8 state)
{
	if (state == STATE_RUNNABLE || state == STATE_PREEMPTED)
		return YIELDS;
	return state == STATE_DEAD || state == STATE_ZOMBIE ? DIES : SLEEPS;
}

void latency_take(struct watch *watch, enum rtmon_clock clock,
		  const struct run_place *place)
{
	const union {
		struct rec_switch switched;
		struct rec_waking waking;
		struct rec_fork fork;
		struct rec_rename rename;
		struct rec_dropped loss;
	} *event = place->record;
	const struct rec_task *task = place->record;
	u64 at = watch_time(watch, clock, place->walker.clock);

	switch (record_id(place->record)) {
	case EV_SWITCH:
		add_move(watch, at, place->tid,
			 leaving(event->switched.prev_state));
		add_move(watch, at, event->switched.next, ENTERS);
		break;
	case EV_WAKING:
		add_move(watch, at, event->waking.target,
			 event->waking.prio <= LEAST_REAL_TIME ?
				 WAKES_REAL_TIME :
				 WAKES_NORMAL);
		break;
	case EV_DROPPED:
		*array_push(&watch->moves) = (struct move){
			at, watch_time(watch, clock, event->loss.to_ns), NO_TID,
			LOSS
		};
		break;
	case EV_TASK:
		name(watch, task->tid, task->comm, at)->kernel = task->kernel;
		break;
	case EV_FORK:
		name(watch, event->fork.child, event->fork.comm, at)->kernel =
			event->fork.kernel;
		break;
	case EV_RENAME:
		name(watch, event->rename.target, event->rename.comm, at);
		break;
	default:
		break;
	}
}

static void judge(struct watch *watch, struct sleeper *sleeper, u64 now)
{
	if (!sleeper->woken || sleeper->running ||
	    now <= sleeper->woken + sleeper->limit)
		return;
	watch_add(watch, (struct trigger){ sleeper->woken + sleeper->limit,
					   sleeper->limit, sleeper->tid,
					   TRIGGER_LATENCY });
	sleeper->woken = 0;
}

static void wake(struct watch *watch, struct sleeper *sleeper,
		 const struct move *move)
{
	s64 limit = sleeper->named_limit;

	if (move->kind == WAKES_REAL_TIME && !sleeper->kernel)
		limit = tighter(limit,
				limit_for_any(&watch->config->latencies));
	if (!limit || move->at < watch->blind_until ||
	    (sleeper->woken && !sleeper->running))
		return;
	sleeper->woken = move->at;
	sleeper->limit = limit;
}

static void take_move(struct watch *watch, struct sleeper *sleeper,
		      const struct move *move)
{
	if (move->kind == WAKES_NORMAL || move->kind == WAKES_REAL_TIME) {
		wake(watch, sleeper, move);
		return;
	}
	if (move->kind == ENTERS)
		judge(watch, sleeper, move->at);
	/* A waking that found it on the CPU may have left it nothing to wait for. */
	sleeper->woken = 0;
	sleeper->running = move->kind == ENTERS;
	/* A later name is that of the next thread with this tid. */
	if (move->kind == DIES && sleeper->named_at <= move->at)
		array_remove(&watch->sleepers, sleeper);
}

static void take_loss(struct watch *watch, const struct move *loss)
{
	watch->blind_until = MAX(watch->blind_until, loss->order);
	array_for_each(sleeper, &watch->sleepers) {
		judge(watch, sleeper, loss->at);
		sleeper->woken = 0;
		sleeper->running = false;
	}
}

static int compare_moves(const void *left, const void *right)
{
	const struct move *a = left, *b = right;

	return COMPARE(a->at, b->at) ?: COMPARE(a->order, b->order);
}

void latency_until(struct watch *watch, u64 horizon)
{
	size_t kept = 0;

	array_sort(&watch->moves, compare_moves);
	array_for_each(move, &watch->moves) {
		struct sleeper *sleeper =
			array_find_id(&watch->sleepers, move->tid);

		if (move->at >= horizon)
			watch->moves.at[kept++] = *move;
		else if (move->kind == LOSS)
			take_loss(watch, move);
		else if (sleeper)
			take_move(watch, sleeper, move);
	}
	watch->moves.count = kept;
	array_for_each(sleeper, &watch->sleepers)
		judge(watch, sleeper, horizon);
}
