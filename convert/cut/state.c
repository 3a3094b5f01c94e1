// SPDX-License-Identifier: MIT
/* Begins a cut with what the replay knows at that moment, as notes and contexts. */
#include "lib/log/rewrite/first_context.h"
#include "convert/cut/cutter.h"

/* What events have said of a CPU that its track does not. */
struct cpu_past {
	u32 task;
	u8 outer_nesting;
};

struct past {
	struct cpu_past cpus[MAX_CPUS];
	struct map left_in; /* by task: the prev_state of its last switch */
	ARRAY(struct state) tracks; /* at the start */
};

static void follow_interrupts(const struct cutter *cutter, struct past *past)
{
	const struct step *step = replay_step(cutter->replay);

	array_for_each(change, &step->changes) {
		const struct track *track =
			model_track(cutter->model, change->track);

		if (track->kind == TRACK_CPU &&
		    change->activity == ACT_INTERRUPT &&
		    change->ns < cutter->from_ns)
			past->cpus[track->id].outer_nesting = NESTING_TASK;
	}
}

static void follow_event(struct cutter *cutter, struct past *past,
			 const struct event *event)
{
	const struct log_record *record = &event->record;
	const struct rec_switch *leaving = record->data;
	struct cpu_past *cpu;

	cutter_take_early_notes(cutter, record->ns);
	if (record->origin != ORIGIN_CPU || record->cpu == NO_CPU)
		return;
	if (record->id == EV_FORK)
		live_tasks_apply(&cutter->live_tasks, record->data,
				 record->tid);
	if (record->id == EV_SWITCH)
		map_put(&past->left_in, event->task, leaving->prev_state);
	cpu = &past->cpus[record->cpu];
	cpu->task = event->task;
	if (event->nesting &&
	    (!cpu->outer_nesting || event->nesting < cpu->outer_nesting))
		cpu->outer_nesting = event->nesting;
}

/* The replay has gone a step too far, so that step's later changes are undone. */
static void find_states(const struct cutter *cutter, struct past *past)
{
	const struct step *step = replay_step(cutter->replay);

	for (u32 track = 0; track < model_track_count(cutter->model); track++)
		*array_push(&past->tracks) =
			replay_state(cutter->replay, track);
	for (size_t i = step->changes.count; i--;) {
		const struct change *change = &step->changes.at[i];

		if (change->ns >= cutter->from_ns)
			past->tracks.at[change->track] = change->before;
	}
}

static void copy_name(const struct cutter *cutter, u32 task, char *comm)
{
	const char *name =
		model_task_name(cutter->model, task, cutter->from_ns - 1);

	if (name)
		memcpy(comm, name, strnlen(name, RECORD_COMM_SIZE));
}

static void add_affinity(const struct cutter *cutter, u32 task,
			 struct rec_task *note)
{
	cpu_set_t cpus;

	if (!model_task_affinity(cutter->model, task, &cpus))
		return;
	memset(note->affinity, 0, MAX_CPUS / 8);
	for_each_cpu(cpu, &cpus) {
		note->affinity[cpu / 8] |= BIT(cpu % 8);
		note->affinity_size = cpu / 8 + 1;
	}
}

static struct rec_task *make_note(struct cutter *cutter, u32 id)
{
	struct rec_task *note =
		entry_make(&cutter->entry, EV_TASK, ORIGIN_NOTES, NO_CPU, 0);
	const struct task *task = model_task(cutter->model, id);

	map_put(&cutter->tasks_written, id, true);
	note->tid = task->tid;
	note->pid = task->pid;
	note->parent = UNKNOWN_32;
	if (task->parent != NO_TASK && task->tid == task->pid)
		note->parent = model_task(cutter->model, task->parent)->pid;
	note->ns_tid = live_tasks_ns_tid(&cutter->live_tasks, task->tid);
	note->birth = task->birth;
	note->kernel = task->kernel;
	note->cpu = UNKNOWN_16;
	note->policy = UNKNOWN_8;
	copy_name(cutter, id, note->comm);
	return note;
}

