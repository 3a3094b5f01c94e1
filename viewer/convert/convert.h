/* SPDX-License-Identifier: MIT */
/* rtview convert, and the formats that it writes. */
#ifndef CONVERT_CONVERT_H
#define CONVERT_CONVERT_H

#include "viewer/report/report.h"

/* Writes the report's interval to @fd.  Returns 0 or a negative errno. */
typedef int export_fn(struct report *report, int fd, struct error *err);

/* rewrite.c: these work on records, not on a replay, and redact by themselves. */
export_fn export_rtm, export_text;

/* Whether the options make sense together, before any file is opened. */
int convert_check(const struct request *request, struct error *err);

#endif
