// SPDX-License-Identifier: MIT
/* Which activities are in which queue, and how an activity leaves. */
#include <string.h>

#include "libfrs/scheduler.h"

static bool is_listed(const struct frs_activity *activity)
{
	return activity->state == ACTIVITY_ENQUEUED || has_joined(activity);
}

struct frs_activity *membership_find(struct frs *frs, pid_t tid)
{
	for_each_activity(activity, frs)
		if (activity->task.tid == tid && is_listed(activity))
			return activity;
	return NULL;
}

struct frs_entry *membership_find_entry(struct frs *frs, int minor, pid_t tid)
{
	for_each_entry(entry, &frs->queues[minor])
		if (frs->activities[entry->activity].task.tid == tid)
			return entry;
	return NULL;
}

static struct frs_activity *free_slot(struct frs *frs)
{
	for_each_activity(activity, frs)
		if (!is_listed(activity) && !life_lock_is_held(&activity->life))
			return activity;
	if (frs->activities_used == FRS_MAX_ACTIVITIES)
		return NULL;
	return &frs->activities[frs->activities_used++];
}

static struct frs_activity *enlist(struct frs *frs, pid_t tid)
{
	struct frs_activity *activity = free_slot(frs);

	if (!activity)
		return NULL;
	memset(activity, 0, sizeof(*activity));
	activity->task.tid = tid;
	activity->state = ACTIVITY_ENQUEUED;
	frs->unjoined++;
	return activity;
}

int membership_insert(struct frs *frs, int minor, u32 place, pid_t tid,
		      u8 discipline)
{
	struct frs_activity *activity = membership_find(frs, tid) ?:
						enlist(frs, tid);
	struct queue *queue = &frs->queues[minor];
	struct frs_entry *entry = &queue->entries[place];

	if (!activity)
		return -ENOSPC;
	memmove(entry + 1, entry, (queue->length - place) * sizeof(*entry));
	*entry = (struct frs_entry){ activity - frs->activities, discipline };
	queue->length++;
	activity->queues++;
	return 0;
}

static void unlink_entry(struct frs *frs, int minor, struct frs_entry *entry)
{
	struct queue *queue = &frs->queues[minor];

	frs->activities[entry->activity].queues--;
	queue->length--;
	memmove(entry, entry + 1,
		(queue->entries + queue->length - entry) * sizeof(*entry));
}

static void restore(struct frs_activity *activity)
{
	if (has_joined(activity))
		activity->is_restored = !task_restore_scheduling(
			&activity->task, &activity->before);
}

static void dismiss(struct frs *frs, struct frs_activity *activity)
{
	if (activity == frs->proxy) {
		proxy_revoke(frs);
		group_wake_dispatcher(frs);
	}
	if (has_joined(activity)) {
		activity->state = ACTIVITY_DISMISSED;
		sync_wake(&activity->state);
		return;
	}
	activity->state = ACTIVITY_FREE;
	if (!--frs->unjoined)
		group_wake_dispatcher(master_of(frs->group));
}

/* A signal is pending before the activity wakes, so its handler runs first. */
void membership_remove(struct frs *frs, int minor, struct frs_entry *entry)
{
	struct frs_activity *activity = &frs->activities[entry->activity];
	bool was_due = entry->is_due;

	unlink_entry(frs, minor, entry);
	signal_if_safe(&activity->task, frs->signals.sig_dequeue);
	if (!activity->queues) {
		restore(activity);
		signal_if_safe(&activity->task, frs->signals.sig_unframesched);
		dismiss(frs, activity);
	} else if (was_due) {
		frame_hold(activity);
	}
	frame_offer_background(frs);
}

static bool is_dead(const struct frs_activity *activity)
{
	if (has_joined(activity))
		return !life_lock_is_held(&activity->life);
	return is_listed(activity) && !task_is_alive(activity->task.tid);
}

static void drop(struct frs *frs, struct frs_activity *activity)
{
	pid_t tid = activity->task.tid;

	log_event(ACTIVITY_DIED, activity_died, IN_FRAME(frs), .target = tid);
	for (u32 minor = 0; minor < frs->group->minors; minor++) {
		struct frs_entry *entry =
			membership_find_entry(frs, minor, tid);

		if (entry)
			unlink_entry(frs, minor, entry);
	}
	/* An activity that called exec lives on, so it gets its scheduling back. */
	restore(activity);
	dismiss(frs, activity);
}

void membership_drop_dead(struct frs *frs)
{
	for_each_activity(activity, frs)
		if (is_dead(activity))
			drop(frs, activity);
}

/* The queues are kept, since the controller may still read their counts. */
void membership_dismiss_all(struct frs *frs)
{
	frs->is_in_frame = false;
	for_each_activity(activity, frs) {
		if (!has_joined(activity))
			continue;
		restore(activity);
		if (!is_dead(activity))
			signal_if_safe(&activity->task,
				       frs->signals.sig_unframesched);
		dismiss(frs, activity);
	}
}
