// SPDX-License-Identifier: MIT
/* Which task each CPU has: at the start, without a switch, and across a loss. */
#include "lib/model/machine.h"

struct cpu_state *cpu_get(struct replay *replay, int number)
{
	struct cpu_state *cpu;

	while (replay->cpus.count <= number)
		*array_push(&replay->cpus) = (struct cpu_state){};
	cpu = &replay->cpus.at[number];
	if (cpu->track)
		return cpu;
	cpu->task = NO_TASK;
	cpu->tid = cpu->left_tid = NO_TID;
	cpu->shown_irq = NO_TRACK;
	cpu->track = track_for(replay, TRACK_CPU, number, 0);
	cpu->idle_task = task_create(replay, 0, (s16)number);
	cpu_update_tracks(replay, cpu);
	return cpu;
}

static void update_interrupt_tracks(struct replay *replay,
				    struct cpu_state *cpu, u8 depth)
{
	u32 track = depth ? cpu->interrupts[depth - 1].track : NO_TRACK;

	if (track == cpu->shown_irq)
		return;
	if (cpu->shown_irq != NO_TRACK)
		restart_track(replay, cpu->shown_irq, ACT_NONE, NO_WHO);
	if (track != NO_TRACK)
		restart_track(replay, track, ACT_INTERRUPT,
			      cpu->interrupts[depth - 1].label);
	cpu->shown_irq = track;
}

static void show_unknown(struct replay *replay, struct cpu_state *cpu)
{
	update_interrupt_tracks(replay, cpu, 0);
	set_track(replay, cpu->track, cpu->lost ? ACT_LOST : ACT_UNKNOWN,
		  NO_WHO);
	if (cpu->task != NO_TASK && replay->scheduling)
		set_track(replay, replay->tasks.at[cpu->task].track,
			  ACT_UNKNOWN, NO_WHO);
}

/* Brings the tracks of the CPU, its interrupts and its task up to date. */
void cpu_update_tracks(struct replay *replay, struct cpu_state *cpu)
{
	const struct task_state *task;

	if (unlikely(replay->at.steps < cpu->unknown_until_step)) {
		show_unknown(replay, cpu);
		return;
	}
	update_interrupt_tracks(replay, cpu, cpu->depth);
	if (unlikely(cpu->task == NO_TASK || !replay->scheduling)) {
		set_track(replay, cpu->track,
			  cpu->lost  ? ACT_LOST :
			  cpu->depth ? ACT_INTERRUPT :
				       ACT_UNKNOWN,
			  NO_WHO);
		return;
	}

	task = &replay->tasks.at[cpu->task];
	if (cpu->depth)
		set_track(replay, cpu->track, ACT_INTERRUPT, NO_WHO);
	else if (!task->tid)
		set_track(replay, cpu->track, ACT_IDLE, cpu->task);
	else
		set_track(replay, cpu->track,
			  task->kernel ? ACT_KERNEL : ACT_RUNNING, cpu->task);
	set_track(replay, task->track, cpu->depth ? ACT_INTERRUPT : ACT_RUNNING,
		  task->cpu);
}

void cpu_set_task(struct replay *replay, struct cpu_state *cpu, u32 id)
{
	struct task_state *task = &replay->tasks.at[id];

	cpu->task = id;
	cpu->tid = task->tid;
	cpu->certain_step = cpu->task_step = replay->at.steps;
	task->cpu = cpu_number(replay, cpu);
	task->evidence = EVIDENCE_NONE;
	task->being_woken = false;
	if (unlikely(task->softirq.nesting)) {
		task->softirq.step = replay->at.steps;
		if (!cpu->depth)
			cpu->interrupts[cpu->depth++] = task->softirq;
		task->softirq.nesting = NESTING_TASK;
		/* It may have migrated with the softirq unfinished. */
		if (cpu->interrupts[0].track != NO_TRACK)
			cpu->interrupts[0].track =
				track_for(replay, TRACK_IRQ, task->cpu,
					  cpu->interrupts[0].label);
	}
	cpu_update_tracks(replay, cpu);
}

/* The CPU's task has left it, and no switch says what took its place. */
static void drop_task(struct replay *replay, struct cpu_state *cpu)
{
	u32 id = cpu->task;

	cpu->task = NO_TASK;
	cpu->tid = NO_TID;
	if (id == NO_TASK ||
	    replay->tasks.at[id].cpu != cpu_number(replay, cpu))
		return;
	replay->tasks.at[id].cpu = NO_CPU;
	if (replay->scheduling || cpu->lost)
		task_set_unknown(replay, id);
}

void cpu_contradict(struct replay *replay, struct cpu_state *cpu)
{
	corrections_add(replay,
			(struct correction){ .from_step = cpu->certain_step,
					     .track = cpu->track,
					     .kind = MISSED_SWITCH });
	task_mark_doubt(replay, &replay->tasks.at[cpu->task]);
	cpu->left_task = cpu->task;
	cpu->left_tid = cpu->tid;
	cpu->depth = 0;
	drop_task(replay, cpu);
	cpu_update_tracks(replay, cpu);
}

