// SPDX-License-Identifier: MIT
/* Opens and closes a minor frame: who may run, and in what order. */
#include "libfrs/scheduler.h"

static struct queue *current_queue(const struct frs *frs)
{
	return &frs->queues[frs->position.minor];
}

static struct frs_activity *activity_of(struct frs *frs,
					const struct frs_entry *entry)
{
	return &frs->activities[entry->activity];
}

static bool is_background(const struct frs_entry *entry)
{
	return entry->discipline & FRS_DISC_BACKGROUND;
}

static bool is_unfinished(struct frs *frs, const struct frs_entry *entry)
{
	return entry->is_due && !activity_of(frs, entry)->progress.yielded;
}

void frame_set_priority(struct frs_activity *activity, int priority)
{
	if (activity->priority != priority &&
	    life_lock_is_held(&activity->life) &&
	    !task_set_priority(activity->task.tid, priority))
		activity->priority = priority;
}

/*
 * Puts @activity last in the kernel's run list.  Waking it does that; one that
 * is already awake goes there when its priority is raised.
 */
static void line_up(struct frs_activity *activity, int priority)
{
	bool keeps_its_place = activity->priority == priority;

	frame_set_priority(activity, priority);
	if (!sync_wake(&activity->state) && keeps_its_place && priority) {
		frame_set_priority(activity, 0);
		frame_set_priority(activity, priority);
	}
}

static void release(struct frs *frs, const struct frs_entry *entry)
{
	struct frs_activity *activity = activity_of(frs, entry);

	activity->is_background = is_background(entry);
	activity->state = ACTIVITY_RELEASED;
}

/*
 * The last background activity runs under SCHED_OTHER.  It may never yield, and
 * a CPU that is always real-time has its dispatcher throttled, and starves the
 * kernel's own threads.
 */
static void release_background(struct frs *frs)
{
	const struct frs_entry *last = NULL;

	frs->is_background_released = true;
	for_each_entry(entry, current_queue(frs))
		if (is_unfinished(frs, entry))
			last = entry;
	for_each_entry(entry, current_queue(frs)) {
		if (!is_unfinished(frs, entry))
			continue;
		release(frs, entry);
		line_up(activity_of(frs, entry),
			entry == last ? 0 : frs->group->priority);
	}
}

void frame_offer_background(struct frs *frs)
{
	if (!frs->is_in_frame || frs->is_background_released)
		return;
	for_each_entry(entry, current_queue(frs))
		if (!is_background(entry) && is_unfinished(frs, entry))
			return;
	release_background(frs);
}

bool frame_is_done(struct frs *frs)
{
	for_each_entry(entry, current_queue(frs))
		if (is_unfinished(frs, entry))
			return false;
	return frs->is_in_frame;
}

/* Returns how many activities it has released. */
static u32 release_foreground(struct frs *frs)
{
	u32 released = 0;

	for_each_entry(entry, current_queue(frs)) {
		struct frs_activity *activity = activity_of(frs, entry);

		entry->is_due = has_joined(activity);
		if (activity->carried_to != frs->position.step) {
			activity->carried = (struct frs_progress){};
			activity->carries = 0;
		}
		activity->progress = activity->carried;
		if (!is_background(entry) && is_unfinished(frs, entry)) {
			release(frs, entry);
			released++;
		}
	}
	return released;
}

void frame_open(struct frs *frs, const struct frs_decision *decision)
{
	const struct position *next = &decision->next;
	u32 released;

	frs->position = *next;
	frs->is_in_frame = true;
	frs->is_background_released = false;
	released = release_foreground(frs);
	if (!next->minor && !next->is_repeat)
		log_event(MAJOR, major, .major = next->major,
			  .minors = frs->group->minors);
	log_event(MINOR, minor, IN_FRAME(frs), .major = next->major,
		  .repeat = next->is_repeat, .due = released,
		  .period_ns = frs->group->period_ns,
		  .late_ns = decision->late_ns, .skipped = decision->skipped);
	if (!released)
		release_background(frs);
}

void frame_dispatch(struct frs *frs, pid_t self)
{
	for_each_entry(entry, current_queue(frs)) {
		struct frs_activity *activity = activity_of(frs, entry);

		if (!is_background(entry) && activity->task.tid != self &&
		    activity->state == ACTIVITY_RELEASED)
			line_up(activity, frs->group->priority);
	}
}

/*
 * The signal is handled before the activity runs another instruction of its own,
 * and the handler sleeps until its next dispatch.  One that blocks the signal
 * has lost its priority at least.
 */
void frame_hold(struct frs_activity *activity)
{
	u32 state = activity->state;

	if (state != ACTIVITY_RUNNING && state != ACTIVITY_RELEASED)
		return;
	activity->state = ACTIVITY_WAITING;
	if (state == ACTIVITY_RUNNING) {
		blocked_call_find(activity->task.tid, &activity->call);
		task_signal(&activity->task, HOLD_SIGNAL);
	}
	frame_set_priority(activity, 0);
}

/*
 * Progress is never carried round a whole major frame, or an activity that has
 * yielded would not run again.
 */
static void carry(struct frs *frs, struct frs_activity *activity)
{
	if (activity->carries + 1 >= frs->group->minors)
		return;
	activity->carries++;
	activity->carried = activity->progress;
	activity->carried_to = frs->position.step + 1;
}

void frame_close(struct frs *frs, bool will_repeat)
{
	if (!frs->is_in_frame)
		return;
	frs->is_in_frame = false;
	for_each_entry(entry, current_queue(frs)) {
		if (!entry->is_due)
			continue;
		entry->is_due = false;
		frame_hold(activity_of(frs, entry));
		if (entry->discipline & FRS_DISC_CONT && !will_repeat)
			carry(frs, activity_of(frs, entry));
	}
}
