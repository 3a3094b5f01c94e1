// SPDX-License-Identifier: MIT
/* What switches, wake-ups and snapshots say of a task that is off the CPU. */
#include "lib/model/machine.h"

/*
 * A wake-up can find its target still on a CPU.  Either the target is on its
 * way off, and is woken once it is; or it never leaves, and a later sleep is a
 * new one.  The tracepoints look the same, but the first takes microseconds.
 */
#define SWITCH_OUT_NS (200 * NSEC_PER_USEC)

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

void task_set_unknown(struct replay *replay, u32 id)
{
	struct task_state *task = &replay->tasks.at[id];

	task->softirq.nesting = NESTING_TASK;
	set_track(replay, task->track, ACT_UNKNOWN, NO_WHO);
	lanes_lose(replay, id, KERNEL_LANES);
}

static bool is_recorded(const struct replay *replay, u32 cpu)
{
	return cpu < replay->cpus.count && replay->cpus.at[cpu].track;
}

/* Nothing is known of a task that an unseen CPU may be running. */
static inline void set_off_cpu(struct replay *replay, u32 id,
			       enum activity activity, u32 cpu)
{
	struct task_state *task = &replay->tasks.at[id];
	bool ready = activity == ACT_READY;

	if (replay->tracks.at[task->track].activity != ACT_READY)
		task->ready_ns = replay->at.ns;
	if (unlikely(replay->at.lost_cpus ||
		     (ready && !is_recorded(replay, cpu))))
		task_set_unknown(replay, id);
	else
		set_track(replay, task->track, activity,
			  ready ? (s64)cpu : NO_WHO);
}

static void change_priority(struct replay *replay, u32 id, u8 prio, u8 policy)
{
	struct task_state *task = &replay->tasks.at[id];

	if (policy == UNKNOWN_8)
		policy = task->policy;
	if (prio == UNKNOWN_8)
		prio = task->prio;
	if (task->prio == prio && task->policy == policy)
		return;
	task->prio = prio;
	task->policy = policy;
	if (replay_is_furthest(replay)) {
		replay->model->tasks.at[id].prio = prio;
		replay->model->tasks.at[id].policy = policy;
	}
}

static inline void set_priority(struct replay *replay, u32 id, u8 prio,
				u8 policy)
{
	const struct task_state *task = &replay->tasks.at[id];

	if (unlikely(prio != task->prio ||
		     (policy != task->policy && policy != UNKNOWN_8)))
		change_priority(replay, id, prio, policy);
}

static void switch_out(struct replay *replay, struct cpu_state *cpu,
		       const struct rec_switch *record)
{
	struct task_state *task = &replay->tasks.at[cpu->task];
	enum activity activity = activity_of(record->prev_state);
	s16 number = cpu_number(replay, cpu);

	set_priority(replay, cpu->task, record->prev_prio, UNKNOWN_8);
	if (unlikely(task->cpu != number))
		return;
	task->cpu = NO_CPU;
	/* PREEMPT_RT switches inside softirqs. */
	if (unlikely(cpu->depth) &&
	    cpu->interrupts[0].nesting == NESTING_SOFTIRQ)
		task->softirq = cpu->interrupts[0];

	if (!task->tid)
		set_track(replay, task->track, ACT_NONE, NO_WHO);
	else if (unlikely(activity == ACT_NONE))
		task_retire(replay, cpu->task);
	else if (unlikely(task->woken_ns >= replay->at.ns - SWITCH_OUT_NS))
		set_off_cpu(replay, cpu->task, ACT_READY, number);
	else
		set_off_cpu(replay, cpu->task, activity, number);
}

void replay_on_switch(struct replay *replay, struct cpu_state *cpu)
{
	struct event *event = &replay->step.event;
	const struct rec_switch *record = event->record.data;
	const struct task_state *next;

	event->track = NO_TRACK;
	event->label = NO_LABEL;
	event->nesting = NESTING_TASK;
	event->other = record->next ? task_living(replay, record->next) :
				      cpu->idle_task;
	if (unlikely(cpu->lost))
		return;
	if (likely(cpu->task != NO_TASK))
		switch_out(replay, cpu, record);
	if (unlikely(!replay->tasks.at[event->other].live))
		event->other = task_living(replay, record->next);
	next = &replay->tasks.at[event->other];
	if (replay->tracks.at[next->track].activity == ACT_READY)
		event->duration_ns = replay->at.ns - next->ready_ns;
	cpu->depth = 0;
	set_priority(replay, event->other, record->next_prio,
		     record->next_policy);
	cpu_set_task(replay, cpu, event->other);
}

void replay_on_waking(struct replay *replay, struct cpu_state *cpu)
{
	struct event *event = &replay->step.event;
	const struct rec_waking *record = event->record.data;
	u32 id = task_living(replay, record->target);
	struct task_state *task;

	replay_take_nesting(replay, cpu, record->by);
	/* A task that is on its way off the CPU wakes nobody. */
	if (event->task != NO_TASK && !event->nesting)
		replay->tasks.at[event->task].woken_ns = NO_TIME;
	event->other = id;
	if (unlikely(id == NO_TASK))
		return;
	task = &replay->tasks.at[id];
	set_priority(replay, id, record->prio, UNKNOWN_8);
	if (likely(task->cpu == NO_CPU))
		set_off_cpu(replay, id, ACT_READY, record->target_cpu);
	else if (task->cpu != event->record.cpu)
		task->woken_ns = replay->at.ns;
}

/* The scheduler moves only a task that is ready, or is being woken. */
void replay_on_migrate(struct replay *replay)
{
	struct event *event = &replay->step.event;
	const struct rec_migrate *record = event->record.data;

	event->other = task_living(replay, record->target);
	if (event->other != NO_TASK &&
	    replay->tasks.at[event->other].cpu == NO_CPU)
		set_off_cpu(replay, event->other, ACT_READY, record->to_cpu);
}

void replay_on_boost(struct replay *replay)
{
	struct event *event = &replay->step.event;
	const struct rec_boost *record = event->record.data;

	event->other = task_living(replay, record->target);
	if (event->other != NO_TASK)
		set_priority(replay, event->other, record->new_prio, UNKNOWN_8);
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
		set_priority(replay, id, note->prio, note->policy);
	if (task->cpu != NO_CPU || !replay->scheduling || note->running ||
	    replay->tracks.at[task->track].activity != ACT_UNKNOWN)
		return;
	if (activity_of(note->state) == ACT_NONE)
		task_retire(replay, id);
	else
		set_off_cpu(replay, id, activity_of(note->state), note->cpu);
}
