/* SPDX-License-Identifier: MIT */
/*
 * The output that writes logs to files.  It only adds to a backlog, so the
 * thread that calls it waits for the disk only when that is full, and never
 * beyond the stop.
 */
#ifndef RTMOND_SINKS_FILES_H
#define RTMOND_SINKS_FILES_H

#include "rtmond/core/report.h"
#include "rtmond/sinks/file_writer.h"

#define NO_DEADLINE UINT64_MAX

/* Reads one signal, and returns whether it asks for the stop. */
typedef bool signal_fn(void *owner);

struct files_owner {
	int signal_fd;
	signal_fn *take_signal;
	void *arg;
	s64 duration_ns; /* of the recording, or 0 */
	bool quiet;
};

struct files {
	struct log_output output;
	struct files_owner owner;
	struct file_writer writer;
	u64 hold; /* bytes, or 0 */
	bool is_committed;
	/* These are on CLOCK_MONOTONIC. */
	u64 stop_at; /* or NO_DEADLINE */
	u64 ended_at; /* or NO_DEADLINE */
	u64 interrupted_at; /* by the first signal to stop; or 0 */
	u64 signalled_at; /* when a write found a signal waiting; or 0 */
	bool open[LOG_SLOTS];
};

/*
 * Fails if the logs could not be written later.  It takes the backlog's memory,
 * but changes no file.
 */
struct files *files_new(const struct file_options *options,
			const struct files_owner *owner, struct error *err);

/*
 * Call this once the recording has started: older logs may then be moved aside.
 * Writes to @ready_fd, unless that is -1, once the open logs have their files.
 */
void files_commit(struct files *files, int ready_fd);

/* Call this before the last writes, which must not wait with probes attached. */
void files_note_end(struct files *files);
/* The user has asked for the stop, so a reader that stalls is not waited for. */
void files_note_stop(struct files *files);

bool files_are_full(struct files *files);

static inline void files_report_full(void)
{
	report_line("stopping, with as much held in memory as --hold allows");
}

/*
 * Waits until all is on the disk, and frees @files.  If @progress is not NULL
 * and all went well, says where the logs went, and how to view them.
 */
int files_finish(struct files *files, const struct recording_progress *progress,
		 struct error *err);

#endif