void cutter_write_if_gone(struct cutter *cutter, u32 task)
{
	if (task == NO_TASK ||
	    model_task(cutter->model, task)->gone_ns >= cutter->from_ns ||
	    map_get(&cutter->tasks_written, task) != MAP_NONE)
		return;
	make_note(cutter, task)->state = STATE_ZOMBIE;
	cutter_add(cutter);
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

static void write_task(struct cutter *cutter, const struct past *past, u32 id,
		       const struct event *first)
{
	const struct state *state =
		&past->tracks.at[model_task(cutter->model, id)->track];
	struct rec_task *note = make_note(cutter, id);

	note->state = state_of(state->activity, map_get(&past->left_in, id));
	note->running = is_on_cpu(state);
	if (note->state == STATE_RUNNABLE)
		note->cpu = state->who;
	note->policy = replay_policy(cutter->replay, id);
	note->prio = replay_prio(cutter->replay, id);
	if (first && first->record.id == EV_BOOST && first->other == id)
		note->prio =
			((const struct rec_boost *)first->record.data)->old_prio;
	add_affinity(cutter, id, note);
	cutter_add(cutter);
}

static void write_context(struct cutter *cutter, int cpu, u32 id, u8 nesting)
{
	struct rec_context *context =
		entry_make_context(&cutter->entry, cpu, 0);

	if (id != NO_TASK) {
		const struct task *task = model_task(cutter->model, id);

		context->tid = task->tid;
		context->pid = task->pid;
		context->birth = task->birth;
		context->kernel = task->kernel;
		context->nesting = nesting;
		copy_name(cutter, id, context->comm);
	}
	cutter_add(cutter);
}

static void write_cpu(struct cutter *cutter, const struct past *past, int cpu,
		      u32 task)
{
	u32 track = model_find_track(cutter->model, TRACK_CPU, cpu, 0);
	enum activity activity = track == NO_TRACK ?
					 ACT_UNKNOWN :
					 past->tracks.at[track].activity;

	if (activity == ACT_LOST)
		CPU_SET(cpu, &cutter->lost);
	if (activity != ACT_INTERRUPT) {
		write_context(cutter, cpu, task, NESTING_TASK);
		return;
	}
	/* A reader believes in an interrupt with no entry only on a CPU that was unknown. */
	write_context(cutter, cpu, NO_TASK, NESTING_TASK);
	write_context(cutter, cpu,
		      task == NO_TASK ? past->cpus[cpu].task : task,
		      past->cpus[cpu].outer_nesting ?: NESTING_HARDIRQ);
}

static void write_states(struct cutter *cutter, const struct past *past,
			 const struct event *first)
{
	cpu_set_t cpus = log_live_cpus(cutter->log);
	u32 running[MAX_CPUS];

	memset(running, 0xff, sizeof(running));
	for (u32 id = 0; id < model_task_count(cutter->model); id++) {
		const struct task *task = model_task(cutter->model, id);
		const struct state *state = &past->tracks.at[task->track];

		if (is_on_cpu(state))
			running[state->who] = id;
		if (task->tid && state->activity != ACT_NONE)
			write_task(cutter, past, id, first);
	}
	for_each_cpu(cpu, &cpus)
		write_cpu(cutter, past, cpu, running[cpu]);
}

const struct event *cutter_write_start(struct cutter *cutter)
{
	struct past *past = new_zeroed(struct past, 1);
	const struct event *event;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		past->cpus[cpu].task = NO_TASK;
	cutter_gather_early_notes(cutter);
	for (;;) {
		event = replay_next(cutter->replay);
		follow_interrupts(cutter, past);
		if (!event || event->record.ns >= cutter->from_ns)
			break;
		follow_event(cutter, past, event);
	}
	cutter_take_early_notes(cutter, END_OF_TIME);
	find_states(cutter, past);
	write_states(cutter, past, event);
	map_free(&past->left_in);
	free(past->tracks.at);
	free(past);
	return event;
}
