/* SPDX-License-Identifier: MIT */
/* The thread that does a backlog's jobs, and so waits for the disk or the pipe. */
#ifndef RTMOND_SINKS_FILE_WRITER_H
#define RTMOND_SINKS_FILE_WRITER_H

#include "lib/base/cpulist.h"
#include "rtmond/sinks/backlog.h"
#include "rtmond/sinks/syncer.h"

/* The size of a table that is indexed by LOG_SLOT(). */
#define LOG_SLOTS (MAX_CPUS - LOG_NUMBERED)
#define LOG_SLOT(which) ((which)-LOG_NUMBERED)

struct file_writer {
	struct file_set set;
	struct backlog backlog;
	struct syncer syncer;
	pthread_t thread;
	unsigned int next_number;
	bool has_cleared_cpus;
	struct log_file *open[LOG_SLOTS];

	/* The CLOCK_MONOTONIC at which a write to a stream began, or 0 in none. */
	_Atomic u64 blocked_since;
};

/*
 * The set and the backlog must be ready.  JOB_END ends the thread and the
 * syncer.
 */
int file_writer_start(struct file_writer *writer, struct error *err);

#endif
