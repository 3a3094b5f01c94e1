// SPDX-License-Identifier: MIT
/* Builds the index, a slice of time at a time. */
#include "viewer/index/internal.h"

#define STEPS_PER_CLOCK_READ 2048
/* Checkpoints are this far apart, so a seek replays half as many on average. */
#define CHECKPOINT_EVENTS 16384UL
/* With thousands of tasks, checkpoints must be rarer, or they outgrow the log. */
#define CHECKPOINT_BYTES_PER_EVENT 8

static void try_checkpoint(struct index *index, const struct event *event)
{
	struct index_checkpoint checkpoint = { .ns = event->record.ns,
					       .seq = event->seq + 1 };
	size_t size;
	void *saved = replay_save(index->build_replay, &size);

	if (!saved)
		return;
	checkpoint.offset = store_append(&index->store, saved, size);
	checkpoint.size = size;
	free(saved);
	*array_push(&index->build_checkpoints) = checkpoint;
	index->checkpoint_due =
		checkpoint.seq +
		MAX(MAX(CHECKPOINT_EVENTS, size / CHECKPOINT_BYTES_PER_EVENT),
		    model_track_count(index->model) / 2);
}

static void stop_building(struct index *index)
{
	replay_free(index->build_replay);
	builder_free(index->builder);
	index->build_replay = NULL;
	index->builder = NULL;
}

static void start_building(struct index *index)
{
	stop_building(index);
	index->build_replay = replay_new(index->model);
	index->builder = builder_new(index->model, &index->store);
	index->checkpoint_due = CHECKPOINT_EVENTS;
	index->build_checkpoints.count = 0;
	*array_push(&index->build_checkpoints) =
		(struct index_checkpoint){ .ns = -1 };
}

static void count_loss(struct index_status *status, const struct event *event)
{
	u64 count = record_dropped_count(event->record.data);

	status->dropped += count;
	status->dropped_uncounted |= !count;
}

/* Returns false at the end of what the log has. */
static bool take_steps(struct index *index)
{
	const struct step *step = replay_step(index->build_replay);

	for (int i = 0; i < STEPS_PER_CLOCK_READ; i++) {
		const struct event *event = replay_next(index->build_replay);

		builder_add(index->builder, step, event);
		if (unlikely(!event))
			return false;
		if (unlikely(event->record.id == EV_DROPPED) &&
		    !index->revising)
			count_loss(&index->status, event);
		if (unlikely(event->seq >= index->checkpoint_due))
			try_checkpoint(index, event);
	}
	return true;
}

/* If the log's later events correct its earlier states, it is indexed again. */
static bool build_on(struct index *index)
{
	if (take_steps(index))
		return true;
	if (!replay_is_outdated(index->build_replay))
		return false;
	start_building(index);
	index->revising = true;
	index->status.done = false;
	return true;
}

static void forget_reading(struct index *index)
{
	index->checkpoints.count = 0;
	replay_restore(index->reader.replay, NULL);
	index->reader = (struct leaf_reader){ .replay = index->reader.replay,
					      .passed_ns = -1 };
	index->last_leaf.first_ns = NO_TIME;
	replay_restore(index->page_replay, NULL);
	index->page_replay_seq = 0;
	for (int i = 0; i < PAGES; i++)
		index->pages[i].events.count = 0;
}

static void publish_checkpoints(struct index *index)
{
	while (index->checkpoints.count < index->build_checkpoints.count) {
		size_t next = index->checkpoints.count;

		*array_push(&index->checkpoints) =
			index->build_checkpoints.at[next];
	}
}

static void publish(struct index *index, bool caught_up)
{
	struct index_status *status = &index->status;

	/* The first index stays on show until the second is whole. */
	if (index->revising && !caught_up)
		return;
	if (index->revising)
		forget_reading(index);
	status->revised = index->revising;
	builder_forest(index->builder, &index->forest);
	publish_checkpoints(index);
	status->done = caught_up;
	status->events = index->forest.events;
	status->percent =
		caught_up ? 100 : MIN(99, replay_percent(index->build_replay));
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
	index->status.done = index->status.failed = true;
	/* A followed log may have stood at 100%, but now not all of it is shown. */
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
	s64 began = index_now_ns();
	bool more;
	int ret;

	if (!index->build_replay || index_is_invalid(index) ||
	    (index->status.done && !model_refresh(index->model)))
		return 0;
	do
		more = build_on(index);
	while (more && index_now_ns() - began < budget_ns &&
	       !index_is_invalid(index));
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
	index->status.done = !index->build_replay;
}

bool index_is_invalid(const struct index *index)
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
	if (!index->status.cached)
		start_building(index);
	publish_checkpoints(index);
	index->reader = (struct leaf_reader){ .replay = replay_new(model),
					      .passed_ns = -1 };
	index->last_leaf.first_ns = NO_TIME;
	index->page_replay = replay_new(model);
	return index;
}

void index_close(struct index *index)
{
	if (!index)
		return;
	stop_building(index);
	cache_close(index);
	store_free(&index->store);
	replay_free(index->reader.replay);
	free(index->last_leaf.changes.at);
	replay_free(index->page_replay);
	for (int i = 0; i < PAGES; i++) {
		free(index->pages[i].events.at);
		free(index->pages[i].data.at);
	}
	free(index->forest.roots.at);
	free(index->checkpoints.at);
	free(index->build_checkpoints.at);
	free(index);
}
