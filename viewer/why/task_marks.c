// SPDX-License-Identifier: MIT
/* Records what tasks did that is no phase of theirs: forks, counted faults and spans. */
#include "viewer/why/phases.h"

u32 state_history_leader(const struct state_history *history, u32 task, s64 ns)
{
	const struct task *own = model_task(history->model, task);

	if (own->pid == NO_TID || own->pid == own->tid)
		return task;
	return model_find_task(history->model, own->pid, ns);
}

void task_marks_take_fork(struct state_history *history,
			  const struct event *event)
{
	const struct rec_fork *record = event->record.data;
	s64 ns = event->record.ns;
	u32 leader = state_history_leader(history, event->task, ns);
	struct task_history *own;

	if (leader == NO_TASK || model_task(history->model, leader)->kernel ||
	    is_left_out(history, leader))
		return;
	own = own_history(history, leader);
	if (event->record.id == EV_FORK && !record->thread) {
		*history_push(history, &own->forks) =
			(struct process_fork){ ns, event->task };
		history->saw_fork = true;
	} else if (event->record.id == EV_VFORK && own->forks.count &&
		   last_of(&own->forks)->task == event->task) {
		own->forks.count--;
	}
}

/* A count is of the time before it, or before the tick that made it. */
void task_marks_take_fault_count(struct state_history *history,
				 const struct event *event)
{
	const struct rec_fault_count *record = event->record.data;
	struct task_history *own = own_history(history, event->task);
	const struct task_phase *phase = last_of(&own->phases);
	s64 ns = event->record.ns;

	while (phase->activity != ACT_RUNNING && phase > own->phases.at) {
		ns = phase->from_ns;
		phase--;
	}
	if (phase->activity != ACT_RUNNING)
		return;
	note_revision(history, ns - 1, event->record.ns);
	*history_push(history, &own->fault_counts) =
		(struct fault_count){ ns - 1, event->record.ns, record->count,
				      record->locked };
}

/* The name of the innermost span that is open outside @track, or UNKNOWN_32. */
static u32 enclosing_span(const struct state_history *history,
			  const struct track *track)
{
	for (u32 depth = track->sub; depth--;) {
		struct state state = replay_state(
			history->replay,
			model_find_track(history->model, TRACK_SPAN, track->id,
					 depth));

		if (state.activity == ACT_RUNNING)
			return state.who;
	}
	return UNKNOWN_32;
}

void task_marks_take_span(struct state_history *history,
			  const struct track *track,
			  const struct change *change)
{
	struct task_history *own = own_history(history, track->id);

	if (!own->spans.count)
		*history_push(history, &own->spans) =
			(struct span_phase){ .name = UNKNOWN_32 };
	phase_at(history, &own->spans, change->ns)->name =
		change->activity == ACT_RUNNING ?
			change->who :
			enclosing_span(history, track);
}
