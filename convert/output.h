/* SPDX-License-Identifier: MIT */
/*
 * The file or directory that convert writes.  It gets its name only when it is
 * whole and on the disk, so neither kill -9 nor a loss of power leaves a part
 * of it there.
 */
#ifndef CONVERT_OUTPUT_H
#define CONVERT_OUTPUT_H

#include "lib/base/error.h"

struct output {
	const char *path;
	char *parent; /* its directory; NULL for standard output */
	char *draft; /* its name until it is whole, if it needs one */
	bool is_directory;
	int fd;
};

/* @path is "-" for standard output.  A file that exists is never replaced. */
int output_open(struct output *output, const char *path, bool is_directory,
		struct error *err);
/*
 * Gives the output its name, or removes it if @result is an error, which is
 * returned.
 */
int output_close(struct output *output, int result, struct error *err);

#endif
