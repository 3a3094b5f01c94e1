/* SPDX-License-Identifier: MIT */
/* Counts samples by function and by call stack. */
#ifndef REPORT_PROFILE_TALLY_H
#define REPORT_PROFILE_TALLY_H

#include "viewer/symbols/symbols.h"

/*
 * A row of the profile: a function, or all the unnamed code of one object.  By
 * line, it is one line of a function, or one address that has no line.
 */
struct profile_entry {
	struct location where; /* with no offset, and often no address */
	u64 self; /* samples that were in it */
	u64 total; /* those, and samples in what it called */
	u64 last_sample; /* so that recursion counts once */
};

struct call_path {
	const char *thread; /* its name, or NULL */
	u64 samples;
	size_t count;
	struct profile_entry **entries; /* outermost first */
};

/* A zeroed tally is empty. */
struct sample_tally {
	bool by_line;
	u64 samples;
	ARRAY(struct profile_entry *) entries;
	ARRAY(struct call_path *) paths;
	void *entry_tree;
	void *path_tree;
};

/* @frames are innermost first, and there must be at least one. */
void tally_add(struct sample_tally *tally, const char *thread,
	       const struct location *frames, size_t count);
/* Puts the entries and the paths with the most samples first. */
void tally_sort(struct sample_tally *tally);
void tally_free(struct sample_tally *tally);

#endif