static bool still_lost(const struct replay *replay, const struct cpu_state *cpu)
{
	return cpu->lost && replay->at.ns < cpu->lost_until_ns;
}

static void infer_current(struct replay *replay, struct cpu_state *cpu,
			  u32 task)
{
	if (task == NO_TASK || still_lost(replay, cpu))
		return;
	replay->at.lost_cpus -= cpu->lost;
	cpu->lost = false;
	if (task == cpu->task) {
		cpu->certain_step = replay->at.steps;
		cpu_update_tracks(replay, cpu);
		return;
	}
	if (replay->scheduling) {
		if (cpu->task != NO_TASK)
			cpu_contradict(replay, cpu);
		task_contradict(replay, task, NO_CONTRADICTION);
	}
	drop_task(replay, cpu);
	cpu->left_tid = NO_TID;
	cpu_set_task(replay, cpu, task);
}

/* Whether @tid left the CPU at its last switch, and nothing has run since. */
static bool is_leaving(const struct cpu_state *cpu, u32 tid)
{
	return tid == cpu->left_tid && tid != NO_TID && cpu->task != NO_TASK &&
	       cpu->certain_step == cpu->last_switch_step;
}

/*
 * The kernel reports a switch before it makes it.  Between the two it masks
 * interrupts, and does little that rtmon has an entry for.
 */
static bool can_follow_switch(u8 id)
{
	return id == EV_FOREIGN || id == EV_LOCK_WAIT || id == EV_LOCK_DONE ||
	       id == EV_ALLOC;
}

/* Whether @tid seemed to be on another CPU just now, before it had left this one. */
static bool left_early(const struct replay *replay, const struct cpu_state *cpu,
		       u32 tid)
{
	return tid == cpu->left_tid && tid != NO_TID && cpu->task == NO_TASK &&
	       replay->at.ns <= replay->tasks.at[cpu->left_task].doubted_ns +
					CLOCK_SKEW_NS;
}

/* An exec waits for the leader to exit, so a living leader was switched to. */
static bool leader_lives(struct replay *replay, u32 tid)
{
	u32 leader = map_get(&replay->tids, tid);

	return replay->model->imported && leader != NO_TASK &&
	       !replay->tasks.at[leader].exited;
}

/*
 * With every switch recorded, only exec changes the tid within a process: it
 * exchanges the tids of the thread and of the leader, which has exited.
 */
static bool follow_exec(struct replay *replay, struct cpu_state *cpu, u32 tid,
			u32 pid)
{
	const struct task_state *task;

	if (!replay->scheduling || cpu->task == NO_TASK || !cpu->tid ||
	    tid == cpu->tid)
		return false;
	task = &replay->tasks.at[cpu->task];
	if (pid == NO_TID || pid != task->pid || leader_lives(replay, pid))
		return false;
	if (tid == pid)
		task_take_tid(replay, cpu->task, tid);
	else if (!task->exited)
		return false;
	cpu->tid = tid;
	return true;
}

/* A leader that is still exiting after another thread's exec is not a new task. */
static bool is_replaced_leader(struct replay *replay,
			       const struct cpu_state *cpu, u32 tid)
{
	return cpu->task != NO_TASK && cpu->tid == tid &&
	       replay->tasks.at[cpu->task].tid != tid;
}

static bool names_left_task(struct replay *replay, const struct cpu_state *cpu,
			    const struct rec_context *context)
{
	if (!is_leaving(cpu, context->tid) &&
	    !left_early(replay, cpu, context->tid))
		return false;
	if (!context->tid)
		return true;
	if (replay->tasks.at[cpu->left_task].live)
		return task_of_context(replay, context) == cpu->left_task;
	return context->birth == UNKNOWN_32 ||
	       context->birth ==
		       model_task(replay->model, cpu->left_task)->birth;
}

void cpu_take_context(struct replay *replay, struct cpu_state *cpu,
		      const struct rec_context *context)
{
	bool was_known = cpu->task != NO_TASK;
	u32 task;

	/* An NMI can fall inside a switch, and see either task. */
	if (context->nesting == NESTING_NMI) {
		if (map_get(&replay->tids, context->tid) == NO_TASK &&
		    !replay->scheduling)
			task_of_context(replay, context);
		return;
	}
	/* The event that follows shows whether the task is really back. */
	if (names_left_task(replay, cpu, context))
		return;
	follow_exec(replay, cpu, context->tid, context->pid);
	if (is_replaced_leader(replay, cpu, context->tid))
		return;
	task = context->tid ? task_of_context(replay, context) : cpu->idle_task;

	/* The CPU is in an interrupt whose entry was lost, or preceded the log. */
	if (!was_known && !cpu->depth && context->nesting && task != NO_TASK &&
	    !still_lost(replay, cpu) &&
	    model_has_class(replay->model, CLASS_INTR))
		cpu->interrupts[cpu->depth++] =
			(struct open_interrupt){ NO_TIME, replay->at.steps,
						 NO_TRACK, NO_LABEL,
						 context->nesting };
	else if (!context->nesting && cpu->depth == 1 &&
		 cpu->interrupts[0].entered_ns == NO_TIME)
		interrupts_leave_above(replay, cpu, NESTING_TASK);
	infer_current(replay, cpu, task);
}

