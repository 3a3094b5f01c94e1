/* SPDX-License-Identifier: MIT */
/* Writes logs anew, with every time the same. */
#ifndef LOG_REWRITE_COPY_H
#define LOG_REWRITE_COPY_H

#include "lib/log/reader.h"
#include "lib/log/rewrite/copy_writer.h"

/*
 * Writes one log to @fd.  Several @logs must be of one boot, and share no event.
 * What they lack stays unknown in the copy, and if one is cut, so is the copy.
 */
int log_copy(struct log *const *logs, size_t count, int fd,
	     const struct copy_options *options, struct error *err);

/* Whether the logs show that they are, as log_copy() needs of several. */
bool logs_are_of_one_boot(const struct log *a, const struct log *b);

/* Has each later copy or export of @log say that its import left something out. */
void log_mark_partial(struct log *log);

#endif
