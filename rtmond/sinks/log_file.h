/* SPDX-License-Identifier: MIT */
/*
 * One log's file, from its creation until it is safe on the disk.  Each of these
 * calls may wait for the disk, so the thread that drains events makes none.
 */
#ifndef RTMOND_SINKS_LOG_FILE_H
#define RTMOND_SINKS_LOG_FILE_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "rtmond/sinks/destination.h"

/* What a recording's files share. */
struct file_set {
	struct destination destination;
	bool quiet;

	pthread_mutex_t lock; /* for setting the next two */
	atomic_int error; /* the first that ends the recording */
	struct error cause;

	/* These are the syncer's until it has ended. */
	ARRAY(char *) paths; /* of the finished logs that have no number */
	unsigned int numbered; /* how many were saved */
	unsigned int unsaved; /* snapshots that could not be */
};

struct log_file {
	TAILQ_ENTRY(log_file) next;
	struct file_set *set;
	int which;
	unsigned int number;
	char *path;
	int fd; /* or a negative errno */
	bool is_stream; /* a pipe or a device: it has no disk of ours behind it */
	bool is_named; /* we made it in the destination's directory */
	bool is_whole; /* it has been given its end */
	atomic_int error;
	struct error cause;

	/* The writer's */
	u64 space; /* what may be written before the disk is asked again */
	_Atomic u64 written;

	/* The syncer's */
	u64 synced;
	bool is_closed; /* nothing more will be written */
};

/* A failure stays in the file, and in the set unless it is only a snapshot's. */
struct log_file *log_file_open(struct file_set *set, int which,
			       unsigned int number);
/* Changes @parts.  Writes only whole ones, if it knows that not all will fit. */
void log_file_write(struct log_file *file, struct iovec *parts, int count);

/* These two are for another thread than the writer's. */
void log_file_sync(struct log_file *file);
/* Syncs, closes, announces and frees it. */
void log_file_finish(struct log_file *file);

#endif
