// SPDX-License-Identifier: MIT
/* Fills a state history with a replay of its own, from a checkpoint of the scan. */
#include "viewer/why/phases.h"

/* A slice is cut short once it has this many times the bytes of a window. */
#define SLICE_WINDOWS 12

static void stop(struct history_loader *loader)
{
	sleeps_free(&loader->sleeps);
	replay_free(loader->replay);
	loader->sleeps = (struct sleeps){};
	loader->replay = NULL;
}

void state_history_loader_free(struct history_loader *loader)
{
	stop(loader);
	free(loader->long_waits.at);
	*loader = (struct history_loader){};
}

s64 state_history_checkpoint_ns(const struct cycle_scan *scan, s64 from_ns)
{
	return cycle_scan_checkpoint_ns(scan, MAX(from_ns, 0) - LOOK_BACK_NS);
}

static s64 horizon_ns(struct interval time)
{
	return MIN(time.to_ns, END_OF_TIME - LOOK_AHEAD_NS) + LOOK_AHEAD_NS;
}

void state_history_begin_interval(struct state_history *history, u32 task,
				  struct interval time)
{
	struct history_loader *loader = &history->loader;
	bool is_idle = task != NO_TASK &&
		       model_task(history->model, task)->idle_cpu != NO_CPU;

	if (loader->checkpoint_ns !=
		    state_history_checkpoint_ns(loader->scan, time.from_ns) ||
	    history->revised_ns > horizon_ns(time) ||
	    history->has_idle_tasks != is_idle)
		stop(loader);
	history->has_idle_tasks = is_idle;
	history->budget_users.count = 0;
	loader->long_waits.count = 0;
}

static bool can_go_on(const struct state_history *history, struct interval time)
{
	const struct history_loader *loader = &history->loader;

	return loader->replay && time.from_ns >= history->window.from_ns &&
	       (!loader->has_read_ahead ||
		horizon_ns(time) <= history->window.to_ns);
}

/* The new replay does not see the start of a sleep that an earlier slice had. */
static void restore_long_sleeps(struct state_history *history, s64 ns)
{
	array_for_each(wait, &history->loader.long_waits)
		if (wait->sleep.woken_ns > ns &&
		    wait->sleep.from_ns < replay_ns(history->replay) &&
		    replay_ns(history->replay) > 0)
			task_phases_set_sleep(own_history(history, wait->task),
					      &wait->sleep);
}

static void start(struct state_history *history, struct interval time)
{
	struct history_loader *loader = &history->loader;
	s64 ns = state_history_checkpoint_ns(loader->scan, time.from_ns);

	stop(loader);
	loader->checkpoint_ns = ns;
	loader->replay = cycle_scan_replay(loader->scan, ns + 1);
	loader->has_read_ahead = false;
	sleeps_init(&loader->sleeps, history->model, loader->replay);
	cycle_scan_frequencies(loader->scan, ns + 1, &history->frequencies);
	state_history_start(history, loader->replay, &loader->sleeps);
	restore_long_sleeps(history, time.from_ns);
	loader->next = replay_next(loader->replay);
}

/* Returns the end of the slice, which is earlier than that of @time if memory is short. */
static s64 load(struct state_history *history, struct interval time,
		s64 needed_ns)
{
	struct history_loader *loader = &history->loader;

	while (loader->next && loader->next->record.ns <= horizon_ns(time)) {
		s64 ns = loader->next->record.ns;

		if (unlikely(history_is_full(history))) {
			if (ns <= time.from_ns)
				state_history_trim(history, needed_ns);
			else if (history->added_bytes >
				 SLICE_WINDOWS * history->window_bytes)
				time.to_ns = MIN(time.to_ns, ns);
		}
		state_history_take_step(history, loader->next,
					sleeps_take(&loader->sleeps,
						    loader->next));
		loader->next = replay_next(loader->replay);
	}
	state_history_take_changes(history, horizon_ns(time));
	history->window.to_ns = horizon_ns(time);
	return time.to_ns;
}

