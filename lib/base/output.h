/* SPDX-License-Identifier: MIT */
/*
 * A file or directory that rtview writes.  It gets its name only when it is
 * whole and on the disk, so neither kill -9 nor a loss of power leaves a part
 * of it there.
 */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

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
