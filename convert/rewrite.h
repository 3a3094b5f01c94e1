/* SPDX-License-Identifier: MIT */
/* The log's own two formats, which are written from records and not from a replay. */
#ifndef CONVERT_REWRITE_H
#define CONVERT_REWRITE_H

#include "convert/export/export.h"

/* These two do their own redacting. */
export_fn rewrite_as_rtm, rewrite_as_text;

/* Runs @write on a redacted copy, so that it cannot give away what was left out. */
int rewrite_redacted(export_fn *write, const struct export_job *job, int fd,
		     struct error *err);

#endif
