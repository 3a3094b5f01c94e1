/* SPDX-License-Identifier: MIT */
/* rtview convert, and the formats that it writes. */
#ifndef CONVERT_CONVERT_H
#define CONVERT_CONVERT_H

#include "viewer/report/report.h"

/*
 * Writes the report's interval to @fd, which for CTF is an empty directory.
 * Returns 0 or a negative errno.
 */
typedef int export_fn(struct report *report, int fd, struct error *err);

/* rewrite.c: these work on records, not on a replay, and redact by themselves. */
export_fn export_rtm, export_text;
/* Runs @write on a redacted copy: it cannot give away what that does not have. */
int export_redacted(export_fn *write, struct report *report, int fd,
		    struct error *err);

/* export/: other tools' formats.  With --redact, they get a redacted log. */
export_fn export_ctf, export_perfetto, export_chrome, export_csv;

/* Whether the options make sense together, before any file is opened. */
int convert_check(const struct request *request, struct error *err);

#endif
