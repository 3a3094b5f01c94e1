// SPDX-License-Identifier: MIT
/*
 * The one method.  At each moment a task runs, is kept from its CPU by what
 * runs there, or sleeps; and a sleep lasts as long as its waker takes, so the
 * same question is then asked of the waker, for the same time.
 */
#include "viewer/why/trail.h"

/* The most findings that one task adds to a trail. */
#define FINDINGS_PER_TASK 4
/* What a fault is taken to cost, in a log that does not say when they end. */
#define ASSUMED_FAULT_NS (50 * NSEC_PER_USEC)

void follow(struct trail *trail, u32 task, struct piece piece)
{
	if (task == NO_TASK || trail_has(trail, task) ||
	    trail->depth + FINDINGS_PER_TASK > MAX_PATH) {
		trail_end(trail, piece);
		return;
	}
	share_out(trail, task, piece);
	trail->depth--;
}

static void give_to_running(struct trail *trail, u32 task,
			    const struct phase *phase, struct piece piece)
{
	if (phase->stalls & STALL_LOCK) {
		give(trail, FOR_SPINNING, task, piece);
		return;
	}
	trail_push(trail, FOR_RUNNING, task)->cpu = phase->cpu;
	trail_push(trail, FOR_CALL, task)->is.id = phase->call;
	trail_end(trail, piece);
	trail->depth--;
}

static void share_own_time(struct trail *trail, u32 task,
			   const struct phase *phase, struct piece piece)
{
	if (phase->activity == ACT_RUNNING && phase->spin != NO_INDEX)
		share_spin(trail, task, phase, piece);
	else if (phase->activity == ACT_RUNNING)
		give_to_running(trail, task, phase, piece);
	else
		share_sleep(trail, task, phase, piece);
}

/* Returns the rest of @piece, which is not the stall's. */
static struct piece share_stall(struct trail *trail, u32 task,
				const struct phase *phase, struct piece piece)
{
	enum reason reason = phase->stalls & STALL_COMPACT ? FOR_COMPACTION :
			     phase->stalls & STALL_RECLAIM ? FOR_RECLAIM :
							     FOR_FAULT;
	struct finding *finding = trail_push(trail, reason, task);
	struct piece stalled = piece;

	if (reason == FOR_FAULT) {
		finding->began_ns = phase->fault.from_ns;
		finding->address = phase->fault.address;
		finding->code = phase->fault.code;
		finding->inferred =
			!cycle_scan_saw(trail->history->scan, EV_FAULT_END);
	}
	if (finding->inferred)
		stalled.to_ns =
			within(piece, finding->began_ns + ASSUMED_FAULT_NS);
	if (piece_ns(stalled))
		share_own_time(trail, task, phase, stalled);
	trail->depth--;
	return (struct piece){ stalled.to_ns, piece.to_ns };
}

/* A handler or a fault owns what the task does in it, but not a lost CPU. */
static void share_in_context(struct trail *trail, u32 task,
			     const struct phase *phase, struct piece piece)
{
	const struct handler *handler =
		history_handler(trail->history, task, phase);
	size_t depth = trail->depth;

	if (handler) {
		struct finding *finding = trail_push(trail, FOR_HANDLER, task);

		finding->is.other = handler->sender;
		finding->is.id = handler->signal;
		finding->began_ns = handler->from_ns;
		finding->code = handler->code;
	}
	if (phase->stalls & ~STALL_LOCK)
		piece = share_stall(trail, task, phase, piece);
	if (piece_ns(piece))
		share_own_time(trail, task, phase, piece);
	trail->depth = depth;
}

/* Until its parent wakes it, a new task waits for that. */
static void share_absence(struct trail *trail, u32 task,
			  const struct phase *phase, struct piece piece)
{
	const struct task *own = task_of(trail, task);

	if (own->parent != NO_TASK && piece.from_ns <= own->first_ns &&
	    trail->depth > PATH_START) {
		trail_push(trail, FOR_PARENT, task)->is.other = own->parent;
		follow(trail, own->parent, piece);
	} else if (phase->activity == ACT_NONE &&
		   (own->parent != NO_TASK || piece.from_ns >= own->gone_ns)) {
		give(trail, FOR_ABSENCE, task, piece);
	} else {
		give(trail, FOR_UNKNOWN, task, piece);
	}
}

void share_out(struct trail *trail, u32 task, struct piece whole)
{
	struct piece piece;

	for_each_piece(phase, piece, &trail->history->tasks.at[task].phases,
		       whole) {
		switch (phase->activity) {
		case ACT_RUNNING:
		case ACT_BLOCKED:
		case ACT_IO:
			share_in_context(trail, task, phase, piece);
			break;
		case ACT_READY:
			share_cpu(trail, task, phase,
				  share_yield(trail, task, phase, piece));
			break;
		case ACT_INTERRUPT:
			share_cpu(trail, task, phase, piece);
			break;
		case ACT_STOPPED:
			give(trail, FOR_STOP, task, piece);
			break;
		default:
			share_absence(trail, task, phase, piece);
		}
	}
}

void attribute(struct history *history, u32 task, struct piece whole,
	       struct parts *parts)
{
	struct trail *trail = new_zeroed(struct trail, 1);
	s64 end_ns = MAX(MIN(whole.to_ns, model_end_ns(history->model)),
			 whole.from_ns);

	trail->history = history;
	trail->parts = parts;
	trail_push(trail, FOR_ALL, task);
	trail_push(trail, FOR_CAUSE, task);
	for (s64 ns = whole.from_ns; ns < end_ns; ns = history->to_ns) {
		history_load(history, ns, end_ns);
		share_out(trail, task, (struct piece){ ns, history->to_ns });
	}
	give(trail, FOR_UNKNOWN, task, (struct piece){ end_ns, whole.to_ns });
	parts_sort(parts);
	free(trail);
}
