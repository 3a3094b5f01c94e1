// SPDX-License-Identifier: MIT
#include "viewer/why/trail.h"

enum blame {
	BLAME_TASK,
	BLAME_OTHER,
	BLAME_NOBODY, /* unless the thread waited for the task that suffered it */
};

static const struct {
	enum cause cause;
	enum blame blame;
} reasons[] = {
	[FOR_RUNNING] = { CAUSE_RUNNING, BLAME_TASK },
	[FOR_CALL] = { CAUSE_RUNNING, BLAME_TASK },
	[FOR_FAULT] = { CAUSE_FAULTS, BLAME_TASK },
	[FOR_RECLAIM] = { CAUSE_FAULTS, BLAME_TASK },
	[FOR_COMPACTION] = { CAUSE_FAULTS, BLAME_TASK },
	[FOR_SPINNING] = { CAUSE_LOCK, BLAME_NOBODY },
	[FOR_HANDLER] = { CAUSE_SIGNAL, BLAME_TASK },
	[FOR_STOP] = { CAUSE_SIGNAL, BLAME_TASK },
	[FOR_INTERRUPT] = { CAUSE_INTERRUPT, BLAME_OTHER },
	[FOR_IRQ_THREAD] = { CAUSE_INTERRUPT, BLAME_OTHER },
	[FOR_RIVAL] = { CAUSE_PREEMPTED, BLAME_OTHER },
	[FOR_LOWER_RIVAL] = { CAUSE_PREEMPTED, BLAME_OTHER },
	[FOR_IDLE_EXIT] = { CAUSE_PREEMPTED, BLAME_NOBODY },
	[FOR_RT_BANDWIDTH] = { CAUSE_THROTTLED, BLAME_OTHER },
	[FOR_FAIR_SERVER] = { CAUSE_THROTTLED, BLAME_OTHER },
	[FOR_DEADLINE_BUDGET] = { CAUSE_THROTTLED, BLAME_TASK },
	[FOR_QUOTA] = { CAUSE_THROTTLED, BLAME_TASK },
	[FOR_LOCK] = { CAUSE_LOCK, BLAME_OTHER },
	[FOR_TASK] = { CAUSE_WAITING, BLAME_OTHER },
	[FOR_DISK] = { CAUSE_IO, BLAME_TASK },
	[FOR_DEVICE] = { CAUSE_IO, BLAME_NOBODY },
	[FOR_SLEEP] = { CAUSE_TIMER, BLAME_TASK },
	[FOR_SLACK] = { CAUSE_TIMER, BLAME_TASK },
	[FOR_LATE_TIMER] = { CAUSE_TIMER, BLAME_OTHER },
	[FOR_TIMER_THREAD] = { CAUSE_TIMER, BLAME_OTHER },
	[FOR_NO_WAKE] = { CAUSE_WAITING, BLAME_NOBODY },
	[FOR_PARENT] = { CAUSE_WAITING, BLAME_OTHER },
	[FOR_ABSENCE] = { CAUSE_UNKNOWN, BLAME_NOBODY },
	[FOR_UNKNOWN] = { CAUSE_UNKNOWN, BLAME_NOBODY },
};

struct finding *trail_push(struct trail *trail, enum reason reason, u32 task)
{
	struct finding *finding = &trail->path[trail->depth++];

	*finding = (struct finding){
		.is = { reason, reasons[reason].cause, task, NO_TASK },
		.sleep = sleep_unseen,
		.code = NO_CODE,
		.cpu = NO_CPU,
		.prio = UNKNOWN_8,
	};
	return finding;
}

bool trail_has(const struct trail *trail, u32 task)
{
	for (size_t i = 0; i < trail->depth; i++)
		if (trail->path[i].is.task == task)
			return true;
	return false;
}

static bool is_kernel_thread(const struct trail *trail, u32 task)
{
	return model_task(trail->history->model, task)->kernel;
}

/* A link's cause can depend on where the chain ends. */
static void name_causes(struct trail *trail)
{
	struct finding *leaf = &trail->path[trail->depth - 1];
	enum reason end = leaf->is.reason;
	bool third_task = (end == FOR_RIVAL || end == FOR_LOWER_RIVAL ||
			   end == FOR_IRQ_THREAD) &&
			  !trail_has(trail, leaf->is.other);

	for (struct finding *link = leaf - 1; link >= trail->path + PATH_START;
	     link--) {
		enum cause next = link[1].is.cause;

		link->is.cause = reasons[link->is.reason].cause;
		if (link->is.reason == FOR_LOCK && third_task)
			link->is.cause = CAUSE_INVERSION;
		/* A kernel thread only relays what a device or a timer did. */
		if (link->is.reason == FOR_TASK &&
		    is_kernel_thread(trail, link->is.other) &&
		    (next == CAUSE_IO || next == CAUSE_TIMER))
			link->is.cause = next;
	}
	trail->path[PATH_START - 1].is.cause = trail->path[PATH_START].is.cause;
}

static u32 find_culprit(const struct trail *trail)
{
	const struct finding *first = &trail->path[PATH_START];
	const struct finding *leaf = &trail->path[trail->depth - 1];

	if (first->is.cause == CAUSE_FAULTS || first->is.cause == CAUSE_SIGNAL)
		return first->is.task;
	if (reasons[leaf->is.reason].blame == BLAME_OTHER &&
	    leaf->is.other != NO_TASK)
		return leaf->is.other;
	if (leaf->is.cause == CAUSE_RUNNING && first->is.cause != CAUSE_IO)
		return leaf->is.task;
	for (; leaf >= first; leaf--)
		if (leaf->is.task == first->is.task ?
			    reasons[leaf->is.reason].blame == BLAME_TASK :
			    !is_kernel_thread(trail, leaf->is.task))
			return leaf->is.task;
	return NO_TASK;
}

static void count_samples(struct part *part, const struct task_history *task,
			  struct piece piece)
{
	for (size_t i = history_find(task->samples.at, task->samples.count,
				     sizeof(struct sample), piece.from_ns - 1);
	     i < task->samples.count &&
	     task->samples.at[i].from_ns < piece.to_ns;
	     i++)
		if (task->samples.at[i].from_ns >= piece.from_ns)
			part_count_place(part, task->samples.at[i].code,
					 task->samples.at[i].kernel);
}

static void note_evidence(struct trail *trail, struct piece piece,
			  const u32 *numbers)
{
	u32 culprit = find_culprit(trail);
	struct parts *parts = trail->parts;

	parts->all.at[numbers[trail->depth - 1]].culprit = culprit;
	if (culprit != NO_TASK)
		parts_link(parts, culprit, piece);
	for (size_t i = PATH_START; i < trail->depth; i++) {
		const struct finding *finding = &trail->path[i];

		parts_link(parts, finding->is.task, piece);
		if (finding->is.reason == FOR_RUNNING)
			count_samples(
				&parts->all.at[numbers[i]],
				&trail->history->tasks.at[finding->is.task],
				piece);
	}
}

void trail_end(struct trail *trail, struct piece piece)
{
	u32 numbers[MAX_PATH];

	if (piece_ns(piece) > 0) {
		name_causes(trail);
		parts_add(trail->parts, trail->path, trail->depth, piece,
			  numbers);
		note_evidence(trail, piece, numbers);
	}
	trail->depth--;
}
