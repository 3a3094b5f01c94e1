// SPDX-License-Identifier: MIT
#include "lib/cycles/scan.h"

#include <fnmatch.h>

#include "lib/cycles/finder.h"

/* At either limit every other checkpoint goes, and they come half as often. */
#define MAX_CHECKPOINTS 1024
#define MAX_CHECKPOINT_BYTES (16 << 20)
#define FIRST_STRIDE 65536

struct scan_checkpoint {
	s64 ns;
	size_t size;
	void *saved;
};

/* An activity that has had a cycle in the open minor frame of its CPU. */
struct frame_member {
	u32 task;
	s16 cpu;
};

struct cycle_scan {
	struct model *model;
	struct cycle_options options;
	struct replay *replay;
	struct sleeps sleeps;
	ARRAY(struct cycle_finder) finders; /* by task */
	ARRAY(struct frame_member) frame_members;
	struct record_set seen;
	s64 until_ns;
	bool met_loss; /* of the kernel's events */
	bool met_program_loss;
	bool by_sleeps;
	bool done;
	bool knows_doubts; /* so it needs no second pass */

	ARRAY(struct scan_checkpoint) checkpoints;
	size_t checkpoint_bytes;
	u64 stride;
	u64 next_seq;
};

static void begin(struct cycle_scan *scan, struct model *model,
		  struct replay *replay, struct cycle_options options)
{
	*scan = (struct cycle_scan){
		.model = model,
		.options = options,
		.replay = replay,
		.until_ns = END_OF_TIME,
		.by_sleeps = !options.span && !options.begin,
		.stride = FIRST_STRIDE,
		.next_seq = FIRST_STRIDE,
	};
	sleeps_init(&scan->sleeps, model, replay);
}

struct cycle_scan *cycle_scan_new(struct model *model,
				  const struct cycle_options *options)
{
	struct cycle_scan *scan = new_zeroed(struct cycle_scan, 1);

	begin(scan, model, replay_new(model), *options);
	return scan;
}

static void free_results(struct cycle_scan *scan)
{
	array_for_each(finder, &scan->finders)
		cycle_finder_free(finder);
	array_for_each(checkpoint, &scan->checkpoints)
		free(checkpoint->saved);
	free(scan->finders.at);
	free(scan->frame_members.at);
	free(scan->checkpoints.at);
	sleeps_free(&scan->sleeps);
	replay_free(scan->replay);
}

void cycle_scan_free(struct cycle_scan *scan)
{
	if (!scan)
		return;
	free_results(scan);
	anomalies_free(&scan->options.doubts);
	free(scan);
}

static void thin_checkpoints(struct cycle_scan *scan)
{
	struct scan_checkpoint *all = scan->checkpoints.at;

	for (size_t i = 0; i < scan->checkpoints.count; i++) {
		if (i % 2) {
			all[i / 2] = all[i];
		} else {
			scan->checkpoint_bytes -= all[i].size;
			free(all[i].saved);
		}
	}
	scan->checkpoints.count /= 2;
	scan->stride *= 2;
}

static void try_checkpoint(struct cycle_scan *scan, const struct event *event)
{
	struct scan_checkpoint checkpoint = { event->record.ns };

	checkpoint.saved = replay_save(scan->replay, &checkpoint.size);
	if (!checkpoint.saved)
		return;
	*array_push(&scan->checkpoints) = checkpoint;
	scan->checkpoint_bytes += checkpoint.size;
	if (scan->checkpoints.count == MAX_CHECKPOINTS ||
	    scan->checkpoint_bytes > MAX_CHECKPOINT_BYTES)
		thin_checkpoints(scan);
	scan->next_seq = event->seq + scan->stride;
}

struct replay *cycle_scan_replay(const struct cycle_scan *scan, s64 ns)
{
	struct replay *replay = replay_new(scan->model);
	const void *saved = NULL;

	array_for_each(checkpoint, &scan->checkpoints)
		if (checkpoint->ns < ns)
			saved = checkpoint->saved;
	if (saved)
		replay_restore(replay, saved);
	return replay;
}

static struct cycle_finder *finder_of(struct cycle_scan *scan, u32 task)
{
	while (unlikely(scan->finders.count <= task)) {
		const struct task *added =
			model_task(scan->model, scan->finders.count);

		*array_push(&scan->finders) = (struct cycle_finder){
			&scan->options, .overrun_ns = END_OF_TIME,
			.is_new = added->parent != NO_TASK
		};
	}
	return &scan->finders.at[task];
}

static void resume(struct cycle_scan *scan, u32 task, s64 ns, s16 cpu)
{
	struct resumption resumption = {
		&sleeps_of(&scan->sleeps, task)->sleep,
		ns,
		cpu,
		replay_prio(scan->replay, task),
		replay_policy(scan->replay, task),
	};

	cycle_finder_resume(finder_of(scan, task), &resumption);
}

