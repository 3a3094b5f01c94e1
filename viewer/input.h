/* SPDX-License-Identifier: MIT */
/* Makes one file, which can be read in any order, of what the user named. */
#ifndef VIEWER_INPUT_H
#define VIEWER_INPUT_H

#include "viewer/report/report.h"
#include "viewer/spool.h"

#define INPUT_CHANGED "was truncated or overwritten while it was being read"

/*
 * Sets the request's path and file from one or more @names and a NULL.  With a
 * @spool, it does not wait for a pipe to end, and has the log followed instead.
 */
int input_prepare(struct request *request, char *const *names,
		  struct spool *spool, struct error *err);

#endif
