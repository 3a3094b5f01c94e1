/* SPDX-License-Identifier: MIT */
/* Drives the sources of one recording, from their opening to the end mark. */
#ifndef RTMOND_RECORDER_H
#define RTMOND_RECORDER_H

#include "rtmond/report.h"
#include "rtmond/sources/source.h"

#define MAX_SOURCES 5

struct recorder {
	struct recording recording;
	struct source *sources[MAX_SOURCES];
	size_t count;
	const char *environment; /* for a command, or NULL */
	char *missing; /* what the sources cannot record, or NULL */
	u64 polled_at; /* on CLOCK_MONOTONIC */
	u64 flushed_at;
	unsigned int flushed_fill;
};

/* recorder_close() follows, whether or not this succeeds. */
int recorder_open(struct recorder *recorder,
		  const struct recording_config *config, struct error *err);
int recorder_start(struct recorder *recorder, struct log_writer *writer,
		   struct error *err);

/*
 * Sleeps until the sources need attention, @fd is readable or CLOCK_MONOTONIC
 * reaches @deadline, and attends to them.  Returns whether @fd is readable.
 */
bool recorder_step(struct recorder *recorder, int fd, u64 deadline);

struct progress recorder_progress(const struct recorder *recorder);

/* Writes all that is left, and the end mark. */
void recorder_stop(struct recorder *recorder);
/* Reports what the sources have to add to the closing summary. */
void recorder_summarize(const struct recorder *recorder);
void recorder_close(struct recorder *recorder);

#endif