/* This must come before sleeps_take(), which forgets the call at its end. */
static void take_return(struct cycle_scan *scan, const struct event *event)
{
	const struct rec_syscall_end *end = event->record.data;
	struct cycle_finder *finder = finder_of(scan, event->task);
	const struct sleeper *sleeper;
	struct call call;

	if (likely(event->record.ns < finder->overrun_ns) || end->ret < 0 ||
	    event->duration_ns == NO_TIME || finder->finished)
		return;
	sleeper = sleeps_of(&scan->sleeps, event->task);
	call = call_classify(sleeper->call, sleeper->args);
	cycle_finder_return(finder, &call,
			    event->record.ns - event->duration_ns,
			    event->record.ns);
}

static bool is_lost(enum activity activity, s64 who)
{
	return activity == ACT_UNKNOWN && who == NO_WHO;
}

/*
 * A task can be lost sight of before the step's event, or by it.  So this comes
 * both before and, with @lasting, after the event.  Returns whether any was.
 */
static bool take_losses(struct cycle_scan *scan, const struct step *step,
			bool lasting)
{
	bool any = false;

	array_for_each(change, &step->changes) {
		const struct track *track;
		struct state now;

		if (likely(!is_lost(change->activity, change->who)))
			continue;
		track = model_track(scan->model, change->track);
		now = replay_state(scan->replay, change->track);
		if (track->kind != TRACK_TASK ||
		    (is_lost(now.activity, now.who) &&
		     replay_has_cpu(scan->replay, track->id)) ||
		    (lasting && !is_lost(now.activity, now.who)))
			continue;
		cycle_finder_lose(finder_of(scan, track->id));
		sleeps_of(&scan->sleeps, track->id)->asleep = false;
		sleeps_of(&scan->sleeps, track->id)->waking = false;
		any = true;
	}
	return any;
}

static void take_own_event(struct cycle_scan *scan, const struct event *event)
{
	const struct rec_switch *turn = event->record.data;

	switch (event->record.id) {
	case EV_SYSCALL_END:
		take_return(scan, event);
		break;
	case EV_USER:
	case EV_MARK:
	case EV_SPAN_END:
		cycle_finder_user_event(finder_of(scan, event->task),
					scan->model, event);
		break;
	case EV_EXEC:
		cycle_finder_restart(finder_of(scan, event->task));
		break;
	case EV_EXIT:
		cycle_finder_exit(finder_of(scan, event->task));
		break;
	/* A trace may have no event for an exit but the last switch. */
	case EV_SWITCH:
		if (unlikely(turn->prev_state == STATE_DEAD ||
			     turn->prev_state == STATE_ZOMBIE))
			cycle_finder_exit(finder_of(scan, event->task));
		break;
	default:
		break;
	}
}

static void end_frame(struct cycle_scan *scan, s16 cpu)
{
	const struct minor_frame *frame = replay_ended_frame(scan->replay);
	size_t kept = 0;

	array_for_each(each, &scan->frame_members) {
		if (each->cpu != cpu)
			scan->frame_members.at[kept++] = *each;
		else
			cycle_finder_leave_frame(finder_of(scan, each->task),
						 frame ? frame->to_ns :
							 NO_TIME);
	}
	scan->frame_members.count = kept;
}

/* Returns NULL if the frame is not known. */
static struct cycle_finder *join_frame(struct cycle_scan *scan, u32 task,
				       s16 cpu)
{
	const struct minor_frame *frame = replay_open_frame(scan->replay, cpu);

	if (!frame || task == NO_TASK)
		return NULL;
	if (cycle_finder_enter_frame(finder_of(scan, task), frame, cpu,
				     replay_prio(scan->replay, task),
				     replay_policy(scan->replay, task)))
		*array_push(&scan->frame_members) =
			(struct frame_member){ task, cpu };
	return finder_of(scan, task);
}

static void take_frame_error(struct cycle_scan *scan, const struct event *event)
{
	const struct rec_overrun *error = event->record.data;
	struct cycle_finder *finder =
		join_frame(scan, event->other, event->record.cpu);

	if (!finder)
		return;
	cycle_finder_fail_frame(finder, event->record.id == EV_OVERRUN ?
						FRAME_OVERRUN :
						FRAME_UNDERRUN);
	if (error->recovery != RECOVERY_STRETCH &&
	    error->recovery != RECOVERY_STEAL)
		cycle_finder_leave_frame(finder, event->record.ns);
}

/* A background activity has no deadline, and so no cycles. */
static void take_frame_event(struct cycle_scan *scan, const struct event *event)
{
	const struct rec_dispatch *dispatch = event->record.data;
	const struct rec_yield *yield = event->record.data;
	u8 id = event->record.id;

	if (record_ends_frame(id))
		end_frame(scan, event->record.cpu);
	else if (id == EV_OVERRUN || id == EV_UNDERRUN)
		take_frame_error(scan, event);
	else if (id == EV_DISPATCH && !dispatch->background)
		join_frame(scan, event->task, event->record.cpu);
	else if (id == EV_YIELD && !yield->background &&
		 event->duration_ns != NO_TIME)
		cycle_finder_leave_frame(finder_of(scan, event->task),
					 event->record.ns);
}

