// SPDX-License-Identifier: MIT
/* Records each CPU's phases in a state history. */
#include "viewer/why/phases.h"

/* The values are the order in which the scheduler picks from the classes. */
enum sched_class {
	DEADLINE_CLASS = 0,
	REALTIME_CLASS = 1,
	NORMAL_CLASS = 2,
	IDLE_CLASS = 3,
};

void cpu_phases_grow(struct state_history *history, u32 cpu)
{
	while (history->cpus.count <= cpu) {
		struct cpu_history *added = array_push(&history->cpus);

		*added = (struct cpu_history){ .presence.seen_ns =
						       history->began_ns };
		*array_push(&added->phases) =
			(struct cpu_phase){ .task = NO_TASK,
					    .passed_over = NO_TASK,
					    .label = NO_LABEL,
					    .activity = ACT_UNKNOWN };
	}
}

void cpu_phases_take_label(struct state_history *history,
			   const struct track *track,
			   const struct change *change)
{
	struct cpu_phase *cpu_phase =
		cpu_phase_at(history, track->id, change->ns);

	if (change->activity == ACT_INTERRUPT)
		cpu_phase->label = track->sub;
	else if (cpu_phase->label == track->sub)
		cpu_phase->label = NO_LABEL;
}

void cpu_phases_take_state(struct state_history *history, u32 cpu,
			   const struct change *change)
{
	struct cpu_phase *cpu_phase = cpu_phase_at(history, cpu, change->ns);

	cpu_phase->activity = change->activity;
	if (change->activity == ACT_INTERRUPT)
		return;
	cpu_phase->task = change->who;
	cpu_phase->began_ns = history->cpus.at[cpu].switched_ns;
	take_priority(history, cpu_phase->task, &cpu_phase->prio,
		      &cpu_phase->policy);
	if (cpu_phase->task == NO_TASK) {
		cpu_phase->passed_over = NO_TASK;
		cpu_phase->realtime_passed_over = false;
	}
}

static enum sched_class class_of(const struct state_history *history, u32 task)
{
	u8 prio = replay_prio(history->replay, task);

	if (model_task(history->model, task)->idle_cpu != NO_CPU)
		return IDLE_CLASS;
	if (prio == DEADLINE_PRIO)
		return DEADLINE_CLASS;
	return prio_is_realtime(prio) ? REALTIME_CLASS : NORMAL_CLASS;
}

/* No event says when a running task raises its priority; its switch shows it. */
static void raise_last_phases(struct state_history *history,
			      struct cpu_history *cpu,
			      const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	struct cpu_phase *end = cpu->phases.at + cpu->phases.count,
			 *first = end;

	while (first > cpu->phases.at && first[-1].task == event->task &&
	       first[-1].prio > record->prev_prio) {
		first--;
		first->prio = record->prev_prio;
		first->policy = UNKNOWN_8;
	}
	if (first < end)
		note_revision(history, first->from_ns, event->record.ns);
}

/* Returns whether any real-time task that lost the CPU still waits for it. */
static bool prune_preempted(struct state_history *history, int number)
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

void cpu_phases_take_switch(struct state_history *history,
			    const struct event *event)
{
	const struct rec_switch *record = event->record.data;
	struct cpu_history *cpu = cpu_history(history, event->record.cpu);
	/* An idle task, whose tid is 0, waits for nothing. */
	bool runnable = event->record.tid &&
			(record->prev_state == STATE_RUNNABLE ||
			 record->prev_state == STATE_PREEMPTED);
	struct cpu_phase *cpu_phase;

	if (event->task == NO_TASK || event->other == NO_TASK)
		return;
	raise_last_phases(history, cpu, event);
	cpu_phase = cpu_phase_at(history, event->record.cpu, event->record.ns);
	cpu->earlier_switch_ns = cpu->switched_ns;
	cpu_phase->began_ns = cpu->switched_ns = event->record.ns;
	cpu_phase->task = event->other;
	take_priority(history, cpu_phase->task, &cpu_phase->prio,
		      &cpu_phase->policy);
	if (cpu_phase->passed_over == event->other)
		cpu_phase->passed_over = NO_TASK;
	if (runnable && !sleeps_of(history->sleeps, event->task)->asleep &&
	    class_of(history, event->other) > class_of(history, event->task))
		cpu_phase->passed_over = event->task;
	if (runnable)
		*array_push(&cpu->preempted) = event->task;
	cpu_phase->realtime_passed_over =
		cpu->preempted.count &&
		prune_preempted(history, event->record.cpu) &&
		class_of(history, event->other) > REALTIME_CLASS;
}