static bool in_nmi(const struct replay *replay, const struct cpu_state *cpu,
		   const struct log_record *record)
{
	const struct rec_intrentry *entry = record->data;

	if (record->id == EV_INTRENTRY || record->id == EV_INTREXIT)
		return label_nesting(replay->model, entry->name) == NESTING_NMI;
	return cpu->depth &&
	       cpu->interrupts[cpu->depth - 1].nesting == NESTING_NMI;
}

/* Returns the task of a record whose tid is not the one expected. */
u32 cpu_take_tid(struct replay *replay, struct cpu_state *cpu,
		 const struct log_record *record)
{
	u32 task;

	if (in_nmi(replay, cpu, record) || still_lost(replay, cpu))
		return record->tid ? task_living_or_dead(replay, record->tid) :
				     cpu->idle_task;
	if (is_leaving(cpu, record->tid) && can_follow_switch(record->id))
		return cpu->left_task;
	if (left_early(replay, cpu, record->tid)) {
		task_excuse_skew(replay, &replay->tasks.at[cpu->left_task]);
		return cpu->left_task;
	}
	if (follow_exec(replay, cpu, record->tid, record->tid))
		return cpu->task;
	task = record->tid ? task_living(replay, record->tid) : cpu->idle_task;
	infer_current(replay, cpu, task);
	return task;
}

/* During a loss, the CPU may have woken or run any task that was not on another. */
void cpu_lose(struct replay *replay, struct cpu_state *cpu, s64 until_ns)
{
	bool first = !replay->at.lost_cpus;

	replay->at.lost_cpus += !cpu->lost;
	replay->requests.count = 0;
	cpu->lost_until_ns = cpu->lost ? MAX(cpu->lost_until_ns, until_ns) :
					 until_ns;
	cpu->lost = true;
	cpu->depth = cpu->unentered = 0;
	cpu->left_tid = NO_TID;
	drop_task(replay, cpu);
	cpu_update_tracks(replay, cpu);
	for (u32 id = 0; first && id < replay->tasks.count; id++) {
		const struct task_state *task = &replay->tasks.at[id];

		if (task->live && task->tid &&
		    (task->cpu == NO_CPU || !replay->scheduling))
			task_set_unknown(replay, id);
		if (task->live && replay->model->imported)
			lanes_lose(replay, id, USER_LANES);
	}
}

void replay_on_cpu_offline(struct replay *replay)
{
	const struct rec_cpu_offline *event = replay->step.event.record.data;
	struct cpu_state *cpu;

	if (event->target_cpu >= replay->cpus.count ||
	    !replay->cpus.at[event->target_cpu].track)
		return;
	cpu = &replay->cpus.at[event->target_cpu];
	cpu->depth = 0;
	drop_task(replay, cpu);
	cpu_update_tracks(replay, cpu);
}

/* A CPU with no events never switched, so the snapshot shows its only task. */
static u32 task_of_silent_cpu(struct replay *replay,
			      const struct cpu_state *cpu)
{
	array_for_each(note, &replay->model->notes) {
		u32 id;

		if (note->read_ns || !note->record->running ||
		    note->record->cpu != cpu_number(replay, cpu))
			continue;
		id = task_living(replay, note->record->tid);
		if (replay->tasks.at[id].cpu == NO_CPU)
			return id;
	}
	return cpu->idle_task;
}

/*
 * A switch would have been recorded, so a CPU's first task was there from 0.
 * Other tracers need not start on every CPU at once.
 */
void cpus_start(struct replay *replay)
{
	const struct model *model = replay->model;
	bool from_start = replay->scheduling && !model->imported;

	for_each_cpu(number, &model->cpus) {
		const struct cpu_opening *opening = &model->openings[number];
		struct cpu_state *cpu = cpu_get(replay, number);

		if (from_start && opening->how == OPENS_WITH_CONTEXT)
			infer_current(
				replay, cpu,
				opening->context.tid ?
					task_of_context(replay,
							&opening->context) :
					cpu->idle_task);
	}
	for_each_cpu(number, &model->cpus) {
		struct cpu_state *cpu = &replay->cpus.at[number];

		if (from_start && CPU_ISSET(number, &model->online) &&
		    model->openings[number].how == OPENS_SILENT)
			infer_current(replay, cpu,
				      task_of_silent_cpu(replay, cpu));
	}
}
