// SPDX-License-Identifier: MIT
/*
 * Divides a task's time among reasons.  At each moment a task runs, is kept from
 * its CPU by what runs there, or sleeps.  A sleep lasts as long as its waker
 * takes, so the same question is then asked of the waker, for the same time.
 */
#include "viewer/why/attribution.h"

/* The most findings that one task adds to a path. */
#define FINDINGS_PER_TASK 4
/* What a fault is taken to cost, in a log that does not say when they end. */
#define ASSUMED_FAULT_NS (50 * NSEC_PER_USEC)

void attribute_to_waker(struct attribution *attr, u32 task,
			struct interval piece)
{
	if (task == NO_TASK || attribution_has(attr, task) ||
	    attr->depth + FINDINGS_PER_TASK > MAX_PATH) {
		attribution_end(attr, piece);
		return;
	}
	attribute_task(attr, task, piece);
	attr->depth--;
}

static void attribute_running(struct attribution *attr, u32 task,
			      const struct task_phase *phase,
			      struct interval piece)
{
	if (phase->stalls & STALL_LOCK) {
		attribution_add(attr, REASON_SPINNING, task, piece);
		return;
	}
	attribution_push(attr, REASON_RUNNING, task)->cpu = phase->cpu;
	attribution_push(attr, REASON_CALL, task)->is.id = phase->call;
	attribution_end(attr, piece);
	attr->depth--;
}

static void attribute_own_time(struct attribution *attr, u32 task,
			       const struct task_phase *phase,
			       struct interval piece)
{
	if (phase->activity == ACT_RUNNING && phase->spin != NO_INDEX)
		attribute_spin(attr, task, phase, piece);
	else if (phase->activity == ACT_RUNNING)
		attribute_running(attr, task, phase, piece);
	else
		attribute_sleep(attr, task, phase, piece);
}

/* A fault may wait for a disk or a lock, but not in a sleep that a signal can end. */
static s64 assumed_fault_end(const struct attribution *attr,
			     const struct task_phase *phase)
{
	s64 end_ns = phase->fault.from_ns + ASSUMED_FAULT_NS;
	const struct sleep *sleep;

	if (phase->activity == ACT_RUNNING || phase->sleep == NO_INDEX)
		return end_ns;
	sleep = &attr->history->sleeps.at[phase->sleep];
	return sleep->state != STATE_SLEEPING && sleep->from_ns <= end_ns &&
			       phase->call == UNKNOWN_32 ?
		       END_OF_TIME :
		       NO_TIME;
}

/* Returns the rest of @piece, which is not the stall's. */
static struct interval attribute_stall(struct attribution *attr, u32 task,
				       const struct task_phase *phase,
				       struct interval piece)
{
	enum reason reason = phase->stalls & STALL_COMPACT ? REASON_COMPACTION :
			     phase->stalls & STALL_RECLAIM ? REASON_RECLAIM :
							     REASON_FAULT;
	struct finding *finding = attribution_push(attr, reason, task);
	struct interval stalled = piece;

	if (reason == REASON_FAULT) {
		finding->began_ns = phase->fault.from_ns;
		finding->address = phase->fault.address;
		finding->code = phase->fault.code;
		finding->repeats = phase->fault.repeats;
	}
	if (reason == REASON_FAULT &&
	    !cycle_scan_saw(attr->history->scan, EV_FAULT_END)) {
		finding->inferred = true;
		stalled.to_ns = clamp_to(piece, assumed_fault_end(attr, phase));
	}
	if (interval_ns(stalled))
		attribute_own_time(attr, task, phase, stalled);
	attr->depth--;
	return (struct interval){ stalled.to_ns, piece.to_ns };
}

/*
 * What a task does in a handler or a fault counts there, but being preempted
 * does not.
 */
static void attribute_in_context(struct attribution *attr, u32 task,
				 const struct task_phase *phase,
				 struct interval piece)
{
	const struct signal_handler *handler =
		state_history_handler(attr->history, task, phase);
	size_t depth = attr->depth;

