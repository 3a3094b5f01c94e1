// SPDX-License-Identifier: MIT
/* What switches, boosts and snapshots say of a task. */
#include "lib/model/task_state.h"

static enum activity activity_of(u8 state)
{
	switch (state) {
	case STATE_RUNNABLE:
	case STATE_PREEMPTED:
		return ACT_READY;
	case STATE_SLEEPING:
	case STATE_BLOCKED:
	case STATE_PARKED:
	case STATE_IDLE:
		return ACT_BLOCKED;
	case STATE_IO:
		return ACT_IO;
	case STATE_STOPPED:
	case STATE_TRACED:
		return ACT_STOPPED;
	case STATE_DEAD:
	case STATE_ZOMBIE:
		return ACT_NONE;
	default:
		return ACT_UNKNOWN;
	}
}

/*
 * A wake-up found the task on its CPU, and now the task goes to sleep.  Either the
 * wake-up was over, and this sleep is a new one; or it waits for this switch, and
 * the task is ready.  Where no WOKEN would have told, the task's next event does.
 */
static void begin_race(struct replay *replay, u32 id, enum activity sleep,
		       s16 cpu)
{
	struct task_state *task = &replay->tasks.at[id];

	task_set_off_cpu(replay, id, ACT_READY, cpu, EVIDENCE_RACE);
	task->race_sleep = sleep;
	task->race_cpu = cpu;
	if (!replay->model->has_woken && task->evidence == EVIDENCE_RACE)
		set_track(replay, task->track, ACT_UNKNOWN, cpu);
}

static void switch_out(struct replay *replay, struct cpu_state *cpu,
		       const struct rec_switch *record)
{
	u32 id = cpu->task;
	struct task_state *task = &replay->tasks.at[id];
	enum activity activity = activity_of(record->prev_state);
	s16 number = cpu_number(replay, cpu);

	task_set_priority(replay, id, record->prev_prio, UNKNOWN_8);
	task->cpu = NO_CPU;
	if (unlikely(cpu->depth))
		interrupts_leave_at_switch(replay, cpu, task,
					   record->prev_state);

	if (!task->tid)
		set_track(replay, task->track, ACT_NONE, NO_WHO);
	else if (unlikely(activity == ACT_NONE))
		task_retire(replay, id);
	else if (unlikely(task->being_woken) && activity_is_asleep(activity))
		begin_race(replay, id, activity, number);
	else
		task_set_off_cpu(replay, id, activity, number, EVIDENCE_SWITCH);
}

/* The task gets @cpu, and was not known to be ready for it. */
static void check_arrival(struct replay *replay, u32 id, s16 cpu)
{
	struct task_state *task = &replay->tasks.at[id];

	if (task->cpu != NO_CPU) {
		task_contradict(replay, id, MISSED_SWITCH);
		return;
	}
	if (!task_has_evidence(task))
		return;
	if (task->activity != ACT_READY) {
		task_correct(replay, task, MISSED_WAKEUP, ACT_UNKNOWN, cpu);
		task_mark_doubt(replay, task);
		return;
	}
	if (task->evidence == EVIDENCE_RACE && !replay->model->has_woken) {
		task_correct(replay, task, NO_CONTRADICTION, ACT_READY,
			     task->race_cpu);
		task_mark_doubt(replay, task);
	}
	if (task->ready_cpu != cpu)
		task_correct(replay, task, MISSED_MIGRATION, ACT_READY, NO_WHO);
}

void replay_on_switch(struct replay *replay, struct cpu_state *cpu)
{
	struct event *event = &replay->step.event;
	const struct rec_switch *record = event->record.data;
	s16 number = cpu_number(replay, cpu);
	const struct task_state *next;

	event->track = NO_TRACK;
	event->label = NO_LABEL;
	event->nesting = NESTING_TASK;
	event->other = record->next ? task_living(replay, record->next) :
				      cpu->idle_task;
	if (unlikely(cpu->lost))
		return;
	cpu_note_switch(replay, cpu, event->task, event->record.tid);
	if (likely(cpu->task != NO_TASK))
		switch_out(replay, cpu, record);
	next = &replay->tasks.at[event->other];
	if (unlikely(!next->live || next->cpu != NO_CPU) && record->next) {
		if (next->live)
			cpu_follow_unseen_exec(replay, event->other);
		event->other = task_living(replay, record->next);
		next = &replay->tasks.at[event->other];
	}
	if (replay->tracks.at[next->track].activity == ACT_READY)
		event->duration_ns = replay->at.ns - next->ready_ns;
	if (record->next &&
	    unlikely(!task_is_ready(next) || next->ready_cpu != number ||
		     next->evidence == EVIDENCE_RACE))
		check_arrival(replay, event->other, number);
	cpu->depth = 0;
	task_set_priority(replay, event->other, record->next_prio,
			  record->next_policy);
	cpu_set_task(replay, cpu, event->other);
}

void replay_on_boost(struct replay *replay)
{
	struct event *event = &replay->step.event;
	const struct rec_boost *record = event->record.data;

	event->other = task_living(replay, record->target);
	if (event->other != NO_TASK)
		task_set_priority(replay, event->other, record->new_prio,
				  UNKNOWN_8);
}

/* A snapshot is not atomic, so it fills in only what events have not said. */
void replay_on_task_note(struct replay *replay, u32 number)
{
	const struct rec_task *note = replay->model->notes.at[number].record;
	u32 id = task_of_note(replay, number);
	const struct task_state *task;

	if (id == NO_TASK)
		return;
	task = &replay->tasks.at[id];
	if (note->policy != UNKNOWN_8)
		task_set_priority(replay, id, note->prio, note->policy);
	if (task->cpu != NO_CPU || !replay->scheduling || note->running ||
	    note->state == UNKNOWN_8 || task_has_evidence(task))
		return;
	if (activity_of(note->state) == ACT_NONE)
		task_retire(replay, id);
	else
		task_set_off_cpu(replay, id, activity_of(note->state),
				 note->cpu, EVIDENCE_PRESUMED);
}
