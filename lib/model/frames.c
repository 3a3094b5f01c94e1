// SPDX-License-Identifier: MIT
/* Follows the frame scheduler of each CPU. */
#include "lib/model/machine.h"

static struct frame_schedule *schedule_of(struct replay *replay, int cpu)
{
	struct frame_schedule *schedule;

	while (replay->schedules.count <= cpu)
		*array_push(&replay->schedules) =
			(struct frame_schedule){ .track = NO_TRACK };
	schedule = &replay->schedules.at[cpu];
	if (schedule->track == NO_TRACK)
		schedule->track = track_for(replay, TRACK_FRAMES, cpu, 0);
	return schedule;
}

static void close_frame(struct replay *replay, struct frame_schedule *schedule)
{
	struct minor_frame *frame = &replay->ended_frame;

	*frame = schedule->frame;
	frame->to_ns = schedule->is_open ? replay->at.ns : NO_TIME;
	if (schedule->unyielded)
		frame->worked_ns = replay->at.ns;
	schedule->is_open = false;
}

static s64 known_ns(u64 ns)
{
	return ns > INT64_MAX ? NO_TIME : (s64)ns;
}

static void open_frame(struct replay *replay, struct frame_schedule *schedule,
		       const struct rec_minor *record)
{
	s64 ns = replay->at.ns;

	if (ns < schedule->lost_until_ns)
		return;
	schedule->is_open = true;
	schedule->unyielded = record->due;
	schedule->frame = (struct minor_frame){
		.from_ns = ns,
		.late_ns = known_ns(record->late_ns),
		.worked_ns = ns,
		.to_ns = NO_TIME,
		.period_ns = known_ns(record->period_ns),
		.number = record->frame,
		.minor = record->minor,
	};
	restart_track(replay, schedule->track,
		      record->due ? ACT_RUNNING : ACT_IDLE, record->minor);
}

static void take_yield(struct replay *replay, struct frame_schedule *schedule,
		       const struct rec_yield *record)
{
	struct event *event = &replay->step.event;

	if (!schedule->is_open || record->frame != schedule->frame.number)
		return;
	if (event->task != NO_TASK &&
	    replay->tasks.at[event->task].dispatched_ns >
		    schedule->frame.from_ns)
		event->duration_ns =
			replay->at.ns -
			replay->tasks.at[event->task].dispatched_ns;
	if (record->background || !schedule->unyielded || --schedule->unyielded)
		return;
	schedule->frame.worked_ns = replay->at.ns;
	set_track(replay, schedule->track, ACT_IDLE, record->minor);
}

static void take_error(struct replay *replay, struct frame_schedule *schedule,
		       u8 id)
{
	if (!schedule->is_open)
		return;
	if (id == EV_UNDERRUN) {
		schedule->frame.underruns++;
		return;
	}
	schedule->frame.overruns++;
	set_track(replay, schedule->track, ACT_READY, schedule->frame.minor);
}

/* Each record that names an activity has its target where OVERRUN has it. */
static void find_target(struct replay *replay, struct event *event)
{
	const struct rec_overrun *record = event->record.data;
	u8 id = event->record.id;

	if ((id == EV_ACTIVITY_DIED ||
	     (id >= EV_FATAL_OVERRUN && id <= EV_STEAL)) &&
	    record->target && record->target != NO_TID)
		event->other = task_living_or_dead(replay, record->target);
}

void replay_on_frame_event(struct replay *replay)
{
	struct event *event = &replay->step.event;
	struct frame_schedule *schedule;
	u8 id = event->record.id;

	replay->ended_frame.to_ns = NO_TIME;
	find_target(replay, event);
	if (event->record.cpu == NO_CPU)
		return;
	schedule = schedule_of(replay, event->record.cpu);
	event->track = schedule->track;
	if (event->task != NO_TASK) {
		replay->tasks.at[event->task].frames_cpu = event->record.cpu;
		if (id == EV_DISPATCH)
			replay->tasks.at[event->task].dispatched_ns =
				replay->at.ns;
	}
	if (record_ends_frame(id))
		close_frame(replay, schedule);
	if (id == EV_MINOR) {
		open_frame(replay, schedule, event->record.data);
	} else if (id == EV_FRAMES_HALT) {
		set_track(replay, schedule->track, ACT_NONE, NO_WHO);
	} else if (id == EV_YIELD) {
		take_yield(replay, schedule, event->record.data);
	} else if (id == EV_OVERRUN || id == EV_UNDERRUN) {
		take_error(replay, schedule, id);
	}
}

void frames_lose(struct replay *replay, u32 task, s64 until_ns)
{
	s16 cpu = replay->tasks.at[task].frames_cpu;
	struct frame_schedule *schedule;

	if (cpu == NO_CPU)
		return;
	schedule = schedule_of(replay, cpu);
	schedule->lost_until_ns = MAX(schedule->lost_until_ns, until_ns);
	if (schedule->is_open)
		set_track(replay, schedule->track, ACT_LOST, NO_WHO);
	schedule->is_open = false;
}

/* A dispatcher that is killed has no time to say that its frames have halted. */
void frames_take_exit(struct replay *replay, u32 task)
{
	const struct task_state *state = &replay->tasks.at[task];
	struct frame_schedule *schedule;

	if (state->frames_cpu == NO_CPU || state->dispatched_ns)
		return;
	schedule = schedule_of(replay, state->frames_cpu);
	schedule->is_open = false;
	set_track(replay, schedule->track, ACT_NONE, NO_WHO);
}

const struct minor_frame *replay_open_frame(const struct replay *replay,
					    int cpu)
{
	return cpu >= 0 && cpu < replay->schedules.count &&
			       replay->schedules.at[cpu].is_open ?
		       &replay->schedules.at[cpu].frame :
		       NULL;
}

const struct minor_frame *replay_ended_frame(const struct replay *replay)
{
	return replay->ended_frame.to_ns == NO_TIME ? NULL :
						      &replay->ended_frame;
}