	if (handler) {
		struct finding *finding =
			attribution_push(attr, REASON_HANDLER, task);

		finding->is.other = handler->sender;
		finding->is.id = handler->signal;
		finding->began_ns = handler->from_ns;
		finding->code = handler->code;
	}
	if (phase->stalls & ~STALL_LOCK)
		piece = attribute_stall(attr, task, phase, piece);
	if (interval_ns(piece))
		attribute_own_time(attr, task, phase, piece);
	attr->depth = depth;
}

/* Before its fork, a new task is waiting for its parent. */
static void attribute_absence(struct attribution *attr, u32 task,
			      const struct task_phase *phase,
			      struct interval piece)
{
	const struct task *own = task_of(attr, task);

	if (own->parent != NO_TASK && piece.from_ns <= own->first_ns &&
	    attr->depth > PATH_START) {
		attribution_push(attr, REASON_PARENT, task)->is.other =
			own->parent;
		attribute_to_waker(attr, own->parent, piece);
	} else if (phase->activity == ACT_NONE &&
		   (own->parent != NO_TASK || piece.from_ns >= own->gone_ns)) {
		attribution_add(attr, REASON_NOT_ALIVE, task, piece);
	} else {
		attribution_add(attr, REASON_UNKNOWN, task, piece);
	}
}

static void attribute_phase(struct attribution *attr, u32 task,
			    const struct task_phase *phase,
			    struct interval piece)
{
	switch (phase->activity) {
	case ACT_RUNNING:
	case ACT_BLOCKED:
	case ACT_IO:
		attribute_in_context(attr, task, phase, piece);
		break;
	case ACT_READY:
		attribute_cpu(attr, task, phase,
			      attribute_yield(attr, task, phase, piece));
		break;
	case ACT_INTERRUPT:
		attribute_cpu(attr, task, phase, piece);
		break;
	case ACT_STOPPED:
		attribution_add(attr, REASON_STOP, task, piece);
		break;
	default:
		if (phase->activity == ACT_UNKNOWN && phase->cpu != NO_CPU)
			attribute_unwoken(attr, task, phase, piece);
		else
			attribute_absence(attr, task, phase, piece);
	}
}

/* Off its CPU, a task may have been on an unrecorded one, unless it is pinned. */
static bool is_inferred(const struct attribution *attr,
			const struct task_phase *phase)
{
	const struct state_history *history = attr->history;

	if (model_omits(history->model, OMITS_ANY_STATE))
		return true;
	return model_omits(history->model, OMITS_CPUS) &&
	       phase->activity != ACT_RUNNING &&
	       phase->activity != ACT_INTERRUPT &&
	       (phase->sleep == NO_INDEX ||
		history->sleeps.at[phase->sleep].allowed_cpus != 1);
}

void attribute_task(struct attribution *attr, u32 task, struct interval whole)
{
	bool infers = attr->infers;
	struct interval piece;

	for_each_piece(phase, piece, &attr->history->tasks.at[task].phases,
		       whole) {
		attr->infers = is_inferred(attr, phase);
		attribute_phase(attr, task, phase, piece);
	}
	attr->infers = infers;
}

void parts_attribute(struct state_history *history, u32 task,
		     struct interval whole, struct parts *parts)
{
	struct attribution *attr = new_zeroed(struct attribution, 1);
	s64 end_ns = MAX(MIN(whole.to_ns, model_end_ns(history->model)),
			 whole.from_ns);

	attr->history = history;
	attr->parts = parts;
	attribution_push(attr, REASON_ALL, task);
	attribution_push(attr, REASON_CAUSE, task);
	for (s64 ns = whole.from_ns; ns < end_ns; ns = history->to_ns) {
		state_history_load(history, ns, end_ns);
		attribute_task(attr, task,
			       (struct interval){ ns, history->to_ns });
	}
	attribution_add(attr, REASON_UNKNOWN, task,
			(struct interval){ end_ns, whole.to_ns });
	parts_sort(parts);
	free(attr);
}
