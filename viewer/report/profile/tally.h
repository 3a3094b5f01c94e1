/* SPDX-License-Identifier: MIT */
/* Counts samples by function and by call stack. */
#ifndef REPORT_PROFILE_TALLY_H
#define REPORT_PROFILE_TALLY_H

#include "viewer/symbols/symbols.h"

/*
 * A function; or all of a file that has no name.  By line, it is one line of a
 * function, or one address that has no line.
 */
struct spot {
	struct location where; /* with no offset, and often no address */
	u64 self; /* samples that were in it */
	u64 total; /* those, and samples in what it called */
	u64 last_sample; /* so that recursion counts once */
};

struct call_path {
	const char *thread; /* its name, or NULL */
	u64 samples;
	size_t count;
	struct spot **spots; /* outermost first */
};

/* All zeros is an empty one. */
struct tally {
	bool by_line;
	u64 samples;
	ARRAY(struct spot *) spots;
	ARRAY(struct call_path *) paths;
	void *spot_tree;
	void *path_tree;
};

/* @frames are innermost first, and at least one. */
void tally_add(struct tally *tally, const char *thread,
	       const struct location *frames, size_t count);
/* Puts the spots and the paths with the most samples first. */
void tally_sort(struct tally *tally);
void tally_free(struct tally *tally);

#endif