void state_history_slice(struct state_history *history, struct interval time)
{
	/* The next interval may begin earlier, and a quota's users are sought in its period. */
	s64 needed_ns = time.from_ns -
			(history->refills.count ? LOOK_BACK_NS : LOOK_AHEAD_NS);

	if (!can_go_on(history, time))
		start(history, time);
	history->slice = time;
	if (horizon_ns(time) <= history->window.to_ns)
		return;
	/* The last slice may have left more than a window. */
	if (history->added_bytes > history->window_bytes)
		history->trimmed_ns = history->window.to_ns;
	if (history_is_full(history))
		state_history_trim(history, needed_ns);
	history->slice.to_ns = load(history, time, needed_ns);
}

static struct long_wait *long_wait_of(struct history_loader *loader, u32 task)
{
	array_for_each(wait, &loader->long_waits)
		if (wait->task == task)
			return wait;
	*array_push(&loader->long_waits) =
		(struct long_wait){ task, sleep_unseen };
	return last_of(&loader->long_waits);
}

static struct task_history *known_task(struct state_history *history, u32 task)
{
	return task < history->tasks.count ? history->tasks.at[task] : NULL;
}

static void limit_wakes(struct state_history *history, s64 ns)
{
	const struct step *step = history->step;

	for (; history->changes_taken < step->changes.count;
	     history->changes_taken++) {
		const struct change *change =
			&step->changes.at[history->changes_taken];
		const struct track *track =
			model_track(history->model, change->track);
		struct task_history *own =
			track->kind == TRACK_TASK ?
				known_task(history, track->id) :
				NULL;

		if (change->ns > ns)
			return;
		if (!own)
			continue;
		if (change->activity == ACT_UNKNOWN)
			limit_wake(own, NO_TIME);
		else if (!may_be_woken(change->activity))
			limit_wake(own, change->ns + CLOCK_SKEW_NS);
	}
}

/* Past the slice only wake-ups are taken, for the attribution points into the phases. */
static void read_ahead(struct state_history *history)
{
	struct history_loader *loader = &history->loader;
	const struct sleep_changes *changes =
		sleeps_take(&loader->sleeps, loader->next);
	struct task_history *woken = known_task(history, changes->woken);
	struct task_history *slept = known_task(history, changes->slept);
	s64 ns = loader->next->record.ns;

	limit_wakes(history, ns - 1);
	if (woken && ns <= woken->wakeable_ns)
		task_phases_set_sleep(
			woken,
			&sleeps_of(&loader->sleeps, changes->woken)->sleep);
	limit_wakes(history, END_OF_TIME);
	if (slept)
		limit_wake(slept, NO_TIME);
	history->changes_taken = 0;
	loader->has_read_ahead = true;
	loader->next = replay_next(loader->replay);
}

static bool is_woken(const struct task_history *own)
{
	return last_of(&own->phases)->sleep != NO_INDEX &&
	       last_of(&own->sleeps)->sleep.by != BY_NOTHING_YET;
}

void state_history_read_to_wake(struct state_history *history, u32 task)
{
	struct history_loader *loader = &history->loader;
	struct task_history *own = history->tasks.at[task];
	struct long_wait *wait = long_wait_of(loader, task);

	if (wait->sleep.woken_ns > history->slice.to_ns) {
		task_phases_set_sleep(own, &wait->sleep);
		return;
	}
	while (loader->next && !is_woken(own) &&
	       loader->next->record.ns <= own->wakeable_ns)
		read_ahead(history);
	if (is_woken(own))
		wait->sleep = last_of(&own->sleeps)->sleep;
}

static enum handler_end read_to_end(const struct state_history *history,
				    u32 task, s64 from_ns)
{
	u32 track = model_find_track(history->model, TRACK_HANDLER, task, 0);
	struct replay *replay =
		cycle_scan_replay(history->loader.scan, from_ns);
	enum handler_end end = HANDLER_OPEN;

	while (end == HANDLER_OPEN && replay_next(replay))
		array_for_each(change, &replay_step(replay)->changes)
			if (change->track == track && change->ns > from_ns &&
			    end == HANDLER_OPEN)
				end = task_phases_handler_end(replay, change);
	replay_free(replay);
	return end == HANDLER_OPEN ? HANDLER_END_UNKNOWN : end;
}

enum handler_end
state_history_read_to_return(struct state_history *history, u32 task,
			     const struct signal_handler *handler)
{
	struct signal_handler *last =
		&long_wait_of(&history->loader, task)->handler;

	if (last->end == HANDLER_OPEN || last->from_ns != handler->from_ns) {
		*last = *handler;
		last->end = read_to_end(history, task, handler->from_ns);
	}
	return last->end;
}
