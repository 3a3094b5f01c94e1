// SPDX-License-Identifier: MIT
/* Saves and restores a replay, without its dead tasks and its empty tracks. */
#include "lib/model/machine.h"

/* After this header come the CPUs, schedules, requests, tasks, tracks and log mark. */
struct replay_checkpoint {
	struct replay_position at;
	u32 cpus;
	u32 schedules;
	u32 requests;
	u32 all_tasks;
	u32 tasks;
	u32 tracks;
};

struct saved_task {
	struct task_state state;
	u32 id;
};

struct saved_track {
	s64 since_ns;
	s64 who;
	u32 track;
	u32 activity;
};

static void *put(void *to, const void *from, size_t size)
{
	return size ? mempcpy(to, from, size) : to;
}

static void *save_tasks(const struct replay *replay, struct saved_task *saved)
{
	for (u32 id = 0; id < replay->tasks.count; id++)
		if (replay->tasks.at[id].live)
			*saved++ =
				(struct saved_task){ replay->tasks.at[id], id };
	return saved;
}

static void *save_tracks(const struct replay *replay, struct saved_track *saved)
{
	for (u32 track = 0; track < replay->tracks.count; track++) {
		const struct state *state = &replay->tracks.at[track];

		if (state->activity != ACT_NONE)
			*saved++ = (struct saved_track){ state->since_ns,
							 state->who, track,
							 state->activity };
	}
	return saved;
}

static struct replay_checkpoint count_parts(const struct replay *replay)
{
	struct replay_checkpoint head = { .at = replay->at,
					  .cpus = replay->cpus.count,
					  .schedules = replay->schedules.count,
					  .requests = replay->requests.count,
					  .all_tasks = replay->tasks.count };

	array_for_each(task, &replay->tasks)
		head.tasks += task->live;
	array_for_each(state, &replay->tracks)
		head.tracks += state->activity != ACT_NONE;
	return head;
}

void *replay_save(const struct replay *replay, size_t *size)
{
	size_t cpus = replay->cpus.count * sizeof(*replay->cpus.at);
	size_t schedules =
		replay->schedules.count * sizeof(struct frame_schedule);
	size_t requests = replay->requests.count * sizeof(*replay->requests.at);
	struct replay_checkpoint head;
	struct log_mark *mark;
	void *saved, *at;

	if (replay->next != replay->count)
		return NULL;
	head = count_parts(replay);
	mark = log_mark(replay->cursor);
	*size = sizeof(head) + cpus + schedules + requests +
		head.tasks * sizeof(struct saved_task) +
		head.tracks * sizeof(struct saved_track) + log_mark_size(mark);
	saved = must(malloc(*size));
	at = put(saved, &head, sizeof(head));
	at = put(at, replay->cpus.at, cpus);
	at = put(at, replay->schedules.at, schedules);
	at = put(at, replay->requests.at, requests);
	at = save_tracks(replay, save_tasks(replay, at));
	put(at, mark, log_mark_size(mark));
	free(mark);
	return saved;
}

static const void *restore_tasks(struct replay *replay,
				 const struct replay_checkpoint *head,
				 const struct saved_task *saved)
{
	while (replay->tasks.count < head->all_tasks)
		*array_push(&replay->tasks) = dead_task;
	for (u32 i = 0; i < head->tasks; i++, saved++) {
		replay->tasks.at[saved->id] = saved->state;
		task_enter_maps(replay, saved->id);
	}
	return saved;
}

static const void *restore_tracks(struct replay *replay,
				  const struct replay_checkpoint *head,
				  const struct saved_track *saved)
{
	replay_grow_tracks(replay);
	for (u32 i = 0; i < head->tracks; i++, saved++)
		replay->tracks.at[saved->track] =
			(struct state){ saved->since_ns, saved->who,
					saved->activity };
	return saved;
}

static void reset(struct replay *replay)
{
	if (replay->model->reviewer == replay)
		replay->model->reviewer = NULL;
	replay->at = (struct replay_position){};
	replay->step.changes.count = 0;
	replay->tracks.count = 0;
	replay->cpus.count = 0;
	replay->schedules.count = 0;
	replay->tasks.count = 0;
	replay->requests.count = 0;
	replay->next = 0;
	replay->count = 0;
	map_clear(&replay->tids);
	map_clear(&replay->ns_tids);
}

void replay_restore(struct replay *replay, const void *checkpoint)
{
	const struct replay_checkpoint *head = checkpoint;
	const struct cpu_state *cpu;
	const struct frame_schedule *schedule;
	const struct disk_request *request;

	reset(replay);
	if (!head) {
		log_seek(replay->cursor, NULL);
		return;
	}
	replay->at = head->at;
	for (cpu = (const void *)(head + 1); replay->cpus.count < head->cpus;
	     cpu++)
		*array_push(&replay->cpus) = *cpu;
	for (schedule = (const void *)cpu;
	     replay->schedules.count < head->schedules; schedule++)
		*array_push(&replay->schedules) = *schedule;
	for (request = (const void *)schedule;
	     replay->requests.count < head->requests; request++)
		*array_push(&replay->requests) = *request;
	log_seek(replay->cursor,
		 restore_tracks(replay, head,
				restore_tasks(replay, head,
					      (const void *)request)));
}
