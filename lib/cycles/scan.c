// SPDX-License-Identifier: MIT
#include "lib/cycles/scan.h"

#include <fnmatch.h>

#include "lib/cycles/finder.h"

/* At either limit every other checkpoint goes, and they come half as often. */
#define MAX_CHECKPOINTS 1024
#define MAX_CHECKPOINT_BYTES (16 << 20)
#define FIRST_STRIDE 65536

struct checkpoint {
	s64 ns;
	size_t size;
	void *saved;
};

/* An activity that has had a cycle in the open frame of that CPU. */
struct attendance {
	u32 task;
	s16 cpu;
};

struct survey {
	struct model *model;
	struct cycle_options options;
	struct replay *replay;
	struct sleeps sleeps;
	ARRAY(struct cycler) cyclers; /* by task */
	ARRAY(struct attendance) in_frames;
	struct record_set seen;
	s64 until_ns;
	bool met_loss; /* of the kernel's events */
	bool met_program_loss;
	bool by_sleeps;
	bool done;
	bool knows_doubts; /* so it needs no second pass */

	ARRAY(struct checkpoint) checkpoints;
	size_t checkpoint_bytes;
	u64 stride;
	u64 next_seq;
};

static void begin(struct survey *survey, struct model *model,
		  struct replay *replay, struct cycle_options options)
{
	*survey = (struct survey){
		.model = model,
		.options = options,
		.replay = replay,
		.until_ns = END_OF_TIME,
		.by_sleeps = !options.span && !options.begin,
		.stride = FIRST_STRIDE,
		.next_seq = FIRST_STRIDE,
	};
	sleeps_init(&survey->sleeps, model, replay);
}

struct survey *survey_new(struct model *model,
			  const struct cycle_options *options)
{
	struct survey *survey = new_zeroed(struct survey, 1);

	begin(survey, model, replay_new(model), *options);
	return survey;
}

static void forget_findings(struct survey *survey)
{
	array_for_each(cycler, &survey->cyclers)
		cycler_free(cycler);
	array_for_each(checkpoint, &survey->checkpoints)
		free(checkpoint->saved);
	free(survey->cyclers.at);
	free(survey->in_frames.at);
	free(survey->checkpoints.at);
	sleeps_free(&survey->sleeps);
	replay_free(survey->replay);
}

void survey_free(struct survey *survey)
{
	if (!survey)
		return;
	forget_findings(survey);
	anomalies_free(&survey->options.doubts);
	free(survey);
}

static void thin_checkpoints(struct survey *survey)
{
	struct checkpoint *all = survey->checkpoints.at;

	for (size_t i = 0; i < survey->checkpoints.count; i++) {
		if (i % 2) {
			all[i / 2] = all[i];
		} else {
			survey->checkpoint_bytes -= all[i].size;
			free(all[i].saved);
		}
	}
	survey->checkpoints.count /= 2;
	survey->stride *= 2;
}

static void try_checkpoint(struct survey *survey, const struct event *event)
{
	struct checkpoint checkpoint = { event->record.ns };

	checkpoint.saved = replay_save(survey->replay, &checkpoint.size);
	if (!checkpoint.saved)
		return;
	*array_push(&survey->checkpoints) = checkpoint;
	survey->checkpoint_bytes += checkpoint.size;
	if (survey->checkpoints.count == MAX_CHECKPOINTS ||
	    survey->checkpoint_bytes > MAX_CHECKPOINT_BYTES)
		thin_checkpoints(survey);
	survey->next_seq = event->seq + survey->stride;
}

struct replay *survey_replay(const struct survey *survey, s64 ns)
{
	struct replay *replay = replay_new(survey->model);
	const void *saved = NULL;

	array_for_each(checkpoint, &survey->checkpoints)
		if (checkpoint->ns < ns)
			saved = checkpoint->saved;
	if (saved)
		replay_restore(replay, saved);
	return replay;
}

static struct cycler *cycler_of(struct survey *survey, u32 task)
{
	while (unlikely(survey->cyclers.count <= task)) {
		const struct task *added =
			model_task(survey->model, survey->cyclers.count);

		*array_push(&survey->cyclers) =
			(struct cycler){ &survey->options,
					 .overrun_ns = END_OF_TIME,
					 .is_new = added->parent != NO_TASK };
	}
	return &survey->cyclers.at[task];
}