static void take_event(struct cycle_scan *scan, const struct event *event)
{
	u32 resumed;

	record_set_add(&scan->seen, event->record.id);
	if (unlikely(event->record.id == EV_DROPPED)) {
		scan->met_loss |= event->record.origin == ORIGIN_CPU;
		scan->met_program_loss |=
			origin_is_program(event->record.origin);
	}
	if (event->task != NO_TASK)
		take_own_event(scan, event);
	if (!scan->by_sleeps)
		return;
	if (unlikely(record_is_frame_event(event->record.id)))
		take_frame_event(scan, event);
	resumed = sleeps_take(&scan->sleeps, event)->resumed;
	if (resumed != NO_TASK)
		resume(scan, resumed, event->record.ns, event->record.cpu);
}

static void finish(struct cycle_scan *scan)
{
	s64 end_ns = MIN(model_end_ns(scan->model), scan->until_ns);

	for (u32 task = 0; task < model_task_count(scan->model); task++) {
		const struct sleeper *sleeper = sleeps_of(&scan->sleeps, task);

		if (sleeper->waking)
			resume(scan, task, NO_TIME, sleeper->sleep.cpu);
		cycle_finder_cut(finder_of(scan, task),
				 sleeper->asleep ? &sleeper->sleep : NULL,
				 end_ns);
	}
	scan->done = true;
}

/* A doubt or a correction bears on cycles before it, so it takes a second pass. */
static bool begin_again(struct cycle_scan *scan)
{
	const struct anomalies *all = log_anomalies(model_log(scan->model));
	struct cycle_options options = scan->options;

	if (scan->knows_doubts ||
	    (!anomalies_worst(all) && !replay_is_outdated(scan->replay)))
		return false;
	array_for_each(anomaly, &all->list)
		if (anomaly_is_doubt(anomaly))
			*array_push(&options.doubts.list) = *anomaly;
	free_results(scan);
	begin(scan, scan->model, replay_new(scan->model), options);
	scan->knows_doubts = true;
	return true;
}

bool cycle_scan_work(struct cycle_scan *scan, u64 events)
{
	const struct step *step = replay_step(scan->replay);

	while (!scan->done && events--) {
		const struct event *event = replay_next(scan->replay);
		bool has_losses;

		if (unlikely(!event || event->record.ns > scan->until_ns)) {
			if (!begin_again(scan))
				finish(scan);
			step = replay_step(scan->replay);
			continue;
		}
		has_losses = take_losses(scan, step, false);
		take_event(scan, event);
		if (unlikely(has_losses))
			take_losses(scan, step, true);
		if (unlikely(event->seq >= scan->next_seq))
			try_checkpoint(scan, event);
	}
	return scan->done;
}

unsigned int cycle_scan_percent(const struct cycle_scan *scan)
{
	return replay_percent(scan->replay);
}

struct model *cycle_scan_model(const struct cycle_scan *scan)
{
	return scan->model;
}

const struct cycle_options *cycle_scan_options(const struct cycle_scan *scan)
{
	return &scan->options;
}

bool cycle_scan_saw(const struct cycle_scan *scan, u8 event_id)
{
	return record_set_has(&scan->seen, event_id);
}

bool cycle_scan_met_loss(const struct cycle_scan *scan)
{
	return scan->met_loss;
}

bool cycle_scan_met_program_loss(const struct cycle_scan *scan)
{
	return scan->met_program_loss;
}

bool cycle_scan_is_system_thread(const struct cycle_scan *scan, u32 task)
{
	const char *name = model_task_name(scan->model, task, END_OF_TIME);

	return model_task(scan->model, task)->kernel ||
	       (cycle_scan_saw(scan, EV_DISPATCH) &&
		!fnmatch("frs/[0-9]*", name ?: "", 0));
}

const struct loop *cycle_scan_loop(const struct cycle_scan *scan, u32 task)
{
	const struct loop *loop = task < scan->finders.count ?
					  scan->finders.at[task].candidates.at :
					  NULL;

	return loop && (loop->worst.count || scan->options.only) ? loop : NULL;
}

bool cycle_scan_omits(const struct cycle_scan *scan, const struct loop *loop)
{
	return loop->unseen_wakes || loop->doubtful_wakes || loop->lost ||
	       (!cycle_kind_is_marked(loop->kind) &&
		model_omits(scan->model, OMITS_ANY_STATE));
}

bool cycle_scan_cycle_at(const struct cycle_scan *scan, u32 task, s64 ns,
			 struct cycle *cycle)
{
	const struct loop *loop = cycle_scan_loop(scan, task), *found;
	struct cycle_options options = scan->options;
	s64 reach_ns = cycle_ns(loop->worst.at) + 4 * loop->period_ns;
	struct cycle_scan *near = new_zeroed(struct cycle_scan, 1);

	options.near_ns = MAX(ns, 1);
	options.only = loop;
	options.doubts = (struct anomalies){};
	begin(near, scan->model, cycle_scan_replay(scan, ns - reach_ns),
	      options);
	near->knows_doubts = true;
	near->until_ns = ns + reach_ns;
	near->next_seq = NO_SEQ;
	cycle_scan_work(near, UINT64_MAX);
	found = cycle_scan_loop(near, task);
	if (found)
		*cycle = found->nearest;
	cycle_scan_free(near);
	return found;
}
