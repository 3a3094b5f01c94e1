// SPDX-License-Identifier: MIT
/* Begins a cut with what the replay knows at that moment, as notes and contexts. */
#include "lib/log/rewrite/first_context.h"
#include "convert/cut/private.h"

/* What the events before the start show of a CPU, and its track does not. */
struct cpu_at_start {
	u32 task;
	u8 outer_nesting;
};

struct start_state {
	struct cpu_at_start cpus[MAX_CPUS];
	struct map left_in; /* by task: the prev_state of its last switch */
	ARRAY(struct state) tracks; /* at the start */
};

static void follow_interrupts(const struct cut *cut, struct start_state *start)
{
	const struct step *step = replay_step(cut->replay);

	array_for_each(change, &step->changes) {
		const struct track *track =
			model_track(cut->model, change->track);

		if (track->kind == TRACK_CPU &&
		    change->activity == ACT_INTERRUPT &&
		    change->ns < cut->from_ns)
			start->cpus[track->id].outer_nesting = NESTING_TASK;
	}
}

static void follow_event(struct cut *cut, struct start_state *start,
			 const struct event *event)
{
	const struct log_record *record = &event->record;
	const struct rec_switch *leaving = record->data;
	struct cpu_at_start *cpu;

	cut_take_early_notes(cut, record->ns);
	if (record->origin != ORIGIN_CPU || record->cpu == NO_CPU)
		return;
	if (record->id == EV_FORK)
		live_tasks_apply(&cut->live_tasks, record->data, record->tid);
	if (record->id == EV_SWITCH)
		map_put(&start->left_in, event->task, leaving->prev_state);
	cpu = &start->cpus[record->cpu];
	cpu->task = event->task;
	if (event->nesting &&
	    (!cpu->outer_nesting || event->nesting < cpu->outer_nesting))
		cpu->outer_nesting = event->nesting;
}

/* The replay has gone a step too far, so that step's later changes are undone. */
static void find_states(const struct cut *cut, struct start_state *start)
{
	const struct step *step = replay_step(cut->replay);

	for (u32 track = 0; track < model_track_count(cut->model); track++)
		*array_push(&start->tracks) = replay_state(cut->replay, track);
	for (size_t i = step->changes.count; i--;) {
		const struct change *change = &step->changes.at[i];

		if (change->ns >= cut->from_ns)
			start->tracks.at[change->track] = change->before;
	}
}

static void copy_name(const struct cut *cut, u32 task, char *comm)
{
	const char *name = model_task_name(cut->model, task, cut->from_ns - 1);

	if (name)
		memcpy(comm, name, strnlen(name, RECORD_COMM_SIZE));
}

static void add_affinity(const struct cut *cut, u32 task, struct rec_task *note)
{
	cpu_set_t cpus;

	if (!model_task_affinity(cut->model, task, &cpus))
		return;
	memset(note->affinity, 0, MAX_CPUS / 8);
	for_each_cpu(cpu, &cpus) {
		note->affinity[cpu / 8] |= BIT(cpu % 8);
		note->affinity_size = cpu / 8 + 1;
	}
}

static struct rec_task *make_note(struct cut *cut, u32 id)
{
	struct rec_task *note =
		entry_make(&cut->entry, EV_TASK, ORIGIN_NOTES, NO_CPU, 0);
	const struct task *task = model_task(cut->model, id);

	map_put(&cut->tasks_written, id, true);
	note->tid = task->tid;
	note->pid = task->pid;
	note->parent = UNKNOWN_32;
	if (task->parent != NO_TASK && task->tid == task->pid)
		note->parent = model_task(cut->model, task->parent)->pid;
	note->ns_tid = live_tasks_ns_tid(&cut->live_tasks, task->tid);
	note->birth = task->birth;
	note->kernel = task->kernel;
	note->cpu = UNKNOWN_16;
	note->policy = UNKNOWN_8;
	copy_name(cut, id, note->comm);
	return note;
}

void cut_write_if_gone(struct cut *cut, u32 task)
{
	if (task == NO_TASK ||
	    model_task(cut->model, task)->gone_ns >= cut->from_ns ||
	    map_get(&cut->tasks_written, task) != MAP_NONE)
		return;
	make_note(cut, task)->state = STATE_ZOMBIE;
	cut_add(cut);
}

