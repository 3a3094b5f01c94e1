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

	pthread_mutex_t lock; /* held to set @error and @cause */
	atomic_int error; /* the first that ends the recording */
	struct error cause;

	/* Only the syncer uses these, until it has ended. */
	ARRAY(char *) paths; /* of the finished logs that have no number */
	unsigned int numbered; /* how many were saved */
	unsigned int unsaved; /* snapshots that could not be saved */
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

	/* The writer thread sets these. */
	u64 space; /* what may be written before the disk is asked again */
	_Atomic u64 written;

	/* The syncer thread uses these. */
	u64 synced;
	bool is_closed; /* nothing more will be written */
};

/*
 * A failure is kept in the file.  Unless the log is a snapshot, it is kept in
 * the set too, and so ends the recording.
 */
struct log_file *log_file_open(struct file_set *set, int which,
			       unsigned int number);
/*
 * This changes @parts.  If it knows that not all will fit, it writes only whole
 * parts.
 */
void log_file_write(struct log_file *file, struct iovec *parts, int count);

/* The syncer calls these two, so that they never hold up the writer. */
void log_file_sync(struct log_file *file);
/* Syncs, closes, announces and frees @file. */
void log_file_finish(struct log_file *file);

#endif
