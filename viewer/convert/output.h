/* SPDX-License-Identifier: MIT */
/*
 * What convert writes to.  It is a draft beside its place until it is whole, so
 * that not even kill -9 leaves a part of it under its name.
 */
#ifndef CONVERT_OUTPUT_H
#define CONVERT_OUTPUT_H

#include "lib/base/error.h"

struct output {
	const char *path;
	char *draft; /* NULL for standard output */
	int fd;
};

/* @path is "-" for standard output.  Nothing is replaced. */
int output_open(struct output *output, const char *path, bool is_directory,
		struct error *err);
/* Gives it its name, or removes it if @result is an error, which is returned. */
int output_close(struct output *output, int result, struct error *err);

#endif
