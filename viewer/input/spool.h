/* SPDX-License-Identifier: MIT */
/* Copies a pipe to a temporary file, in a process of its own, as it comes. */
#ifndef INPUT_SPOOL_H
#define INPUT_SPOOL_H

#include "lib/base/error.h"

struct byte_reader;

/* A zeroed spool has not been started. */
struct spool {
	bool started;
	bool ended; /* the file will grow no more */
	int result_pipe; /* the copier writes @failure to it at the end */
	struct spool_failure {
		bool of_writing; /* else it was the input that failed */
		struct error cause; /* empty if there was none */
	} failure;
};

/* Writes what @in holds to @file, and leaves the rest to the copier. */
int spool_start(struct spool *spool, struct byte_reader *in, int file);

/* Whether the copier has finished.  It does not wait. */
bool spool_has_ended(struct spool *spool);

#endif
