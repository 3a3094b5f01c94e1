/* SPDX-License-Identifier: MIT */
/*
 * Writes to standard error, which may be a stalled pipe, or a terminal behind a
 * dead connection.  A recording must not wait for it.
 */
#ifndef RTMOND_CORE_MESSAGES_H
#define RTMOND_CORE_MESSAGES_H

#include "lib/base/error.h"

/* From now on a thread does the writing.  At exit it is given a few seconds. */
int messages_start(struct error *err);

/* Any thread may call this.  A status line is drawn over by whatever follows it. */
void messages_put(const char *text, bool is_status);

#endif
