// SPDX-License-Identifier: MIT
/* What wake-ups and migrations say of a task. */
#include "lib/model/task_state.h"

/* sched_waking names only a task's last CPU, but other events say where it goes. */
static void note_awaited(struct replay *replay, u16 cpu)
{
	if (unlikely(!cpu_has_records(replay, cpu)) && cpu < MAX_CPUS)
		CPU_SET(cpu, &replay->model->awaited_cpus);
}

/* A task that was preempted on its way to sleep can be woken, but only once. */
static void check_waking(struct replay *replay, struct task_state *task)
{
	note_awaited(replay, task->ready_cpu);
	if (task->evidence == EVIDENCE_RACE) {
		task_correct(replay, task, NO_CONTRADICTION, task->race_sleep,
			     NO_WHO);
	} else if (task->evidence == EVIDENCE_WAKEUP &&
		   !task_excuse_skew(replay, task) &&
		   replay->at.ns > task->ready_ns + CLOCK_SKEW_NS) {
		task_correct(replay, task, MISSED_RUN, ACT_UNKNOWN, NO_WHO);
	} else if (task->evidence != EVIDENCE_OUT_OF_SIGHT) {
		return;
	}
	task->evidence = EVIDENCE_NONE;
}

static void wake_on_cpu(struct replay *replay, struct task_state *task)
{
	task->woken_twice = task->being_woken &&
			    task->ready_ns >
				    replay->cpus.at[task->cpu].certain_ns;
	if (!task->woken_twice)
		task->ready_ns = replay->at.ns;
	task->being_woken = true;
}

void replay_on_waking(struct replay *replay, struct cpu_state *cpu)
{
	struct event *event = &replay->step.event;
	const struct rec_waking *record = event->record.data;
	u32 id = task_living(replay, record->target);
	struct task_state *task;

	replay_take_nesting(replay, cpu, record->by);
	replay->at.last_wakeup_step = replay->at.steps;
	if (unlikely(!replay->at.first_wakeup_step))
		replay->at.first_wakeup_step = replay->at.steps;
	event->other = id;
	if (unlikely(id == NO_TASK))
		return;
	task = &replay->tasks.at[id];
	task_set_priority(replay, id, record->prio, UNKNOWN_8);
	task->awaits_woken = true;
	if (unlikely(task->cpu != NO_CPU)) {
		if (task->cpu != event->record.cpu &&
		    !task_excuse_skew(replay, task))
			wake_on_cpu(replay, task);
		return;
	}
	if (unlikely(task_is_ready(task)))
		check_waking(replay, task);
	task_set_off_cpu(replay, id, ACT_READY, record->target_cpu,
			 EVIDENCE_WAKEUP);
}

/* Changes the CPU that a ready task waits for, and says no more of it. */
static void move_ready_task(struct replay *replay, u32 id, u16 cpu)
{
	struct task_state *task = &replay->tasks.at[id];

	note_awaited(replay, cpu);
	if (task->evidence == EVIDENCE_OUT_OF_SIGHT)
		task->evidence = EVIDENCE_NONE;
	if (task->evidence == EVIDENCE_NONE || !cpu_is_recorded(replay, cpu)) {
		task_set_off_cpu(replay, id, ACT_READY, cpu, EVIDENCE_WAKEUP);
		return;
	}
	task->ready_cpu = (s16)cpu;
	task->placed_step = replay->at.steps;
	if (replay->tracks.at[task->track].activity == ACT_READY)
		set_track(replay, task->track, ACT_READY, cpu);
}

static void finish_waking(struct replay *replay, u32 id, u16 cpu)
{
	struct task_state *task = &replay->tasks.at[id];

	/* By another CPU's clock, it may have been over before the switch. */
	if (task->evidence == EVIDENCE_RACE &&
	    replay->at.ns > task->ready_ns + CLOCK_SKEW_NS)
		task->evidence = EVIDENCE_WAKEUP;
	if (task_is_ready(task)) {
		/* A migration knows the CPU as well, and may really be later. */
		if (task->evidence == EVIDENCE_OUT_OF_SIGHT ||
		    task->placed_step == task->certain_step)
			move_ready_task(replay, id, cpu);
		return;
	}
	/* The state is right until now, but a WAKING should have come first. */
	if (task->evidence == EVIDENCE_SWITCH && !task->awaits_woken) {
		task_correct(replay, task, MISSED_WAKEUP, task->activity,
			     NO_WHO);
		task_mark_doubt(replay, task);
	}
	task_set_off_cpu(replay, id, ACT_READY, cpu, EVIDENCE_WAKEUP);
}

void replay_on_woken(struct replay *replay)
{
	struct event *event = &replay->step.event;
	const struct rec_woken *record = event->record.data;
	struct task_state *task;

	event->other = task_living(replay, record->target);
	if (event->other == NO_TASK)
		return;
	task = &replay->tasks.at[event->other];
	if (task->cpu == NO_CPU && record->target_cpu != UNKNOWN_16)
		finish_waking(replay, event->other, record->target_cpu);
	task->being_woken = task->awaits_woken = false;
}

/* Since Linux 6.12 the scheduler moves sleeping tasks too. */
void replay_on_migrate(struct replay *replay)
{
	struct event *event = &replay->step.event;
	const struct rec_migrate *record = event->record.data;

	event->other = task_living(replay, record->target);
	if (event->other != NO_TASK &&
	    task_is_ready(&replay->tasks.at[event->other]))
		move_ready_task(replay, event->other, record->to_cpu);
}
