/* SPDX-License-Identifier: MIT */
/* The bytes or lines of a file or a pipe, read once, unpacked on the way. */
#ifndef CONVERT_IMPORT_FEED_H
#define CONVERT_IMPORT_FEED_H

#include <zlib.h>

#include "lib/base/error.h"

/* No peek and no line is longer. */
#define FEED_LIMIT (1024 * 1024UL)

struct feed {
	int fd;
	bool seekable; /* a regular file or a directory */
	bool is_directory;
	u64 size; /* 0 for a pipe */
	u64 taken; /* from @fd */
	bool ended;
	struct error trouble; /* why it ended early; else empty */
	bool refused; /* that is a limit, so nothing of it is to be used */

	char *buffer;
	char *at;
	char *end;

	u8 *packed; /* NULL unless it is being unpacked */
	z_stream zlib;
	u64 unpacked;
	bool in_member;

	char line_end;
	u64 line_number;
	size_t line_size;
	bool line_is_whole; /* neither over the limit nor holding a NUL */
	bool line_is_ended;
};

void feed_open(struct feed *feed, int fd);
void feed_close(struct feed *feed);

/* Waits for @wanted bytes at feed->at, or the end; returns how many there are. */
size_t feed_peek(struct feed *feed, size_t wanted);
bool feed_starts_with(struct feed *feed, const char *magic);

/* The bytes from feed->at on are gzip's or zlib's. */
void feed_unpack(struct feed *feed);

/* The next line without its end, good until the next call; or NULL. */
char *feed_line(struct feed *feed);

/* Writes all that is left, as it comes.  Returns 0 or a negative errno. */
int feed_copy(struct feed *feed, int to);

#endif
