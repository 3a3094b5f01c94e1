/* SPDX-License-Identifier: MIT */
/* Reads a file or a pipe once, as bytes or as lines, and unpacks it on the way. */
#ifndef CONVERT_IMPORT_BYTE_READER_H
#define CONVERT_IMPORT_BYTE_READER_H

#include <zlib.h>

#include "lib/base/error.h"

/* No peek and no line is longer than this. */
#define BYTE_READER_LIMIT (1024 * 1024UL)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct byte_reader {
	int fd;
	bool seekable; /* a regular file or a directory */
	bool is_directory;
	u64 size; /* 0 for a pipe */
	u64 taken; /* from @fd */
	bool ended;
	struct error failure; /* why it ended early; else empty */
	bool refused; /* it hit a limit, so none of it is to be used */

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

void byte_reader_open(struct byte_reader *in, int fd);
void byte_reader_close(struct byte_reader *in);

/*
 * Waits for @wanted bytes at in->at, or for the end.  Returns how many there
 * are.
 */
size_t byte_reader_peek(struct byte_reader *in, size_t wanted);
bool byte_reader_starts_with(struct byte_reader *in, const char *magic);

/* Treats the bytes from in->at on as gzip's or zlib's. */
void byte_reader_unpack(struct byte_reader *in);

/*
 * Returns the next line without its end or the blanks before that, good until
 * the next call; or NULL.
 */
char *byte_reader_line(struct byte_reader *in);

/* Writes all that is left, as it comes.  Returns 0 or a negative errno. */
int byte_reader_copy(struct byte_reader *in, int to);

#endif
