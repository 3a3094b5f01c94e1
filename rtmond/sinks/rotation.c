// SPDX-License-Identifier: MIT
/* Writes one log after another.  Each event is in exactly one of them. */
#include "rtmond/config.h"
#include "rtmond/sinks/history.h"

static void begin_next(struct history *history)
{
	s64 length = history->outlet->config->rotate_ns;

	history_begin_log(history, LOG_NUMBERED, NULL);
	if (length)
		history->cutout.due = history_start(history) + length;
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
	struct cutout *cutout = &history->cutout;
	u64 size = history->outlet->config->rotate_bytes;
	bool complete = history_flushed(history, horizon);

	history_forget_until(
		history, MIN(horizon, cutout->to.on[RTMON_CLOCK_MONOTONIC]));
	if (complete)
		begin_next(history);
	if (size && log_writer_bytes(cutout->log.writer) >= size)
		cutout->due = 0;
}

static void rotation_finish(struct sink *sink)
{
	struct history *history = history_of(sink);
	u64 end = history->cutout.to.on[RTMON_CLOCK_MONOTONIC];

	if (history_is_writing(history) && end < history->latest.monotonic) {
		history_end_log(history);
		history_forget_until(history, end);
		begin_next(history);
	}
	history_end_log(history);
	history_close(history);
	free(history);
}

struct sink *rotating_sink_new(struct outlet *outlet)
{
	static const struct sink_ops ops = { rotation_sync, history_run,
					     rotation_flushed,
					     .finish = rotation_finish };
	struct history *history = new_zeroed(struct history, 1);

	history_open(history, &ops, outlet);
	return &history->sink;
}
