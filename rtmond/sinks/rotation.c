// SPDX-License-Identifier: MIT
/* Writes one log after another.  Each event is in exactly one of them. */
#include "rtmond/core/config.h"
#include "rtmond/sinks/history.h"
#include "rtmond/sinks/sinks.h"

static void begin_next(struct history *history)
{
	s64 length = history->output->config->rotate_ns;

	history_begin_log(history, LOG_NUMBERED, NULL);
	if (length)
		history->segment.due = history_start(history) + length;
}

static void rotation_sync(struct sink *sink, const struct rec_sync *sync)
{
	history_sync(sink, sync);
	if (!history_is_writing(history_of(sink)))
		begin_next(history_of(sink));
}

/* What comes while a log waits for its last events is kept for the next. */
static void rotation_flushed(struct sink *sink, u64 horizon)
{
	struct history *history = history_of(sink);
	struct segment *segment = &history->segment;
	u64 size = history->output->config->rotate_bytes;
	bool complete = history_flushed(history, horizon);

	history_forget_until(
		history, MIN(horizon, segment->to.on[RTMON_CLOCK_MONOTONIC]));
	if (complete)
		begin_next(history);
	if (size && log_writer_bytes(segment->log.writer) >= size)
		segment->due = 0;
}

static void rotation_finish(struct sink *sink)
{
	struct history *history = history_of(sink);
	u64 end = history->segment.to.on[RTMON_CLOCK_MONOTONIC];

	if (history_is_writing(history) && end < history->latest.monotonic) {
		history_end_log(history);
		history_forget_until(history, end);
		begin_next(history);
	}
	history_end_log(history);
	history_close(history);
	free(history);
}

struct sink *rotating_sink_new(struct log_output *output)
{
	static const struct sink_ops ops = { rotation_sync, history_run,
					     rotation_flushed,
					     .finish = rotation_finish };
	struct history *history = new_zeroed(struct history, 1);

	history_open(history, &ops, output);
	return &history->sink;
}
