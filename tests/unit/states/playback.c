// SPDX-License-Identifier: MIT
#include "tests/unit/states/playback.h"

#include "convert/detect.h"
#include "lib/model/review.h"
#include "tests/unit/scratch.h"

/* Returns the descriptor of the log. */
static int import_text(const struct degraded *trace)
{
	struct scratch text = scratch_new();
	struct import import = { .path = "trace",
				 .file = text.path,
				 .log = -1 };
	FILE *file = must(fdopen(text.fd, "w+"));
	struct error err = {};
	int ret;

	degraded_write(trace, file);
	rewind(file);
	byte_reader_open(&import.in, fileno(file));
	ret = import_finish(&import, detect_and_import(&import, &err), &err);
	byte_reader_close(&import.in);
	fclose(file);
	check(ret > 0 && !import.flawed, "the import failed: %s\n%.*s",
	      err.text, (int)trace->story.count, trace->story.at);
	return import.log;
}

static void collect_changes(struct playback *playback)
{
	struct replay *replay = replay_new(playback->model);
	const struct step *step = replay_step(replay);
	bool more;

	do {
		more = replay_next(replay);
		array_for_each(change, &step->changes)
			*array_push(&playback->changes) = *change;
	} while (more);
	replay_free(replay);
}

static void list_tasks(struct playback *playback, struct recording *recording)
{
	for (u32 i = 0; i < model_task_count(playback->model); i++) {
		u32 tid = model_task(playback->model, i)->tid;

		*array_push(&playback->tasks) = (struct shown_task){
			{ ACT_NONE, NO_WHO },
			tid ? recording_slot(recording, tid) : MOST_TIDS
		};
	}
}

void playback_open(struct playback *playback, const struct degraded *trace)
{
	struct error err;
	char log[32];

	*playback = (struct playback){ .log = import_text(trace) };
	snprintf(log, sizeof(log), "/proc/self/fd/%d", playback->log);
	check(model_open(log, false, &playback->model, &err) >= 0, "%s",
	      err.text);
	model_review(playback->model);
	collect_changes(playback);
	list_tasks(playback, trace->recording);
	playback->start_ns =
		log_status(model_log(playback->model)).start_monotonic_ns;
	playback->end_ns = playback->start_ns + model_end_ns(playback->model);
	for (int i = 0; i < MOST_CPUS; i++)
		playback->cpus[i] = (struct shown_state){ ACT_UNKNOWN, NO_WHO };
}

void playback_close(struct playback *playback)
{
	model_close(playback->model);
	close(playback->log);
	free(playback->changes.at);
	free(playback->tasks.at);
}

s64 playback_next_ns(const struct playback *playback)
{
	if (playback->applied == playback->changes.count)
		return END_OF_TIME;
	return playback->start_ns + playback->changes.at[playback->applied].ns;
}

static void apply(struct playback *playback, const struct change *change)
{
	const struct track *track = model_track(playback->model, change->track);
	struct shown_state state = { change->activity, change->who };

	if (track->kind == TRACK_TASK) {
		playback->tasks.at[track->id].state = state;
	} else if (track->kind == TRACK_CPU) {
		if (state.who != NO_WHO && state.who != NO_TASK)
			state.who = model_task(playback->model, state.who)->tid;
		else
			state.who = state.activity == ACT_IDLE ? 0 : NO_WHO;
		playback->cpus[track->id] = state;
	}
}

void playback_advance(struct playback *playback, s64 ns)
{
	while (playback_next_ns(playback) <= ns)
		apply(playback, &playback->changes.at[playback->applied++]);
}
