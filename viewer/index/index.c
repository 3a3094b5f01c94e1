// SPDX-License-Identifier: MIT
/* Builds the index, a slice of time at a time. */
#include "viewer/index/private.h"

#define STEPS_PER_CLOCK_READ 2048
/* A seek replays half of this on average. */
#define LANDMARK_EVENTS 16384UL
/* With thousands of tasks, landmarks must be rarer or outweigh the log. */
#define LANDMARK_BYTES_PER_EVENT 8

static void try_landmark(struct index *index, const struct event *event)
{
	struct landmark landmark = { .ns = event->record.ns,
				     .seq = event->seq + 1 };
	size_t size;
	void *checkpoint = replay_save(index->leader, &size);

	if (!checkpoint)
		return;
	landmark.offset = store_append(&index->store, checkpoint, size);
	landmark.size = size;
	free(checkpoint);
	*array_push(&index->landmarks) = landmark;
	index->landmark_due =
		landmark.seq +
		MAX(MAX(LANDMARK_EVENTS, size / LANDMARK_BYTES_PER_EVENT),
		    model_track_count(index->model) / 2);
}

/* Returns false at the end of what the log has. */
static bool take_steps(struct index *index)
{
	const struct step *step = replay_step(index->leader);

	for (int i = 0; i < STEPS_PER_CLOCK_READ; i++) {
		const struct event *event = replay_next(index->leader);

		builder_add(index->builder, step, event);
		if (unlikely(!event))
			return false;
		if (unlikely(event->record.id == EV_DROPPED)) {
			u64 count = dropped_count(event->record.data);

			index->status.dropped += count;
			index->status.dropped_uncounted |= !count;
		}
		if (unlikely(event->seq >= index->landmark_due))
			try_landmark(index, event);
	}
	return true;
}

static void stop_building(struct index *index)
{
	replay_free(index->leader);
	builder_free(index->builder);
	index->leader = NULL;
	index->builder = NULL;
	index->status.done = true;
}

static void publish(struct index *index, bool caught_up)
{
	struct index_status *status = &index->status;

	builder_forest(index->builder, &index->forest);
	index->landmarks_ready = index->landmarks.count;
	status->done = caught_up;
	status->events = index->forest.events;
	status->percent = caught_up ? 100 :
				      MIN(99, replay_percent(index->leader));
	status->indexed_ns = caught_up ? model_end_ns(index->model) :
					 index->forest.open_ns;
	status->clock_in_doubt =
		anomalies_worst(log_anomalies(model_log(index->model)));
	status->damaged_chunks =
		log_status(model_log(index->model)).damaged_chunks;
}

static int fail(struct index *index, int code, struct error *err)
{
	const struct store *store = &index->store;

	stop_building(index);
	index->status.failed = true;
	/* A followed log was all there at the last look. */
	index->status.percent = MIN(index->status.percent, 99);
	if (!store->disk_error)
		return error_set(err, code, "cannot be indexed: %m");
	return error_set(
		err, store->disk_error,
		"has an index too large for memory; set XDG_CACHE_HOME to a place with room (%s: %m)",
		index->cache.path ?: "no cache");
}

int index_work(struct index *index, s64 budget_ns, struct error *err)
{
	s64 began = now_ns();
	bool more;
	int ret;

	if (!index->leader || index_is_spoilt(index) ||
	    (index->status.done && !model_refresh(index->model)))
		return 0;
	do
		more = take_steps(index);
	while (more && now_ns() - began < budget_ns && !index_is_spoilt(index));
	if (!more)
		builder_flush(index->builder);

	ret = store_publish(&index->store);
	if (ret < 0)
		return fail(index, ret, err);
	publish(index, !more);
	if (!more && !index->model->growing) {
		stop_building(index);
		cache_save(index);
	}
	return 1;
}

void index_stop_following(struct index *index)
{
	model_stop_following(index->model);
	index->status.done = !index->leader;
}

bool index_is_spoilt(const struct index *index)
{
	return index->store.damaged || log_has_changed(index->model->log);
}

struct index_status index_status(const struct index *index)
{
	return index->status;
}

struct index *index_open(struct model *model, enum index_source source)
{
	struct index *index = new_zeroed(struct index, 1);

	index->model = model;
	cache_open(index, source);
	if (!index->status.cached) {
		index->leader = replay_new(model);
		index->builder = builder_new(model, &index->store);
		index->landmark_due = LANDMARK_EVENTS;
		*array_push(&index->landmarks) = (struct landmark){ .ns = -1 };
	}
	index->landmarks_ready = index->landmarks.count;
	index->walk =
		(struct walk){ .replay = replay_new(model), .passed_ns = -1 };
	index->kept.first_ns = NO_TIME;
	index->pager = replay_new(model);
	return index;
}

void index_close(struct index *index)
{
	if (!index)
		return;
	stop_building(index);
	cache_close(index);
	store_free(&index->store);
	replay_free(index->walk.replay);
	free(index->kept.changes.at);
	replay_free(index->pager);
	for (int i = 0; i < PAGES; i++) {
		free(index->pages[i].events.at);
		free(index->pages[i].data.at);
	}
	free(index->forest.roots.at);
	free(index->landmarks.at);
	free(index);
}
