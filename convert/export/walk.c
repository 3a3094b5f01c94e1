// SPDX-License-Identifier: MIT
#include "convert/export/walk.h"

#include "lib/base/io.h"
#include "lib/base/limit.h"
#include "convert/export/slices.h"

#define FLUSH_SIZE (256 * 1024UL)
#define LOSS_LIMIT (1 << 20)

static void take_parent(const struct log_record *note, void *parents)
{
	const struct rec_task *task = note->data;

	if (note->id == EV_TASK && task->parent != NO_TID &&
	    map_get(parents, task->pid) == MAP_NONE)
		map_put(parents, task->pid, task->parent);
}

void walk_init(struct walk *walk, const struct export_job *job, int fd,
	       const struct walk_ops *ops)
{
	*walk = (struct walk){
		.model = job->model,
		.symbols = job->symbols,
		.job = job,
		.from_ns = MAX(job->from_ns, 0),
		.to_ns = MIN(job->to_ns, model_end_ns(job->model)),
		.redacted = log_fact(model_log(job->model), FACT_REDACTED),
		.ops = ops,
		.fd = fd,
	};
	walk->ns = walk->from_ns;
	log_for_each_note(model_log(walk->model), 0, take_parent,
			  &walk->parents);
}

u32 walk_parent_pid(const struct walk *walk, u32 task)
{
	return map_get(&walk->parents, model_task(walk->model, task)->pid);
}

struct state walk_task_state(const struct walk *walk, u32 task)
{
	u32 track = model_task(walk->model, task)->track;

	return track < walk->states.count ? walk->states.at[track] :
					    (struct state){ .who = NO_WHO };
}

static void introduce_strangers(struct walk *walk)
{
	array_for_each(task, &walk->strangers)
		if (walk_task_state(walk, *task).activity != ACT_NONE)
			walk->ops->task(walk, *task);
	walk->strangers.count = 0;
}

static void meet(struct walk *walk, u32 task)
{
	if (walk->begun && walk->ops->task && is_thread(walk->model, task))
		*array_push(&walk->strangers) = task;
}

static void begin(struct walk *walk)
{
	walk->begun = true;
	walk->ns = walk->from_ns;
	for (u32 task = 0; task < model_task_count(walk->model); task++)
		meet(walk, task);
	introduce_strangers(walk);
	for (int cpu = 0; cpu < walk->occupants.count; cpu++)
		if (walk->occupants.at[cpu] != NO_TASK && walk->ops->hand_over)
			walk->ops->hand_over(walk, cpu,
					     walk->occupants.at[cpu]);
	slices_begin(walk);
	array_for_each(loss, &walk->losses) {
		walk->ops->event(walk, &(*loss)->event, false);
		free(*loss);
	}
}

static void advance(struct walk *walk, s64 ns)
{
	if (!walk->begun && ns >= walk->from_ns)
		begin(walk);
	if (walk->begun && ns > walk->ns) {
		introduce_strangers(walk);
		walk->ns = ns;
	}
}

/* Returns whether that is news. */
static bool occupy(struct walk *walk, int cpu, u32 task)
{
	while (walk->occupants.count <= cpu)
		*array_push(&walk->occupants) = NO_TASK;
	if (walk->occupants.at[cpu] == task)
		return false;
	walk->occupants.at[cpu] = task;
	return true;
}

static void hand_over(struct walk *walk, int cpu, u32 task)
{
	if (occupy(walk, cpu, task) && walk->begun && walk->ops->hand_over)
		walk->ops->hand_over(walk, cpu, task);
}

static void leave_state(struct walk *walk, u32 task, struct state state)
{
	state.since_ns = MAX(state.since_ns, walk->from_ns);
	if (walk->begun && walk->ops->leave_state &&
	    state.since_ns < walk->ns && is_thread(walk->model, task))
		walk->ops->leave_state(walk, task, &state);
}

