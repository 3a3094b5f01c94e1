// SPDX-License-Identifier: MIT
/*
 * Divides a task's time among reasons.  At each moment a task runs, is kept from
 * its CPU by what runs there, or sleeps.  A sleep lasts as long as its waker
 * takes, so the same question is then asked of the waker, for the same time.
 */
#include "viewer/why/attribution.h"

/* The most findings that one task adds to a path. */
#define FINDINGS_PER_TASK 4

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
	struct finding *finding;

	if (phase->stalls & STALL_LOCK) {
		attribution_add(attr, REASON_SPINNING, task, piece);
		return;
	}
	finding = attribution_push(attr, REASON_RUNNING, task);
	finding->cpu = phase->cpu;
	finding->prio = phase->prio;
	finding->policy = phase->policy;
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
static s64 assumed_fault_end(const struct attribution *attr, u32 task,
			     const struct task_phase *phase)
{
	s64 end_ns = phase->fault.from_ns + ASSUMED_FAULT_NS;
	struct sleep sleep;

	if (phase->activity == ACT_RUNNING)
		return end_ns;
	sleep = state_history_sleep(attr->history, task, phase);
	if (sleep.from_ns == NO_TIME)
		return end_ns;
	return sleep.state != STATE_SLEEPING && sleep.from_ns <= end_ns &&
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
	    !state_history_ends_faults(attr->history)) {
		finding->inferred = true;
		stalled.to_ns =
			clamp_to(piece, assumed_fault_end(attr, task, phase));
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

/* An item may begin before the thread that ends it does. */
static bool awaits_items(const struct attribution *attr)
{
	return cycle_scan_options(attr->history->loader.scan)->marks.begin;
}

/* Before its fork, a new task is waiting for its parent. */
static void attribute_absence(struct attribution *attr, u32 task,
			      const struct task_phase *phase,
			      struct interval piece)
{
	const struct task *own = task_of(attr, task);

	if (own->parent != NO_TASK && piece.from_ns <= own->first_ns &&
	    (attr->depth > PATH_START || awaits_items(attr))) {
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

/* A thread that spins for a lock is as late as the holder makes it, present or not. */
static void attribute_on_cpu(struct attribution *attr, u32 task,
			     const struct task_phase *phase,
			     struct interval whole)
{
	s16 cpu = phase->spin == NO_INDEX ? phase->cpu : NO_CPU;
	struct interval piece;

	while (attribution_next_present(attr, task, cpu, &whole, &piece))
		attribute_in_context(attr, task, phase, piece);
}

static void attribute_phase(struct attribution *attr, u32 task,
			    const struct task_phase *phase,
			    struct interval piece)
{
	switch (phase->activity) {
	case ACT_RUNNING:
		attribute_on_cpu(attr, task, phase, piece);
		break;
	case ACT_BLOCKED:
	case ACT_IO:
		attribute_in_context(attr, task, phase, piece);
		break;
	case ACT_READY:
		attribute_ready(attr, task, phase, piece);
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
static bool is_inferred(const struct attribution *attr, u32 task,
			const struct task_phase *phase)
{
	const struct state_history *history = attr->history;

	if (model_omits(history->model, OMITS_ANY_STATE))
		return true;
	return model_omits(history->model, OMITS_CPUS) &&
	       phase->activity != ACT_RUNNING &&
	       phase->activity != ACT_INTERRUPT &&
	       (phase->sleep == NO_INDEX ||
		state_history_sleep_start(history, task, phase)->allowed_cpus !=
			1);
}

void attribute_task(struct attribution *attr, u32 task, struct interval whole)
{
	const struct task_history *own =
		state_history_task(attr->history, task);
	bool infers = attr->infers;
	struct interval piece;

	for_each_piece(phase, piece, &own->phases, whole) {
		attr->infers = is_inferred(attr, task, phase);
		attribute_phase(attr, task, phase, piece);
	}
	attr->infers = infers;
}

/* Of a preemption that began before the slice, the rest has to do. */
static void find_idle_cpus(struct state_history *history, struct parts *parts)
{
	array_for_each(part, &parts->all) {
		struct interval time = part->longest;

		if (part->finding.is.reason != REASON_PREEMPTOR)
			continue;
		time.from_ns = MAX(time.from_ns, history->slice.from_ns);
		if (interval_ns(time) > 0)
			part->idle_cpu = state_history_idle_cpu(history, time);
	}
}

void parts_attribute(struct state_history *history, u32 task,
		     struct interval whole, struct parts *parts)
{
	s64 end_ns = MAX(MIN(whole.to_ns, model_end_ns(history->model)),
			 whole.from_ns);
	struct interval rest = { whole.from_ns, end_ns };
	/* The path is large, and so is left unset. */
	struct attribution attr;

	attr.history = history;
	attr.parts = parts;
	attr.depth = 0;
	attr.infers = false;
	attribution_push(&attr, REASON_ALL, task);
	attribution_push(&attr, REASON_CAUSE, task);
	state_history_begin_interval(history, task, rest);
	for (; interval_ns(rest) > 0; rest.from_ns = history->slice.to_ns) {
		state_history_slice(history, rest);
		attribute_task(&attr, task, history->slice);
		find_idle_cpus(history, parts);
	}
	if (end_ns < whole.to_ns)
		attribution_add(&attr, REASON_UNKNOWN, task,
				(struct interval){ end_ns, whole.to_ns });
	parts_sort(parts);
}

void parts_attribute_whole(struct state_history *history, u32 task,
			   enum reason reason, struct interval whole,
			   struct parts *parts)
{
	struct attribution attr = { history, parts };

	attribution_push(&attr, REASON_ALL, task);
	attribution_push(&attr, REASON_CAUSE, task);
	attribution_add(&attr, reason, task, whole);
	parts_sort(parts);
}
