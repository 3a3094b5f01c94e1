/* SPDX-License-Identifier: MIT */
/* The exports to other tools' formats, and what any writer of a format is given. */
#ifndef CONVERT_EXPORT_EXPORT_H
#define CONVERT_EXPORT_EXPORT_H

#include "lib/log/rewrite/copy.h"
#include "lib/model/model.h"
#include "viewer/symbols/symbols.h"

struct export_job {
	struct model *model;
	struct symbols *symbols;
	const char *path; /* the log's name, for messages */
	const char *output; /* the output's name, for messages; or "-" */

	/* Both ends are included, and either may lie outside the log. */
	s64 from_ns;
	s64 to_ns;
	bool has_from; /* the user chose that end */
	bool has_to;

	struct copy_options copy; /* only the log's own formats heed these */
};

/*
 * Writes the job's interval to @fd, which for CTF is an empty directory.
 * Returns 0 or a negative errno.
 */
typedef int export_fn(const struct export_job *job, int fd, struct error *err);

export_fn export_ctf, export_perfetto, export_chrome, export_csv;

#endif