void cpu_phases_take_migration(struct state_history *history,
			       const struct event *event)
{
	const struct rec_migrate *record = event->record.data;
	struct cpu_phase *cpu_phase;

	if (record->from_cpu >= history->cpus.count)
		return;
	cpu_phase = cpu_phase_at(history, record->from_cpu, event->record.ns);
	cpu_phase->realtime_passed_over &=
		prune_preempted(history, record->from_cpu);
	if (cpu_phase->passed_over == event->other)
		cpu_phase->passed_over = NO_TASK;
}

void cpu_phases_take_interrupt(struct state_history *history,
			       const struct event *event)
{
	struct cpu_history *cpu = cpu_history(history, event->record.cpu);
	struct cpu_phase *cpu_phase = last_of(&cpu->phases);

	if (event->record.id != EV_INTREXIT &&
	    event->nesting == NESTING_SOFTIRQ)
		cpu->softirq_ns = event->record.ns;
	if (cpu_phase->activity != ACT_INTERRUPT)
		return;
	cpu_phase = cpu_phase_at(history, event->record.cpu, event->record.ns);
	/* Only a softirq is often interrupted. */
	cpu_phase->began_ns = event->record.id == EV_INTREXIT ?
				      cpu->softirq_ns :
				      event->record.ns;
	cpu_phase->task_raised =
		history->sleeps->cpus.at[event->record.cpu].task_raised;
}

void cpu_phases_take_half_interrupt(struct state_history *history,
				    const struct event *event)
{
	struct cpu_history *cpu = cpu_history(history, event->record.cpu);
	bool in_interrupt = last_of(&cpu->phases)->activity == ACT_INTERRUPT;
	s64 ns = event->record.ns;
	u8 id = event->record.id;

	if (cpu->after_lone_entry ||
	    (id == EV_INTREXIT && event->duration_ns == NO_TIME)) {
		*history_push(history, &cpu->half_interrupts) =
			(struct interval){ cpu->last_event_ns, ns };
		note_revision(history, cpu->last_event_ns, ns);
	}
	cpu->last_event_ns = ns;
	/* An event that the flags put in an interrupt shows that it goes on. */
	if (id == EV_INTRENTRY || id == EV_TICK)
		cpu->after_lone_entry = !in_interrupt;
	else
		cpu->after_lone_entry &= event->nesting != NESTING_TASK;
}

/* Timers that fire close together, with no switch between, are one interrupt's. */
void cpu_phases_take_bare_timer(struct state_history *history,
				const struct event *event)
{
	struct cpu_history *cpu = cpu_history(history, event->record.cpu);
	struct cpu_phase outside = *last_of(&cpu->phases), *inside;
	s64 ns = event->record.ns, from_ns = cpu->timer_ns;

	cpu->timer_ns = ns;
	if (outside.from_ns > from_ns || ns - from_ns > KERNEL_PATH_NS) {
		cpu->timers_began_ns = ns;
		return;
	}
	if (ns <= from_ns)
		return;
	inside = cpu_phase_at(history, event->record.cpu, from_ns);
	inside->activity = ACT_INTERRUPT;
	inside->label = NO_LABEL;
	inside->began_ns = cpu->timers_began_ns;
	outside.from_ns = ns;
	*history_push(history, &cpu->phases) = outside;
	note_revision(history, from_ns - 1, ns);
}
