/* SPDX-License-Identifier: MIT */
/*
 * The numbered logs STEM-0001.rtm and so on.  Each is marked inside with its own
 * name, and is a member only while it has that name.  So a log that the user has
 * renamed or copied is the user's, like any other file.
 */
#ifndef RTMOND_SINKS_SERIES_H
#define RTMOND_SINKS_SERIES_H

#include "lib/base/base.h"

/* What the marks begin with, to free. */
char *series_mark(const char *stem);

/* Follows the members, and any other file that would soon be in the way. */
unsigned int series_first_number(const char *stem);

/* Once @newest is on the disk: removes the members of its kind beyond @keep. */
void series_prune(const char *stem, unsigned int newest, unsigned int keep);

#endif