static void resume(struct survey *survey, u32 task, s64 ns, s16 cpu)
{
	struct resumption resumption = {
		&sleeps_of(&survey->sleeps, task)->sleep,
		ns,
		cpu,
		replay_prio(survey->replay, task),
		replay_policy(survey->replay, task),
	};

	cycler_resume(cycler_of(survey, task), &resumption);
}

/* Before the sleeps take the event, and forget the call. */
static void take_return(struct survey *survey, const struct event *event)
{
	const struct rec_syscall_end *end = event->record.data;
	struct cycler *cycler = cycler_of(survey, event->task);
	const struct sleeper *sleeper;
	struct call call;

	if (likely(event->record.ns < cycler->overrun_ns) || end->ret < 0 ||
	    event->duration_ns == NO_TIME || cycler->settled)
		return;
	sleeper = sleeps_of(&survey->sleeps, event->task);
	call = call_classify(sleeper->call, sleeper->args);
	cycler_return(cycler, &call, event->record.ns - event->duration_ns,
		      event->record.ns);
}

static void take_losses(struct survey *survey, const struct step *step)
{
	array_for_each(change, &step->changes) {
		const struct track *track;

		if (likely(change->activity != ACT_UNKNOWN))
			continue;
		track = model_track(survey->model, change->track);
		if (track->kind != TRACK_TASK)
			continue;
		cycler_lose(cycler_of(survey, track->id));
		sleeps_of(&survey->sleeps, track->id)->asleep = false;
		sleeps_of(&survey->sleeps, track->id)->waking = false;
	}
}

static void take_own_event(struct survey *survey, const struct event *event)
{
	switch (event->record.id) {
	case EV_SYSCALL_END:
		take_return(survey, event);
		break;
	case EV_USER:
	case EV_MARK:
	case EV_SPAN_END:
		cycler_user_event(cycler_of(survey, event->task), survey->model,
				  event);
		break;
	case EV_EXEC:
		cycler_restart(cycler_of(survey, event->task));
		break;
	case EV_EXIT:
		cycler_exit(cycler_of(survey, event->task));
		break;
	default:
		break;
	}
}

static void end_frame(struct survey *survey, s16 cpu)
{
	const struct minor_frame *frame = replay_ended_frame(survey->replay);
	size_t kept = 0;

	array_for_each(each, &survey->in_frames) {
		if (each->cpu != cpu)
			survey->in_frames.at[kept++] = *each;
		else
			cycler_leave_frame(cycler_of(survey, each->task),
					   frame ? frame->to_ns : NO_TIME);
	}
	survey->in_frames.count = kept;
}

/* Returns NULL if the frame is not known. */
static struct cycler *attend_frame(struct survey *survey, u32 task, s16 cpu)
{
	const struct minor_frame *frame =
		replay_open_frame(survey->replay, cpu);

	if (!frame || task == NO_TASK)
		return NULL;
	if (cycler_enter_frame(cycler_of(survey, task), frame, cpu,
			       replay_prio(survey->replay, task),
			       replay_policy(survey->replay, task)))
		*array_push(&survey->in_frames) =
			(struct attendance){ task, cpu };
	return cycler_of(survey, task);
}

static void take_frame_error(struct survey *survey, const struct event *event)
{
	const struct rec_overrun *error = event->record.data;
	struct cycler *cycler =
		attend_frame(survey, event->other, event->record.cpu);

	if (!cycler)
		return;
	cycler_fail_frame(cycler, event->record.id == EV_OVERRUN ?
					  FRAME_OVERRUN :
					  FRAME_UNDERRUN);
	if (error->recovery != RECOVERY_STRETCH &&
	    error->recovery != RECOVERY_STEAL)
		cycler_leave_frame(cycler, event->record.ns);
}

/* The background has no deadline, and so no cycles. */
static void take_frame_event(struct survey *survey, const struct event *event)
{
	const struct rec_dispatch *dispatch = event->record.data;
	const struct rec_yield *yield = event->record.data;
	u8 id = event->record.id;

	if (record_ends_frame(id))
		end_frame(survey, event->record.cpu);
	else if (id == EV_OVERRUN || id == EV_UNDERRUN)
		take_frame_error(survey, event);
	else if (id == EV_DISPATCH && !dispatch->background)
		attend_frame(survey, event->task, event->record.cpu);
	else if (id == EV_YIELD && !yield->background &&
		 event->duration_ns != NO_TIME)
		cycler_leave_frame(cycler_of(survey, event->task),
				   event->record.ns);
}

