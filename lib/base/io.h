/* SPDX-License-Identifier: MIT */
#ifndef BASE_IO_H
#define BASE_IO_H

#include <sys/uio.h>

#include "lib/base/error.h"

/* These write everything, or return a negative errno. */
int write_vector(int fd, struct iovec *parts, int count); /* changes @parts */
int write_both(int fd, const struct iovec parts[2]);
int write_all(int fd, const void *bytes, size_t size);

/* Copies up to the end of @from.  Returns 0 or a negative errno. */
int copy_all(int from, int to);

/* $TMPDIR, or else /tmp. */
const char *scratch_directory(void);
/* Opens a file in $TMPDIR that has no name, and so goes when it is closed. */
int scratch_file(struct error *err);

#endif
