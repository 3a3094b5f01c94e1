/* SPDX-License-Identifier: MIT */
/* Copies a pipe to a temporary file, in a process of its own, as it comes. */
#ifndef INPUT_SPOOL_H
#define INPUT_SPOOL_H

#include "lib/base/error.h"

struct feed;

/* All zeros is one that has not been started. */
struct spool {
	bool started;
	bool ended; /* the file will grow no more */
	int news; /* a pipe, to which the copier writes @failure at the end */
	struct spool_failure {
		bool of_writing; /* else it was the input that failed */
		struct error cause; /* empty if there was none */
	} failure;
};

/* Writes what @feed holds to @file, and leaves the rest to the copier. */
int spool_start(struct spool *spool, struct feed *feed, int file);

/* It does not wait. */
bool spool_has_ended(struct spool *spool);

#endif
