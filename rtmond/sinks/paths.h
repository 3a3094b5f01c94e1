/* SPDX-License-Identifier: MIT */
/* The parts of a path, and the files whose names differ only in a number. */
#ifndef RTMOND_SINKS_PATHS_H
#define RTMOND_SINKS_PATHS_H

#include "lib/base/alloc.h"

struct path_numbers {
	ARRAY(unsigned int) each; /* rising; to free */
};

/*
 * Lists the numbers of the files named @prefix, a number padded to @digits, and
 * @suffix.
 */
struct path_numbers path_numbers_in_use(const char *prefix, int digits,
					const char *suffix);

/* Returns what follows the last slash, which may be nothing. */
static inline const char *path_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* Returns the directory that @path lies in, to free. */
char *path_directory(const char *path);
/* Returns where the file is now, to free; or NULL if it has been removed. */
char *path_of_descriptor(int fd);

#endif