static void follow_task(struct walk *walk, u32 task,
			const struct change *change, const struct event *event)
{
	bool is_other = event && event->other == task;

	leave_state(walk, task, change->before);
	if (change->before.activity == ACT_NONE &&
	    !(is_other && event->record.id == EV_FORK))
		meet(walk, task);
	if (is_on_cpu(change->activity) && !(is_other && is_cpu_switch(event) &&
					     event->record.cpu == change->who))
		hand_over(walk, change->who, task);
}

static void follow(struct walk *walk, const struct step *step,
		   const struct change *change, const struct event *event)
{
	const struct track *track = model_track(walk->model, change->track);

	advance(walk, change->ns);
	while (walk->states.count <= change->track)
		*array_push(&walk->states) = (struct state){ .who = NO_WHO };
	walk->states.at[change->track] =
		(struct state){ change->ns, change->who, change->activity };
	if (track->kind == TRACK_TASK)
		follow_task(walk, track->id, change, event);
	else if (track->kind == TRACK_CPU && (change->activity == ACT_LOST ||
					      change->activity == ACT_UNKNOWN))
		hand_over(walk, track->id, NO_TASK);
	if (walk->ops->open)
		slices_follow(walk, step, change, event);
}

static bool reaches_in(const struct walk *walk, const struct event *event)
{
	const struct rec_dropped *dropped = event->record.data;

	return event->record.id == EV_DROPPED &&
	       log_clock_to_ns(model_log(walk->model), &event->record,
			       dropped->to_ns) >= walk->from_ns;
}

static void take_event(struct walk *walk, const struct event *event)
{
	const struct rec_fork *fork = event->record.data;

	advance(walk, event->record.ns);
	if (event->record.id == EV_FORK && !fork->thread)
		map_put(&walk->parents, fork->child, event->record.pid);
	if (is_cpu_switch(event))
		occupy(walk, event->record.cpu, event->other);
	if (walk->begun) {
		introduce_strangers(walk);
		walk->ops->event(walk, event, walk->in_slice);
	} else if (reaches_in(walk, event)) {
		limit_enforce(walk->losses.count, LOSS_LIMIT,
			      "losses at one time");
		*array_push(&walk->losses) = keep_event(walk->model, event);
	}
}

/* Returns whether there may be more. */
static bool take_step(struct walk *walk, struct replay *replay)
{
	const struct event *event = replay_next(replay);
	const struct step *step = replay_step(replay);

	walk->in_slice = false;
	array_for_each(change, &step->changes) {
		bool with_event = event && event->record.ns == change->ns;

		if (change->ns > walk->job->to_ns)
			return false;
		follow(walk, step, change, with_event ? event : NULL);
	}
	if (!event || event->record.ns > walk->job->to_ns)
		return false;
	take_event(walk, event);
	return true;
}

void walk_run(struct walk *walk)
{
	struct replay *replay = replay_new(walk->job->model);

	while (!walk->error && take_step(walk, replay))
		if (walk->out.count >= FLUSH_SIZE)
			walk_flush(walk);
	advance(walk, walk->to_ns);
	introduce_strangers(walk);
	slices_end(walk);
	for (u32 task = 0; task < model_task_count(walk->model); task++)
		leave_state(walk, task, walk_task_state(walk, task));
	replay_free(replay);
}

void walk_flush(struct walk *walk)
{
	if (!walk->error && walk->out.count)
		walk->error =
			io_write_all(walk->fd, walk->out.at, walk->out.count);
	text_clear(&walk->out);
}

int walk_finish(struct walk *walk, struct error *err)
{
	const char *path = walk->job->output;

	walk_flush(walk);
	text_free(&walk->out);
	free(walk->states.at);
	free(walk->occupants.at);
	free(walk->strangers.at);
	free(walk->losses.at);
	map_free(&walk->parents);
	if (!walk->error)
		return 0;
	return error_set(err, walk->error, "cannot write %s: %m",
			 strcmp(path, "-") ? path : "standard output");
}
