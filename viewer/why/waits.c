// SPDX-License-Identifier: MIT
/* What a sleeping task was waiting for: a task, a timer or a device. */
#include "viewer/why/trail.h"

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

void share_sleep(struct trail *trail, u32 task, const struct phase *phase,
		 struct piece piece)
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

void share_spin(struct trail *trail, u32 task, const struct phase *phase,
		struct piece piece)
{
	struct finding *finding = push_sleep(
		trail, FOR_LOCK, task, &trail->history->sleeps.at[phase->spin]);

	finding->is.other = finding->sleep.boosted;
	follow(trail, finding->is.other, piece);
}

/* A deadline task that has yielded looks ready.  Returns the rest of @piece. */
struct piece share_yield(struct trail *trail, u32 task,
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
