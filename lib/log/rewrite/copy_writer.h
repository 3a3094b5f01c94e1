/* SPDX-License-Identifier: MIT */
/* The writer of a copy, whether that is made by chunks or by records. */
#ifndef LOG_REWRITE_COPY_WRITER_H
#define LOG_REWRITE_COPY_WRITER_H

#include "lib/log/writer.h"

struct copy_options {
	bool compress;
	bool redact; /* keep only what events.def marks safe */
};

/*
 * Returns a writer with those of @facts that @options keep.  Redacting the
 * records is left to the caller.
 */
struct log_writer *copy_writer_new(int fd, const struct log_fact *facts,
				   const struct dictionary *dictionary,
				   const struct copy_options *options);
/* Returns the writer's error. */
int copy_writer_free(struct log_writer *writer, struct error *err);

#endif
