/* SPDX-License-Identifier: MIT */
#ifndef BASE_IO_H
#define BASE_IO_H

#include <sys/uio.h>

#include "lib/base/error.h"

/* These write everything, or return a negative errno. */
int io_write_vector(int fd, struct iovec *parts,
		    int count); /* changes @parts */
int io_write_both(int fd, const struct iovec parts[2]);
int io_write_all(int fd, const void *bytes, size_t size);

/* Copies up to the end of @from.  Returns 0 or a negative errno. */
int io_copy_all(int from, int to);

/* $TMPDIR, or else /tmp. */
const char *io_scratch_directory(void);
/* Opens a file in $TMPDIR that has no name, and so goes when it is closed. */
int io_scratch_file(struct error *err);

#endif