static void take_event(struct survey *survey, const struct event *event)
{
	u32 resumed;

	record_set_add(&survey->seen, event->record.id);
	if (unlikely(event->record.id == EV_DROPPED)) {
		survey->met_loss |= event->record.origin == ORIGIN_CPU;
		survey->met_program_loss |=
			origin_is_program(event->record.origin);
	}
	if (event->task != NO_TASK)
		take_own_event(survey, event);
	if (!survey->by_sleeps)
		return;
	if (unlikely(record_is_frame_event(event->record.id)))
		take_frame_event(survey, event);
	resumed = sleeps_take(&survey->sleeps, event)->resumed;
	if (resumed != NO_TASK)
		resume(survey, resumed, event->record.ns, event->record.cpu);
}

static void finish(struct survey *survey)
{
	s64 end_ns = MIN(model_end_ns(survey->model), survey->until_ns);

	for (u32 task = 0; task < model_task_count(survey->model); task++) {
		const struct sleeper *sleeper =
			sleeps_of(&survey->sleeps, task);

		if (sleeper->waking)
			resume(survey, task, NO_TIME, sleeper->sleep.cpu);
		cycler_cut(cycler_of(survey, task),
			   sleeper->asleep ? &sleeper->sleep : NULL, end_ns);
	}
	survey->done = true;
}

/* A doubt may bear on cycles before it was seen, so it takes a second pass. */
static bool begin_again(struct survey *survey)
{
	const struct anomalies *all = log_anomalies(model_log(survey->model));
	struct cycle_options options = survey->options;

	if (survey->knows_doubts || !anomalies_worst(all))
		return false;
	array_for_each(anomaly, &all->list)
		if (anomaly_is_doubt(anomaly))
			*array_push(&options.doubts.list) = *anomaly;
	forget_findings(survey);
	begin(survey, survey->model, replay_new(survey->model), options);
	survey->knows_doubts = true;
	return true;
}

bool survey_work(struct survey *survey, u64 events)
{
	const struct step *step = replay_step(survey->replay);

	while (!survey->done && events--) {
		const struct event *event = replay_next(survey->replay);

		if (unlikely(!event || event->record.ns > survey->until_ns)) {
			if (!begin_again(survey))
				finish(survey);
			step = replay_step(survey->replay);
			continue;
		}
		take_losses(survey, step);
		take_event(survey, event);
		if (unlikely(event->seq >= survey->next_seq))
			try_checkpoint(survey, event);
	}
	return survey->done;
}

unsigned int survey_percent(const struct survey *survey)
{
	return replay_percent(survey->replay);
}

struct model *survey_model(const struct survey *survey)
{
	return survey->model;
}

const struct cycle_options *survey_options(const struct survey *survey)
{
	return &survey->options;
}

bool survey_saw(const struct survey *survey, u8 event_id)
{
	return record_set_has(&survey->seen, event_id);
}

bool survey_met_loss(const struct survey *survey)
{
	return survey->met_loss;
}

bool survey_met_program_loss(const struct survey *survey)
{
	return survey->met_program_loss;
}

bool survey_is_machinery(const struct survey *survey, u32 task)
{
	const char *name = model_task_name(survey->model, task, END_OF_TIME);

	return model_task(survey->model, task)->kernel ||
	       (survey_saw(survey, EV_DISPATCH) &&
		!fnmatch("frs/[0-9]*", name ?: "", 0));
}

const struct rhythm *survey_loop(const struct survey *survey, u32 task)
{
	const struct rhythm *loop =
		task < survey->cyclers.count ?
			survey->cyclers.at[task].rhythms.at :
			NULL;

	return loop && (loop->worst.count || survey->options.only) ? loop :
								     NULL;
}

bool survey_cycle_at(const struct survey *survey, u32 task, s64 ns,
		     struct cycle *cycle)
{
	const struct rhythm *loop = survey_loop(survey, task), *found;
	struct cycle_options options = survey->options;
	s64 reach_ns = cycle_ns(loop->worst.at) + 4 * loop->period_ns;
	struct survey *near = new_zeroed(struct survey, 1);

	options.near_ns = MAX(ns, 1);
	options.only = loop;
	options.doubts = (struct anomalies){};
	begin(near, survey->model, survey_replay(survey, ns - reach_ns),
	      options);
	near->knows_doubts = true;
	near->until_ns = ns + reach_ns;
	near->next_seq = NO_SEQ;
	survey_work(near, UINT64_MAX);
	found = survey_loop(near, task);
	if (found)
		*cycle = found->nearest;
	survey_free(near);
	return found;
}
