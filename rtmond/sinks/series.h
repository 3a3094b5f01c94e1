/* SPDX-License-Identifier: MIT */
/*
 * The numbered logs STEM-0001.rtm and so on.  Each is marked inside with its own
 * name, and is a member only while it has that name.  So a log that the user has
 * renamed or copied is the user's, like any other file.
 */
#ifndef RTMOND_SINKS_SERIES_H
#define RTMOND_SINKS_SERIES_H

#include "lib/base/base.h"

/* Returns the text that each member's mark begins with, to free. */
char *series_mark(const char *stem);

/*
 * Returns the number after those of the members, and of any other file that
 * would soon be in the way.
 */
unsigned int series_first_number(const char *stem);

/*
 * Call this once @newest is on the disk.  It removes all but the last @keep
 * members of the same kind.
 */
void series_prune(const char *stem, unsigned int newest, unsigned int keep);

#endif
