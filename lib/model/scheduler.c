// SPDX-License-Identifier: MIT
/* What switches, wake-ups and snapshots say of a task that is off the CPU. */
#include "lib/model/machine.h"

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
	task->evidence = EVIDENCE_NONE;
	set_track(replay, task->track, ACT_UNKNOWN, NO_WHO);
	lanes_lose(replay, id, KERNEL_LANES);
}

/* The task's state since its last evidence was not the one that was shown. */
static void correct(struct replay *replay, const struct task_state *task,
		    enum contradiction kind, enum activity activity, s16 cpu)
{
	u64 step = kind == MISSED_MIGRATION ? task->placed_step :
					      task->certain_step;

	if (task->evidence == EVIDENCE_PRESUMED)
		kind = NO_CONTRADICTION;
	corrections_add(replay, (struct correction){ .from_step = step,
						     .track = task->track,
						     .cpu = cpu,
						     .activity = activity,
						     .kind = kind });
}

void task_contradict(struct replay *replay, u32 id, enum contradiction kind)
{
	const struct task_state *task = &replay->tasks.at[id];

	if (task->cpu != NO_CPU)
		cpu_contradict(replay, &replay->cpus.at[task->cpu]);
	else if (task->evidence != EVIDENCE_NONE &&
		 task->evidence != EVIDENCE_OUT_OF_SIGHT)
		correct(replay, task, kind, ACT_UNKNOWN, NO_WHO);
}

static bool is_recorded(const struct replay *replay, u32 cpu)
{
	struct model *model = replay->model;
	bool is_known = cpu < replay->cpus.count && replay->cpus.at[cpu].track;

	if (likely(is_known && replay->cpus.at[cpu].first_step))
		return true;
	if (cpu >= MAX_CPUS)
		return false;
	CPU_SET(cpu, &model->awaited_cpus);
	return is_known && !(replay->at.revised &&
			     CPU_ISSET(cpu, &model->review.omitted_cpus));
}

static inline bool is_ready(const struct task_state *task)
{
	return task->evidence != EVIDENCE_NONE && task->activity == ACT_READY;
}

/* Nothing is known of a task that an unseen CPU may be running. */
static inline void set_off_cpu(struct replay *replay, u32 id,
			       enum activity activity, u32 cpu,
			       enum evidence evidence)
{
	struct task_state *task = &replay->tasks.at[id];
	bool ready = activity == ACT_READY;

	if (!is_ready(task))
		task->ready_ns = replay->at.ns;
	task->activity = activity;
	if (unlikely(replay->at.lost_cpus || !replay->scheduling ||
		     activity == ACT_UNKNOWN)) {
		task_set_unknown(replay, id);
	} else if (unlikely(ready && !is_recorded(replay, cpu))) {
		task_set_unknown(replay, id);
		task->evidence = EVIDENCE_OUT_OF_SIGHT;
	} else {
		task->evidence = evidence;
		task->certain_step = task->placed_step = replay->at.steps;
		task->ready_cpu = (s16)cpu;
		set_track(replay, task->track, activity,
			  ready ? (s64)cpu : NO_WHO);
	}
}

