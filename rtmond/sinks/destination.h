/* SPDX-License-Identifier: MIT */
/*
 * Where a recording's files go.  It is examined before anything is recorded, and
 * changed only when a log is created.
 */
#ifndef RTMOND_SINKS_DESTINATION_H
#define RTMOND_SINKS_DESTINATION_H

#include "rtmond/sinks/log_output.h"

#define DEFAULT_LOG "rtmon.rtm"

struct file_options {
	const char *path; /* "-" is standard output */
	unsigned int keep; /* numbered logs; 0 for the default */
	u64 hold; /* bytes to hold in memory until the stop, or 0 */
	bool overwrite;

	/* Which logs the recording makes */
	bool per_cpu;
	bool flight;
	bool rotation;
};

struct destination {
	struct file_options options;
	char *stem; /* the path without its suffix */
	int directory; /* holds the locks on the names; or -1 */
	int stream; /* standard output, a FIFO or a device, for LOG_WHOLE; or -1 */
};

static inline bool files_are_piped(const struct file_options *options)
{
	return !strcmp(options->path, "-");
}

static inline bool files_are_numbered(const struct file_options *options)
{
	return options->flight || options->rotation;
}

int file_options_check(const struct file_options *options, struct error *err);

/*
 * Fails now for whatever would keep a log from being made later.  -EAGAIN means
 * a FIFO that has no reader yet.  A failure leaves nothing to close.
 */
int destination_open(struct destination *destination,
		     const struct file_options *options, struct error *err);
void destination_close(struct destination *destination);

/* Returns a log's path, to free.  @number matters only for LOG_NUMBERED. */
char *destination_path(const struct destination *destination, int which,
		       unsigned int number);

/* Returns the bytes free for the log @which, with what --overwrite will free. */
u64 destination_space(const struct destination *destination, int which);

/* Moves aside the files of an earlier --per-cpu, whichever CPUs it had. */
void destination_clear_cpus(const struct destination *destination);

/*
 * Returns a descriptor for a new, locked file.  If *@path has been taken since
 * the start, or its directory has gone, the log gets another, in *@path.
 */
int destination_create(const struct destination *destination, int which,
		       char **path, struct error *err);

#endif
