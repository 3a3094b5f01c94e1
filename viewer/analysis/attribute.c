// SPDX-License-Identifier: MIT
/*
 * The one method.  At each moment a task runs, is kept from its CPU by what
 * runs there, or sleeps; and a sleep lasts as long as its waker takes, so the
 * same question is then asked of the waker, for the same time.
 */
#include <string.h>

#include "viewer/analysis/trail.h"

/* The most findings that one task adds to a trail. */
#define FINDINGS_PER_TASK 4
/* What a fault is taken to cost, in a log that does not say when they end. */
#define ASSUMED_FAULT_NS (50 * NSEC_PER_USEC)
/* A CPU that idles so long, and takes an interrupt, means to stay idle. */
#define WILFUL_IDLE_NS (5 * NSEC_PER_MSEC)
#define WILFUL_IDLE_TURNS 64
#define FAIR_SERVER_RELEASE "6.12"

static void share_out(struct trail *trail, u32 task, struct piece whole);

static const struct task *task_of(const struct trail *trail, u32 task)
{
	return model_task(trail->history->model, task);
}

static bool is_idle(const struct trail *trail, u32 task)
{
	return task == NO_TASK || task_of(trail, task)->idle_cpu != NO_CPU;
}

static struct cpu_history *cpu_of(const struct trail *trail, s16 cpu)
{
	return cpu >= 0 && cpu < trail->history->cpus.count ?
		       &trail->history->cpus.at[cpu] :
		       NULL;
}

static s64 within(struct piece piece, s64 ns)
{
	return MIN(MAX(ns, piece.from_ns), piece.to_ns);
}

static void give(struct trail *trail, enum reason reason, u32 task,
		 struct piece piece)
{
	trail_push(trail, reason, task);
	trail_end(trail, piece);
}

/* Asks about the task that the last finding waited for, and drops that. */
static void follow(struct trail *trail, u32 task, struct piece piece)
{
	if (task == NO_TASK || trail_has(trail, task) ||
	    trail->depth + FINDINGS_PER_TASK > MAX_PATH) {
		trail_end(trail, piece);
		return;
	}
	share_out(trail, task, piece);
	trail->depth--;
}

static void give_to_interrupt(struct trail *trail, u32 task, s16 cpu,
			      const struct turn *turn, struct piece piece)
{
	const struct label *label =
		model_label(trail->history->model, turn->label);
	struct finding *finding = trail_push(trail, FOR_INTERRUPT, task);

	finding->is.id = turn->label;
	finding->began_ns = turn->began_ns;
	finding->cpu = cpu;
	if (label->kind == LABEL_SOFTIRQ && !is_idle(trail, turn->task) &&
	    (task_serves_interrupts(trail->history->model, turn->task) ||
	     (turn->task_raised && label->level == LEVEL_NETWORK)))
		finding->is.other = turn->task;
	trail_end(trail, piece);
}

/* Before the fair server, only the real-time class's own limit throttled it. */
static enum reason throttle_of(const struct trail *trail,
			       const struct turn *turn)
{
	const char *release =
		log_fact(model_log(trail->history->model), "kernel");

	return !is_idle(trail, turn->task) && release &&
			       strverscmp(release, FAIR_SERVER_RELEASE) >= 0 ?
		       FOR_FAIR_SERVER :
		       FOR_RT_BANDWIDTH;
}

/* Whether the CPU goes back to idle after interrupts, with @phase waiting. */
static bool stays_idle(const struct cpu_history *cpu, const struct phase *phase,
		       const struct turn *turn)
{
	const struct turn *end = cpu->turns.at + cpu->turns.count - 1;

	for (int i = 0; turn < end && i < WILFUL_IDLE_TURNS; turn++, i++) {
		if (turn->activity != ACT_IDLE &&
		    turn->activity != ACT_INTERRUPT)
			return false;
		if (turn->activity == ACT_IDLE &&
		    turn->from_ns > phase->from_ns + WILFUL_IDLE_NS &&
		    turn[1].from_ns > turn->from_ns + NSEC_PER_MSEC)
			return true;
	}
	return false;
}

/* No event marks throttling: it shows as the scheduler's choice of less. */
static bool is_throttled(const struct trail *trail, u32 task,
			 const struct phase *phase, const struct turn *turn)
{
	bool idle = is_idle(trail, turn->task);

	if (turn->passed_over == task)
		return idle || phase->prio == DEADLINE_PRIO ||
		       (prio_is_realtime(phase->prio) &&
			!prio_is_realtime(turn->prio));
	if (turn->realtime_passed_over && phase->prio != DEADLINE_PRIO)
		return prio_is_realtime(phase->prio);
	return idle && stays_idle(cpu_of(trail, phase->cpu), phase, turn);
}