/* Another tracer may record forks, and not the wake-ups that follow them. */
void task_set_newborn(struct replay *replay, u32 id)
{
	if (replay->tasks.at[id].cpu == NO_CPU && !replay->model->imported)
		set_off_cpu(replay, id, ACT_BLOCKED, NO_CPU, EVIDENCE_PRESUMED);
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

/*
 * A wake-up found the task on its CPU, and now the task goes to sleep.  Either the
 * wake-up was over, and this sleep is a new one; or it waits for this switch, and
 * the task is ready.  Where no WOKEN would have told, the task's next event does.
 */
static void begin_race(struct replay *replay, u32 id, enum activity sleep,
		       s16 cpu)
{
	struct task_state *task = &replay->tasks.at[id];

	set_off_cpu(replay, id, ACT_READY, cpu, EVIDENCE_RACE);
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

	set_priority(replay, id, record->prev_prio, UNKNOWN_8);
	task->cpu = NO_CPU;
	if (unlikely(cpu->depth))
		interrupts_leave_at_switch(replay, cpu, task);

	if (!task->tid)
		set_track(replay, task->track, ACT_NONE, NO_WHO);
	else if (unlikely(activity == ACT_NONE))
		task_retire(replay, id);
	else if (unlikely(task->being_woken) && activity_is_asleep(activity))
		begin_race(replay, id, activity, number);
	else
		set_off_cpu(replay, id, activity, number, EVIDENCE_SWITCH);
}

/* The task gets @cpu, and was not known to be ready for it. */
static void check_arrival(struct replay *replay, u32 id, s16 cpu)
{
	struct task_state *task = &replay->tasks.at[id];

	if (task->cpu != NO_CPU) {
		task_contradict(replay, id, MISSED_SWITCH);
		return;
	}
	if (task->evidence == EVIDENCE_NONE ||
	    task->evidence == EVIDENCE_OUT_OF_SIGHT)
		return;
	if (task->activity != ACT_READY) {
		correct(replay, task, MISSED_WAKEUP, ACT_UNKNOWN, cpu);
		task_mark_doubt(replay, task);
		return;
	}
	if (task->evidence == EVIDENCE_RACE && !replay->model->has_woken) {
		correct(replay, task, NO_CONTRADICTION, ACT_READY,
			task->race_cpu);
		task_mark_doubt(replay, task);
	}
	if (task->ready_cpu != cpu)
		correct(replay, task, MISSED_MIGRATION, ACT_READY, NO_WHO);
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
	if (unlikely(!replay->tasks.at[event->other].live))
		event->other = task_living(replay, record->next);
	next = &replay->tasks.at[event->other];
	if (replay->tracks.at[next->track].activity == ACT_READY)
		event->duration_ns = replay->at.ns - next->ready_ns;
	if (record->next &&
	    unlikely(!is_ready(next) || next->ready_cpu != number ||
		     next->evidence == EVIDENCE_RACE))
		check_arrival(replay, event->other, number);
	cpu->depth = 0;
	set_priority(replay, event->other, record->next_prio,
		     record->next_policy);
	cpu_set_task(replay, cpu, event->other);
}

/* A task that was preempted on its way to sleep can be woken, but only once. */
static void check_waking(struct replay *replay, struct task_state *task)
{
	if (task->evidence == EVIDENCE_RACE)
		correct(replay, task, NO_CONTRADICTION, task->race_sleep,
			NO_WHO);
	else if (task->evidence != EVIDENCE_WAKEUP ||
		 task_excuse_skew(replay, task) ||
		 replay->at.ns <= task->ready_ns + CLOCK_SKEW_NS)
		return;
	else
		correct(replay, task, MISSED_RUN, ACT_UNKNOWN, NO_WHO);
	task->evidence = EVIDENCE_NONE;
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
	set_priority(replay, id, record->prio, UNKNOWN_8);
	task->awaits_woken = true;
	if (unlikely(task->cpu != NO_CPU)) {
		if (task->cpu != event->record.cpu &&
		    !task_excuse_skew(replay, task))
			task->being_woken = true;
		return;
	}
	if (unlikely(task->evidence == EVIDENCE_OUT_OF_SIGHT))
		task->evidence = EVIDENCE_NONE;
	if (unlikely(is_ready(task)))
		check_waking(replay, task);
	set_off_cpu(replay, id, ACT_READY, record->target_cpu, EVIDENCE_WAKEUP);
}

/* Changes the CPU that a ready task waits for, and says no more of it. */
static void move_ready_task(struct replay *replay, u32 id, u16 cpu)
{
	struct task_state *task = &replay->tasks.at[id];

	if (task->evidence == EVIDENCE_OUT_OF_SIGHT)
		task->evidence = EVIDENCE_NONE;
	if (task->evidence == EVIDENCE_NONE || !is_recorded(replay, cpu)) {
		set_off_cpu(replay, id, ACT_READY, cpu, EVIDENCE_WAKEUP);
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
	if (is_ready(task)) {
		/* A migration knows the CPU as well, and may really be later. */
		if (task->evidence == EVIDENCE_OUT_OF_SIGHT ||
		    task->placed_step == task->certain_step)
			move_ready_task(replay, id, cpu);
		return;
	}
	/* The state is right until now, but a WAKING should have come first. */
	if (task->evidence == EVIDENCE_SWITCH && !task->awaits_woken) {
		correct(replay, task, MISSED_WAKEUP, task->activity, NO_WHO);
		task_mark_doubt(replay, task);
	}
	set_off_cpu(replay, id, ACT_READY, cpu, EVIDENCE_WAKEUP);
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
	    is_ready(&replay->tasks.at[event->other]))
		move_ready_task(replay, event->other, record->to_cpu);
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
	    note->state == UNKNOWN_8 ||
	    (task->evidence != EVIDENCE_NONE &&
	     task->evidence != EVIDENCE_OUT_OF_SIGHT))
		return;
	if (activity_of(note->state) == ACT_NONE)
		task_retire(replay, id);
	else
		set_off_cpu(replay, id, activity_of(note->state), note->cpu,
			    EVIDENCE_PRESUMED);
}
