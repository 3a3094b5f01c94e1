/* SPDX-License-Identifier: MIT */
/* Makes one log, which can be read in any order, of the files that the user named. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "viewer/input/spool.h"

#define INPUT_CHANGED "was truncated or overwritten while it was being read"

struct input_options {
	const char *arch; /* of another tracer's file, or NULL */
	const char *host; /* of another tracer's file, or NULL */
	bool follow;
	bool live; /* do not wait for a pipe to end, but spool and follow it */
};

/* The log that is ready to open.  It lasts as long as the process. */
struct input_log {
	const char *path; /* for messages */
	const char *file; /* to open */
	bool from_stdin; /* it is, or was copied from, standard input */
	bool damaged; /* it was joined from several logs, of which one is damaged */
	bool flawed; /* it was imported, but not all of it could be */
	bool follow; /* it is still being written, and is to be followed */
	struct spool spool; /* if it has started, it is what writes @file */
};

/* Fills @input from one or more @names and a NULL. */
int input_prepare(struct input_log *input, char *const *names,
		  const struct input_options *options, struct error *err);
/* Fills @input with one log that has all of @parts. */
int input_join(struct input_log *input, struct input_log *parts, size_t count,
	       struct error *err);

/* Returns "a.rtm", or "a.rtm and 2 more" for @count names.  The caller frees it. */
char *input_path_of(const char *first, size_t count);
/* The log's reader names the copy that it was given, and this the user's file. */
void input_name_in_error(const struct input_log *input, struct error *err);

#endif
