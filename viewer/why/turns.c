// SPDX-License-Identifier: MIT
/* Writes down a CPU's history. */
#include "viewer/why/turns.h"

enum sched_class { DEADLINE_CLASS, REALTIME_CLASS, NORMAL_CLASS, IDLE_CLASS };

void turns_change(struct history *history, const struct track *track,
		  const struct change *change)
{
	struct turn *turn = turn_at(history, track->id, change->ns);

	if (track->kind == TRACK_IRQ) {
		if (change->activity == ACT_INTERRUPT)
			turn->label = track->sub;
		else if (turn->label == track->sub)
			turn->label = NO_LABEL;
		return;
	}
	turn->activity = change->activity;
	if (change->activity == ACT_INTERRUPT)
		return;
	turn->task = change->who;
	turn->began_ns = history->cpus.at[track->id].switched_ns;
	take_priority(history, turn->task, &turn->prio, &turn->policy);
	if (turn->task == NO_TASK) {
		turn->passed_over = NO_TASK;
		turn->realtime_passed_over = false;
	}
}

static enum sched_class class_of(const struct history *history, u32 task)
{
	u8 prio = replay_prio(history->replay, task);

	if (model_task(history->model, task)->idle_cpu != NO_CPU)
		return IDLE_CLASS;
	if (prio == DEADLINE_PRIO)
		return DEADLINE_CLASS;
	return prio_is_realtime(prio) ? REALTIME_CLASS : NORMAL_CLASS;
}

/* No event says when a running task raises its priority; its switch shows it. */
static void raise_last_turns(struct cpu_history *cpu, u32 task, u8 prio)
{
	for (size_t i = cpu->turns.count; i--;) {
		struct turn *turn = &cpu->turns.at[i];

		if (turn->task != task || turn->prio <= prio)
			return;
		turn->prio = prio;
		turn->policy = UNKNOWN_8;
	}
}

/* Returns whether any real-time task that lost the CPU still waits for it. */
static bool prune_preempted(struct history *history, int number)
{
	struct cpu_history *cpu = &history->cpus.at[number];
	size_t kept = 0;

	array_for_each(task, &cpu->preempted) {
		struct state state =
			replay_state(history->replay,
				     model_task(history->model, *task)->track);

		if (state.activity == ACT_READY && state.who == number &&
		    class_of(history, *task) == REALTIME_CLASS)
			cpu->preempted.at[kept++] = *task;
	}
	cpu->preempted.count = kept;
	return kept;
}

void turns_switch(struct history *history, const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	struct cpu_history *cpu = &history->cpus.at[event->record.cpu];
	bool runnable = record->prev_state == STATE_RUNNABLE ||
			record->prev_state == STATE_PREEMPTED;
	struct turn *turn;

	if (event->task == NO_TASK || event->other == NO_TASK)
		return;
	raise_last_turns(cpu, event->task, record->prev_prio);
	turn = turn_at(history, event->record.cpu, event->record.ns);
	turn->began_ns = cpu->switched_ns = event->record.ns;
	turn->task = event->other;
	take_priority(history, turn->task, &turn->prio, &turn->policy);
	if (turn->passed_over == event->other)
		turn->passed_over = NO_TASK;
	if (runnable && !sleeps_of(&history->follower, event->task)->asleep &&
	    class_of(history, event->other) > class_of(history, event->task))
		turn->passed_over = event->task;
	if (runnable)
		*array_push(&cpu->preempted) = event->task;
	turn->realtime_passed_over =
		prune_preempted(history, event->record.cpu) &&
		class_of(history, event->other) > REALTIME_CLASS;
}

void turns_migration(struct history *history, const struct event *event)
{
	const struct rec_migrate *record = event->record.data;
	struct turn *turn;

	if (record->from_cpu >= history->cpus.count)
		return;
	turn = turn_at(history, record->from_cpu, event->record.ns);
	turn->realtime_passed_over &=
		prune_preempted(history, record->from_cpu);
	if (turn->passed_over == event->other)
		turn->passed_over = NO_TASK;
}

void turns_interrupt(struct history *history, const struct event *event)
{
	struct cpu_history *cpu = &history->cpus.at[event->record.cpu];
	struct turn *turn = last_of(&cpu->turns);

	if (event->record.id != EV_INTREXIT &&
	    event->nesting == NESTING_SOFTIRQ)
		cpu->softirq_ns = event->record.ns;
	if (turn->activity != ACT_INTERRUPT)
		return;
	turn = turn_at(history, event->record.cpu, event->record.ns);
	/* Only a softirq is often interrupted. */
	turn->began_ns = event->record.id == EV_INTREXIT ? cpu->softirq_ns :
							   event->record.ns;
	turn->task_raised =
		history->follower.cpus.at[event->record.cpu].task_raised;
}
