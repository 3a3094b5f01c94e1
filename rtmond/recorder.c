// SPDX-License-Identifier: MIT
#include "rtmond/recorder.h"

#include <poll.h>

#include "rtmond/classes.h"

/* Bounds what kill -9 or a power cut can take, and how far a follower lags. */
#define FLUSH_PERIOD_NS (200 * NSEC_PER_MSEC)
/* Early, since the rest of a buffer is what rides out a slow write. */
#define FLUSH_FILL_PERCENT 12

#define for_each_source(source, recorder)                                      \
	for (struct source *const *at_ = (recorder)->sources, *source;         \
	     at_ < (recorder)->sources + (recorder)->count && (source = *at_); \
	     at_++)

/* A source may find more that it lacks as it goes; each is said once. */
static void note_missing(struct recorder *recorder, const struct source *source)
{
	char *before = recorder->missing;

	if (!source->missing || (before && strstr(before, source->missing)))
		return;
	recorder->missing = new_string("%s%s%s", before ?: "",
				       before ? "; " : "", source->missing);
	free(before);
	report("%s", source->missing);
}

static int add_source(struct recorder *recorder, source_open_fn *open_source,
		      struct error *err)
{
	struct source *source;
	int ret = open_source(&recorder->recording, &source, err);

	if (ret < 0)
		return ret;
	recorder->sources[recorder->count++] = source;
	note_missing(recorder, source);
	if (open_source == user_source_open)
		recorder->environment = user_source_environment(source);
	return 0;
}

int recorder_open(struct recorder *recorder,
		  const struct recording_config *config, struct error *err)
{
	int ret = 0;

	*recorder = (struct recorder){
		.recording = { .config = config, .clock = clock_choose() }
	};
	if (config->kernel)
		ret = add_source(recorder, module_source_open, err);
	if (!ret && config->classes & CLASSES_OF_PROGRAMS)
		ret = add_source(recorder, user_source_open, err);
	if (!ret && config->classes & CLASSES_WITH_USER_CODE)
		ret = add_source(recorder, mapping_source_open, err);
	if (!ret && config->classes & BIT(CLASS_PROFILE))
		ret = add_source(recorder, sampler_source_open, err);
	if (!ret && config->classes & CLASSES_WITH_KERNEL_CODE)
		ret = add_source(recorder, kallsyms_source_open, err);
	return ret;
}

int recorder_start(struct recorder *recorder, struct log_writer *writer,
		   struct error *err)
{
	recording_begin(&recorder->recording, writer);
	recorder->flushed_at = recorder->recording.horizon;
	recorder->polled_at = recorder->flushed_at;
	for_each_source(source, recorder) {
		int ret = source->ops->start(source, err);

		if (ret < 0)
			return ret;
	}
	return 0;
}

static unsigned int fullest(const struct recorder *recorder)
{
	unsigned int fill = 0;

	for_each_source(source, recorder)
		fill = MAX(fill, source->fill);
	return fill;
}

static void flush(struct recorder *recorder)
{
	struct recording *recording = &recorder->recording;
	u64 began = clock_now(RTMON_CLOCK_MONOTONIC);
	u64 bytes = log_writer_bytes(recording->writer);
	u64 horizon = recorder->polled_at;

	recorder->flushed_fill = fullest(recorder);
	for_each_source(source, recorder) {
		source->ops->flush(source);
		if (source->complete_until)
			horizon = MIN(horizon, source->complete_until);
	}
	recording->horizon = MAX(recording->horizon, horizon);
	recorder->flushed_at = clock_now(RTMON_CLOCK_MONOTONIC);
	recording_write_flush(recording, recorder->flushed_at - began,
			      log_writer_bytes(recording->writer) - bytes);
}

static void poll_sources(struct recorder *recorder)
{
	recorder->polled_at = clock_now(RTMON_CLOCK_MONOTONIC);
	for_each_source(source, recorder)
		source->ops->poll(source);
}

static bool wait_for_work(const struct recorder *recorder, int fd, u64 deadline)
{
	struct pollfd fds[MAX_SOURCES + 1] = { { fd, POLLIN, 0 } };
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC);
	nfds_t count = 1;
	s64 ns;

	deadline = MIN(deadline, recorder->flushed_at + FLUSH_PERIOD_NS);
	for_each_source(source, recorder) {
		fds[count++] = (struct pollfd){ source->fd, POLLIN, 0 };
		if (source->poll_ns)
			deadline = MIN(deadline,
				       recorder->polled_at + source->poll_ns);
	}
	ns = MAX((s64)(deadline - now), 0);
	ppoll(fds, count,
	      &(struct timespec){ ns / NSEC_PER_SEC, ns % NSEC_PER_SEC }, NULL);
	return fds[0].revents;
}

bool recorder_step(struct recorder *recorder, int fd, u64 deadline)
{
	bool readable = wait_for_work(recorder, fd, deadline);

	poll_sources(recorder);
	if (fullest(recorder) >= FLUSH_FILL_PERCENT ||
	    recorder->polled_at >= recorder->flushed_at + FLUSH_PERIOD_NS)
		flush(recorder);
	return readable;
}

struct progress recorder_progress(const struct recorder *recorder)
{
	const struct recording *recording = &recorder->recording;
	struct progress progress = {
		.elapsed_ns = (s64)(recorder->polled_at -
				    recording->start[RTMON_CLOCK_MONOTONIC]),
		.bytes = log_writer_bytes(recording->writer),
		.events = recording->own_events,
		.fill = recorder->flushed_fill,
	};

	for_each_source(source, recorder) {
		progress.events += source->events;
		progress.dropped += source->dropped;
	}
	return progress;
}

/* The kernel's source stops last, so that every other event has its context. */
void recorder_stop(struct recorder *recorder)
{
	poll_sources(recorder);
	for (size_t i = recorder->count; i--;)
		recorder->sources[i]->ops->stop(recorder->sources[i]);
	recording_sync(&recorder->recording);
	/* Not logged: nothing records what this one disturbs. */
	for_each_source(source, recorder) {
		source->ops->flush(source);
		note_missing(recorder, source);
	}
	log_write_end(recorder->recording.writer);
}

void recorder_summarize(const struct recorder *recorder)
{
	for_each_source(source, recorder)
		if (source->summary)
			report("%s", source->summary);
}

void recorder_close(struct recorder *recorder)
{
	for_each_source(source, recorder)
		source->ops->close(source);
	free(recorder->missing);
	recorder->count = 0;
	recorder->missing = NULL;
}
