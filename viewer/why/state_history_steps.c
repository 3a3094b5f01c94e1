// SPDX-License-Identifier: MIT
/* Hands each step of a replay to the files that record a state history's phases. */
#include "lib/log/machine_facts.h"
#include "viewer/why/phases.h"

static inline void take_change(struct state_history *history,
			       const struct change *change)
{
	const struct track *track = model_track(history->model, change->track);

	if (track->kind == TRACK_TASK) {
		if (!is_left_out(history, track->id))
			task_phases_take_state(history, track->id, change);
	} else if (track->kind == TRACK_CPU) {
		cpu_phases_take_state(history, track->id, change);
	} else if (track->kind == TRACK_IRQ) {
		cpu_phases_take_label(history, track, change);
	} else if (track->kind == TRACK_SPAN) {
		task_marks_take_span(history, track, change);
	} else if (track_is_lane(track->kind) && track->kind != TRACK_COUNTER &&
		   !track->sub) {
		task_phases_take_lane(history, track, change);
	}
}

void state_history_start(struct state_history *history,
			 const struct replay *replay, struct sleeps *sleeps)
{
	const struct model *model = sleeps->model;
	const struct log *log = model_log(model);

	state_history_clear(history);
	history->model = model;
	history->replay = replay;
	history->step = replay_step(replay);
	history->changes_taken = 0;
	history->sleeps = sleeps;
	history->began_ns = history->trimmed_ns = replay_ns(replay);
	history->revised_ns = NO_TIME;
	/* A replay that starts from a checkpoint has the states, but not their past. */
	history->window.from_ns = replay_ns(replay) ?: NO_TIME;
	history->window.to_ns = NO_TIME;
	history->window_bytes = history->window_bytes ?: DEFAULT_WINDOW_BYTES;
	history->faults_are_endless = log_fact(log, "unended");
	history->names_idle_states = log_fact(log, FACT_IDLE_STATE);
	history->has_half_interrupts =
		model_omits(model, OMITS_INTERRUPT_HALVES);
	power_note_frequencies(history, 0);
	for (u32 track = 0; track < model_track_count(model); track++) {
		struct state state = replay_state(replay, track);

		if (model_track(model, track)->kind == TRACK_CPU)
			cpu_history(history, model_track(model, track)->id);
		if (state.activity != ACT_NONE)
			take_change(history,
				    &(struct change){ {},
						      state.since_ns,
						      state.who,
						      track,
						      state.activity });
	}
}

void state_history_take_changes(struct state_history *history, s64 ns)
{
	const struct step *step = history->step;

	for (; history->changes_taken < step->changes.count &&
	       step->changes.at[history->changes_taken].ns <= ns;
	     history->changes_taken++)
		take_change(history, &step->changes.at[history->changes_taken]);
}

static inline bool is_of_cpu(const struct event *event)
{
	return event->record.origin == ORIGIN_CPU &&
	       event->record.cpu != NO_CPU;
}

static inline void take_event(struct state_history *history,
			      const struct event *event)
{
	switch (event->record.id) {
	case EV_TICK:
	case EV_INTRENTRY:
	case EV_INTREXIT:
		if (is_of_cpu(event))
			cpu_phases_take_interrupt(history, event);
		if (is_of_cpu(event) && event->record.id == EV_INTREXIT)
			callback_marks_take_exit(history, event);
		break;
	case EV_CALLBACK:
		if (is_of_cpu(event))
			callback_marks_take(history, event);
		break;
	case EV_CROSS_CALL:
		callback_marks_take_request(history, event);
		break;
	case EV_CALL_STACK:
	case EV_USER_STACK:
	case EV_LOCK_NAME:
		if (is_of_cpu(event) && event->task != NO_TASK)
			stack_marks_take(history, event);
		break;
	case EV_TIMER:
		if (!is_of_cpu(event))
			break;
		if (event->label == NO_LABEL)
			cpu_phases_take_bare_timer(history, event);
		else
			callback_marks_take_timer(history, event);
		quota_take_timer(history, event);
		break;
	case EV_IDLE_ENTER:
	case EV_IDLE_EXIT:
		if (history->names_idle_states && is_of_cpu(event))
			power_take_idle(history, event);
		break;
	case EV_FREQUENCY:
	case EV_DROPPED:
		if (frequencies_need(event))
			frequencies_take(&history->frequencies, event);
		power_note_frequencies(history, event->record.ns);
		break;
	case EV_FORK:
	case EV_VFORK:
		if (event->task != NO_TASK)
			task_marks_take_fork(history, event);
		break;
	case EV_FAULT_COUNT:
		if (event->task != NO_TASK)
			task_marks_take_fault_count(history, event);
		break;
	case EV_MIGRATE:
		if (event->other != NO_TASK)
			cpu_phases_take_migration(history, event);
		break;
	case EV_BOOST:
		if (event->other != NO_TASK)
			task_phases_take_boost(history, event);
		break;
	case EV_WAKING:
		if (event->other != NO_TASK)
			task_phases_take_waking(history, event);
		break;
	case EV_SIGSEND:
		if (event->other != NO_TASK)
			task_phases_take_send(history, event);
		break;
	case EV_SIGRECV:
		if (event->task != NO_TASK)
			task_phases_take_signal(history, event);
		break;
	case EV_FAULT:
		if (event->task != NO_TASK)
			task_phases_take_fault(history, event);
		break;
	case EV_DEADLINE:
		if (event->task != NO_TASK)
			deadline_take_event(history, event);
		break;
	case EV_SAMPLE_USER:
	case EV_SAMPLE_KERNEL:
		if (event->task != NO_TASK &&
		    !is_left_out(history, event->task))
			task_phases_take_sample(history, event);
		break;
	default:
		break;
	}
}

void state_history_take_step(struct state_history *history,
			     const struct event *event,
			     const struct sleep_changes *changes)
{
	const struct step *step = history->step;
	const struct change *change = step->changes.at;
	size_t at = history->changes_taken, count = step->changes.count;
	s64 ns = event->record.ns;

	/* Notes make changes too, which may be earlier than the event. */
	if (unlikely(at < count && change[at].ns < ns)) {
		state_history_take_changes(history, ns - 1);
		at = history->changes_taken;
	}
	if (changes->woken != NO_TASK)
		task_phases_take_wake(history, changes->woken, ns);
	if (event->record.id == EV_SWITCH && is_of_cpu(event))
		cpu_phases_take_switch(history, event);
	for (; at < count; at++)
		take_change(history, &change[at]);
	if (changes->slept != NO_TASK)
		task_phases_take_sleep(history, changes->slept, ns);
	if (unlikely(history->has_half_interrupts) && is_of_cpu(event))
		cpu_phases_take_half_interrupt(history, event);
	take_event(history, event);
	absences_take(history, event);
	history->changes_taken = 0;
	history->window.to_ns = ns;
}