static enum reason why_not_running(const struct trail *trail, u32 task,
				   const struct phase *phase,
				   const struct turn *turn)
{
	bool outranked =
		!is_idle(trail, turn->task) &&
		(turn->prio <= phase->prio || !prio_is_realtime(phase->prio));

	if (turn->task == NO_TASK || turn->task == task)
		return FOR_UNKNOWN;
	if (!outranked && is_throttled(trail, task, phase, turn))
		return phase->prio == DEADLINE_PRIO ? FOR_DEADLINE_BUDGET :
		       prio_is_realtime(phase->prio) ?
						      throttle_of(trail, turn) :
						      FOR_QUOTA;
	if (is_idle(trail, turn->task))
		return FOR_IDLE_EXIT;
	if (task_serves_interrupts(trail->history->model, turn->task))
		return FOR_IRQ_THREAD;
	return outranked ? FOR_RIVAL : FOR_LOWER_RIVAL;
}

static void give_to_rival(struct trail *trail, enum reason reason, u32 task,
			  const struct phase *phase, const struct turn *turn,
			  struct piece piece)
{
	struct finding *finding = trail_push(trail, reason, task);

	finding->cpu = phase->cpu;
	finding->prio = phase->prio;
	finding->policy = phase->policy;
	finding->other_prio = turn->prio;
	finding->other_policy = turn->policy;
	finding->began_ns = turn->began_ns;
	if (phase->sleep != NO_INDEX)
		finding->sleep = trail->history->sleeps.at[phase->sleep];
	if (reason >= FOR_IRQ_THREAD && reason <= FOR_LOWER_RIVAL)
		finding->is.other = turn->task;
	if (finding->is.cause == CAUSE_THROTTLED) {
		finding->inferred = true;
		finding->began_ns = phase->from_ns;
	}
	if (reason == FOR_RT_BANDWIDTH || reason == FOR_FAIR_SERVER)
		finding->is.other = history_budget(trail->history, phase->cpu,
						   piece.from_ns,
						   &finding->other_ns);
	trail_end(trail, piece);
}

/* The task is ready, or is under an interrupt: its CPU's time is the answer. */
static void share_cpu(struct trail *trail, u32 task, const struct phase *phase,
		      struct piece whole)
{
	const struct cpu_history *cpu = cpu_of(trail, phase->cpu);
	struct piece piece;

	if (!cpu) {
		give(trail, FOR_UNKNOWN, task, whole);
		return;
	}
	for_each_piece(turn, piece, &cpu->turns, whole) {
		if (turn->activity == ACT_INTERRUPT)
			give_to_interrupt(trail, task, phase->cpu, turn, piece);
		else
			give_to_rival(trail,
				      why_not_running(trail, task, phase, turn),
				      task, phase, turn, piece);
	}
}

static bool is_timer_interrupt(const struct trail *trail, u16 number)
{
	const struct label *label = model_label(trail->history->model, number);

	return label->kind == LABEL_TICK || label->level == LEVEL_TIMER;
}

static struct finding *push_sleep(struct trail *trail, enum reason reason,
				  u32 task, const struct sleep *sleep)
{
	struct finding *finding = trail_push(trail, reason, task);

	finding->sleep = *sleep;
	finding->began_ns = sleep->from_ns;
	finding->cpu = sleep->cpu;
	return finding;
}

/* Its timer was due.  Interrupts held it up, or its own did not come. */
static void share_late_timer(struct trail *trail, u32 task,
			     const struct sleep *sleep, struct piece whole)
{
	const struct cpu_history *cpu = cpu_of(trail, sleep->cpu);
	struct piece piece;

	if (sleep->task != NO_TASK) {
		push_sleep(trail, FOR_TIMER_THREAD, task, sleep)->is.other =
			sleep->task;
		follow(trail, sleep->task, whole);
		return;
	}
	for_each_piece(turn, piece, &cpu->turns, whole) {
		struct finding *finding;

		if (turn->activity == ACT_INTERRUPT) {
			give_to_interrupt(trail, task, sleep->cpu, turn, piece);
			continue;
		}
		finding = push_sleep(trail, FOR_LATE_TIMER, task, sleep);
		if (!is_idle(trail, turn->task))
			finding->is.other = turn->task;
		finding->inferred = finding->is.other != NO_TASK;
		trail_end(trail, piece);
	}
}

