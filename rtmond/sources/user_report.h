/* SPDX-License-Identifier: MIT */
/* What rtmond says of programs: those unrecorded, their pools' sizes, their losses. */
#ifndef RTMOND_SOURCES_USER_REPORT_H
#define RTMOND_SOURCES_USER_REPORT_H

#include "rtmond/sources/user_pool.h"

/* All zeros but @source is a new one. */
struct user_report {
	struct source *source;
	ARRAY(struct named_problem) named;
	unsigned int problems; /* named or not */
	ARRAY(char *) size_warnings;
	ARRAY(struct program_loss) losses;
};

/* Says so now, and in the log.  @pid may be 0 or NO_TID, and @name NULL. */
void user_report_missing(struct user_report *user, u32 pid, const char *name,
			 const char *problem);
bool user_report_has_named(const struct user_report *user, u32 pid);
/* Warns if @pool does not have the size that its program asked for. */
void user_report_size(struct user_report *user, const struct pool *pool);
/* Takes the losses of a pool that has been read for the last time. */
void user_report_losses(struct user_report *user, const struct pool *pool);
/* Sets the source's @missing and @summary. */
void user_report_finish(struct user_report *user);
void user_report_free(struct user_report *user);

#endif
