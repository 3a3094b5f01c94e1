/* SPDX-License-Identifier: MIT */
/*
 * Makes the parts of a run of the files and folders that the user named.  Logs that
 * are one recording, split by CPU or by rotation, are joined.  All others stay apart,
 * since they may overlap or be of different boots.
 */
#ifndef INPUT_PARTS_H
#define INPUT_PARTS_H

#include "lib/base/times.h"
#include "viewer/input/folder.h"
#include "viewer/input/input.h"

struct input_part {
	struct input_log log;
	/* On the run's time.  Another boot's logs follow those before without a gap. */
	s64 start_ns;
	s64 end_ns;
	/* Where logs overlap, a cycle counts in the one that owns its release. */
	struct interval owned; /* on the log's own time; the end is left out */
	size_t boot; /* from 0 */
	bool follows_gap; /* of its boot, which no log has */
};

struct input_parts {
	ARRAY(struct input_part) all; /* in the order of their times */
	char *path; /* for messages: "snapshots", or "a.rtm and 2 more" */
	bool is_one_folder;
	struct file_names names; /* with each folder's logs in its place */
};

/* Fills @parts from one or more @names and a NULL. */
int input_parts_prepare(struct input_parts *parts, char *const *names,
			const struct input_options *options, struct error *err);
void input_parts_free(struct input_parts *parts);

#endif
