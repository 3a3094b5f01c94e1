/* SPDX-License-Identifier: MIT */
/*
 * Picks a recording's sources and its sink, and drives them from their opening
 * to the end mark.  Both the service and a standalone recording use it.
 */
#ifndef RTMOND_RECORDER_RECORDER_H
#define RTMOND_RECORDER_RECORDER_H

#include "rtmond/core/report.h"
#include "rtmond/recorder/losses.h"
#include "rtmond/sources/source.h"

#define MAX_SOURCES 5

struct recorder {
	struct recording recording;
	struct source *sources[MAX_SOURCES];
	size_t count;
	struct source *user; /* or NULL */
	struct log_output *output;
	char *missing; /* what the sources cannot record, or NULL */
	u64 polled_at; /* on CLOCK_MONOTONIC */
	u64 flushed_at;
	u64 deadline;
	unsigned int flush_fill; /* in percent */
	unsigned int flushed_fill;
	bool is_behind; /* the sink has more to write than the output has taken */
	struct losses losses;
};

/* The memory that the CPUs' buffers take. */
u64 recorder_buffer_bytes(const struct recording_config *config);

/* recorder_close() follows, whether or not this succeeds. */
int recorder_open(struct recorder *recorder,
		  const struct recording_config *config, struct error *err);
int recorder_open_logs(struct recorder *recorder, struct log_output *output,
		       struct error *err);
int recorder_start(struct recorder *recorder, struct error *err);

/*
 * Sleeps until the sources need attention, @fd is readable or the time is up,
 * and attends to them.  Returns whether @fd is readable.
 */
bool recorder_step(struct recorder *recorder, int fd);

/* Writes everything up to now. */
void recorder_flush(struct recorder *recorder);
/* Returns false unless the recording is a flight recorder. */
bool recorder_trigger(struct recorder *recorder, u8 cause);

/* Returns the output's error, if it has had one. */
int recorder_check(const struct recorder *recorder, struct error *err);

static inline bool recorder_is_done(const struct recorder *recorder)
{
	return recorder->polled_at >= recorder->deadline ||
	       recorder->output->error;
}

/* Returns how full the fullest buffer was at the last poll, in percent. */
unsigned int recorder_fill(const struct recorder *recorder);
struct recording_progress recorder_progress(const struct recorder *recorder);

/* Writes all that is left, and the end mark. */
void recorder_stop(struct recorder *recorder);
/* Prints the sources' lines of the closing summary, and advice on any loss. */
void recorder_summarize(const struct recorder *recorder);
void recorder_close(struct recorder *recorder);

#endif
