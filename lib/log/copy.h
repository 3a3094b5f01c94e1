/* SPDX-License-Identifier: MIT */
/* Writes logs anew, with every time the same. */
#ifndef LOG_COPY_H
#define LOG_COPY_H

#include "lib/log/reader.h"
#include "lib/log/writer.h"

struct copy_options {
	bool compress;
	bool redact; /* keep only what events.def marks safe */
};

/*
 * Writes one log to @fd.  Several @logs must be of one boot, and share no event.
 * What they lack stays unknown in the copy, and if one is cut, so is the copy.
 */
int log_copy(struct log *const *logs, size_t count, int fd,
	     const struct copy_options *options, struct error *err);

/* A writer with those of @facts that @options keep.  It redacts no record. */
struct log_writer *copy_writer_new(int fd, const struct log_fact *facts,
				   const struct dictionary *dictionary,
				   const struct copy_options *options);
/* Returns the writer's error. */
int copy_writer_free(struct log_writer *writer, struct error *err);

#endif