static void share_timer(struct trail *trail, u32 task,
			const struct sleep *sleep, struct piece piece)
{
	s64 due_ns = within(piece, sleep->due_ns);
	s64 late_ns = within(piece, sleep->due_ns + sleep->slack_ns);
	bool timed_out = call_is_lock(&sleep->call);
	struct finding *finding = push_sleep(
		trail, timed_out ? FOR_LOCK : FOR_SLEEP, task, sleep);

	if (timed_out)
		finding->is.other = sleep->boosted;
	finding->is.id = call_signature(&sleep->call);
	follow(trail, finding->is.other,
	       (struct piece){ piece.from_ns, due_ns });
	push_sleep(trail, FOR_SLACK, task, sleep);
	trail_end(trail, (struct piece){ due_ns, late_ns });
	if (late_ns < piece.to_ns)
		share_late_timer(trail, task, sleep,
				 (struct piece){ late_ns, piece.to_ns });
}

static enum reason reason_to_wait(const struct trail *trail,
				  const struct phase *phase,
				  const struct sleep *sleep)
{
	if (phase->activity == ACT_IO)
		return FOR_DISK;
	if (call_is_lock(&sleep->call) || sleep->kernel_lock ||
	    sleep->boosted != NO_TASK)
		return FOR_LOCK;
	if (call_is_sleep(&sleep->call) && sleep->state == STATE_SLEEPING)
		return FOR_SLEEP;
	if (sleep->by == BY_NOTHING_YET)
		return FOR_NO_WAKE;
	if (sleep->task != NO_TASK)
		return FOR_TASK;
	return is_timer_interrupt(trail, sleep->label) ? FOR_SLEEP : FOR_DEVICE;
}

static void share_sleep(struct trail *trail, u32 task,
			const struct phase *phase, struct piece piece)
{
	struct sleep sleep = history_sleep(trail->history, task, phase);
	enum reason reason = reason_to_wait(trail, phase, &sleep);
	struct finding *finding;
	u32 next = sleep.task;

	if (sleep.by == BY_TIMER && reason != FOR_DISK) {
		share_timer(trail, task, &sleep, piece);
		return;
	}
	/* A timer's thread sleeps until the interrupt that it is waiting for. */
	if (reason == FOR_SLEEP &&
	    task_serves_interrupts(trail->history->model, task) &&
	    trail->path[trail->depth - 1].is.reason == FOR_TIMER_THREAD)
		reason = FOR_LATE_TIMER;
	finding = push_sleep(trail, reason, task, &sleep);
	finding->is.id = call_signature(&sleep.call);
	if (reason == FOR_LOCK && (next == NO_TASK || sleep.signal))
		next = sleep.boosted;
	if (reason == FOR_LOCK || reason == FOR_TASK) {
		finding->is.other = next;
		finding->inferred =
			next != NO_TASK &&
			(reason == FOR_LOCK ?
				 next != sleep.boosted :
				 sleep.by != BY_TASK &&
					 !task_of(trail, next)->kernel);
	} else if (reason == FOR_DISK) {
		finding->is.id = sleep.disk.done_ns == NO_TIME ?
					 UNKNOWN_32 :
					 sleep.disk.device << 8 |
						 sleep.disk.direction;
	} else {
		finding->is.id = reason == FOR_DEVICE ? sleep.label : 0;
		next = NO_TASK;
	}
	follow(trail, next, piece);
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
	if (phase->activity == ACT_RUNNING)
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
			!survey_saw(trail->history->survey, EV_FAULT_END);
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
	size_t depth = trail->depth;

	if (phase->handler != NO_INDEX) {
		const struct handler *handler =
			&trail->history->handlers.at[phase->handler];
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

/* A deadline task that has yielded looks ready.  Returns the rest of @piece. */
static struct piece share_yield(struct trail *trail, u32 task,
				const struct phase *phase, struct piece piece)
{
	struct sleep sleep;
	s64 due_ns;

	if (phase->sleep == NO_INDEX ||
	    trail->history->sleeps.at[phase->sleep].call.kind != CALL_YIELD)
		return piece;
	sleep = history_sleep(trail->history, task, phase);
	due_ns = sleep.by == BY_TIMER ? within(piece, sleep.due_ns) :
					piece.to_ns;
	push_sleep(trail, FOR_SLEEP, task, &sleep);
	trail_end(trail, (struct piece){ piece.from_ns, due_ns });
	return (struct piece){ due_ns, piece.to_ns };
}

static void share_out(struct trail *trail, u32 task, struct piece whole)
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