static u8 state_of(enum activity activity, u32 left_in)
{
	switch (activity) {
	case ACT_RUNNING:
	case ACT_INTERRUPT:
	case ACT_READY:
		return STATE_RUNNABLE;
	case ACT_BLOCKED:
		return left_in == STATE_BLOCKED || left_in == STATE_PARKED ||
				       left_in == STATE_IDLE ?
			       left_in :
			       STATE_SLEEPING;
	case ACT_IO:
		return STATE_IO;
	case ACT_STOPPED:
		return left_in == STATE_TRACED ? left_in : STATE_STOPPED;
	default:
		return UNKNOWN_8;
	}
}

static bool is_on_cpu(const struct state *state)
{
	return state->activity == ACT_RUNNING ||
	       state->activity == ACT_INTERRUPT;
}

static void write_task(struct cut *cut, const struct start_state *start, u32 id,
		       const struct event *first)
{
	const struct state *state =
		&start->tracks.at[model_task(cut->model, id)->track];
	struct rec_task *note = make_note(cut, id);

	note->state = state_of(state->activity, map_get(&start->left_in, id));
	note->running = is_on_cpu(state);
	if (note->state == STATE_RUNNABLE)
		note->cpu = state->who;
	note->policy = replay_policy(cut->replay, id);
	note->prio = replay_prio(cut->replay, id);
	if (first && first->record.id == EV_BOOST && first->other == id)
		note->prio =
			((const struct rec_boost *)first->record.data)->old_prio;
	add_affinity(cut, id, note);
	cut_add(cut);
}

static void write_context(struct cut *cut, int cpu, u32 id, u8 nesting)
{
	struct rec_context *context = entry_make_context(&cut->entry, cpu, 0);

	if (id != NO_TASK) {
		const struct task *task = model_task(cut->model, id);

		context->tid = task->tid;
		context->pid = task->pid;
		context->birth = task->birth;
		context->kernel = task->kernel;
		context->nesting = nesting;
		copy_name(cut, id, context->comm);
	}
	cut_add(cut);
}

static void write_cpu(struct cut *cut, const struct start_state *start, int cpu,
		      u32 task)
{
	u32 track = model_find_track(cut->model, TRACK_CPU, cpu, 0);
	enum activity activity = track == NO_TRACK ?
					 ACT_UNKNOWN :
					 start->tracks.at[track].activity;

	if (activity == ACT_LOST)
		CPU_SET(cpu, &cut->lost);
	if (activity != ACT_INTERRUPT) {
		write_context(cut, cpu, task, NESTING_TASK);
		return;
	}
	/*
	 * A reader accepts an interrupt that has no entry only on a CPU whose
	 * state is unknown, so the first context makes it unknown.
	 */
	write_context(cut, cpu, NO_TASK, NESTING_TASK);
	write_context(cut, cpu, task == NO_TASK ? start->cpus[cpu].task : task,
		      start->cpus[cpu].outer_nesting ?: NESTING_HARDIRQ);
}

static void write_states(struct cut *cut, const struct start_state *start,
			 const struct event *first)
{
	cpu_set_t cpus = log_live_cpus(cut->log);
	u32 running[MAX_CPUS];

	memset(running, 0xff, sizeof(running));
	for (u32 id = 0; id < model_task_count(cut->model); id++) {
		const struct task *task = model_task(cut->model, id);
		const struct state *state = &start->tracks.at[task->track];

		if (is_on_cpu(state))
			running[state->who] = id;
		if (task->tid && state->activity != ACT_NONE)
			write_task(cut, start, id, first);
	}
	for_each_cpu(cpu, &cpus)
		write_cpu(cut, start, cpu, running[cpu]);
}

const struct event *cut_write_start(struct cut *cut)
{
	struct start_state *start = new_zeroed(struct start_state, 1);
	const struct event *event;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		start->cpus[cpu].task = NO_TASK;
	cut_gather_early_notes(cut);
	for (;;) {
		event = replay_next(cut->replay);
		follow_interrupts(cut, start);
		if (!event || event->record.ns >= cut->from_ns)
			break;
		follow_event(cut, start, event);
	}
	cut_take_early_notes(cut, END_OF_TIME);
	find_states(cut, start);
	write_states(cut, start, event);
	map_free(&start->left_in);
	free(start->tracks.at);
	free(start);
	return event;
}
