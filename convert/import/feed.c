// SPDX-License-Identifier: MIT
#include "convert/import/feed.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/io.h"

#define GZIP_OR_ZLIB (MAX_WBITS + 32)
/* What is unpacked goes to $TMPDIR, which may be memory.  Traces pack 10 to 1. */
#define UNPACKED_MIB 64
#define UNPACKED_RATIO 256
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void feed_open(struct feed *feed, int fd)
{
	struct stat status = {};

	fstat(fd, &status);
	*feed = (struct feed){
		.fd = fd,
		.seekable = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode),
		.is_directory = S_ISDIR(status.st_mode),
		.size = S_ISREG(status.st_mode) ? status.st_size : 0,
		.buffer = must(malloc(FEED_LIMIT + 1)),
	};
	feed->at = feed->end = feed->buffer;
}

void feed_close(struct feed *feed)
{
	if (feed->packed)
		inflateEnd(&feed->zlib);
	free(feed->packed);
	free(feed->buffer);
}

static size_t read_some(struct feed *feed, void *to, size_t room)
{
	ssize_t size = TEMP_FAILURE_RETRY(read(feed->fd, to, room));

	if (size < 0)
		error_set(&feed->trouble, -errno, "cannot be read: %m");
	feed->ended = size <= 0;
	feed->taken += MAX(size, 0);
	return MAX(size, 0);
}

static void count_unpacked(struct feed *feed, size_t size)
{
	feed->unpacked += size;
	if (feed->unpacked <= (u64)UNPACKED_MIB << 20 ||
	    feed->unpacked / UNPACKED_RATIO <=
		    feed->taken - feed->zlib.avail_in)
		return;
	feed->ended = feed->refused = true;
	error_set(
		&feed->trouble, 0,
		"is past a limit: it unpacks to over %d MiB, and over %d times its size; unpack it first",
		UNPACKED_MIB, UNPACKED_RATIO);
}

static size_t unpack_some(struct feed *feed, void *to, size_t room)
{
	z_stream *zlib = &feed->zlib;
	int status;

	zlib->next_out = to;
	zlib->avail_out = room;
	status = inflate(zlib, Z_NO_FLUSH);
	if (status == Z_BUF_ERROR) {
		zlib->next_in = feed->packed;
		zlib->avail_in = read_some(feed, feed->packed, FEED_LIMIT);
		if (feed->ended && feed->in_member)
			error_set(&feed->trouble, 0,
				  "is cut short inside its compressed data");
		return 0;
	}
	/* Files that cat has joined are one to gunzip. */
	feed->in_member = status != Z_STREAM_END;
	if (!feed->in_member)
		inflateReset(zlib);
	else if (status != Z_OK)
		feed->ended = error_set(&feed->trouble, -EINVAL,
					"has damaged compressed data (%s)",
					zlib->msg ?: zError(status));
	count_unpacked(feed, room - zlib->avail_out);
	return room - zlib->avail_out;
}

size_t feed_peek(struct feed *feed, size_t wanted)
{
	size_t held = feed->end - feed->at;

	if (held >= wanted || feed->ended)
		return held;
	feed->at = memmove(feed->buffer, feed->at, held);
	while (held < wanted && !feed->ended)
		held += (feed->packed ? unpack_some : read_some)(
			feed, feed->at + held, FEED_LIMIT - held);
	feed->end = feed->at + held;
	return held;
}

bool feed_starts_with(struct feed *feed, const char *magic)
{
	size_t size = strlen(magic);

	return feed_peek(feed, size) >= size && !memcmp(feed->at, magic, size);
}

void feed_unpack(struct feed *feed)
{
	feed->packed = must(malloc(FEED_LIMIT));
	feed->zlib.avail_in = feed->end - feed->at;
	feed->zlib.next_in =
		memcpy(feed->packed, feed->at, feed->zlib.avail_in);
	if (inflateInit2(&feed->zlib, GZIP_OR_ZLIB) != Z_OK)
		must(NULL);
	feed->at = feed->end = feed->buffer;
	feed->ended = false;
}

/* NULL if the input ends first, or the buffer is full. */
static char *find_line_end(struct feed *feed)
{
	size_t searched = 0;

	for (;;) {
		size_t held = feed_peek(feed, searched + 1);
		char *end = memchr(feed->at + searched, feed->line_end,
				   held - searched);

		if (end || held == searched || held == FEED_LIMIT)
			return end;
		searched = held;
	}
}

static void begin_lines(struct feed *feed)
{
	if (feed_starts_with(feed, BYTE_ORDER_MARK))
		feed->at += strlen(BYTE_ORDER_MARK);
	feed->line_end = '\n';
	if (!find_line_end(feed) &&
	    memchr(feed->at, '\r', feed->end - feed->at))
		feed->line_end = '\r';
}

char *feed_line(struct feed *feed)
{
	/* A line over the limit comes in pieces, which have one number. */
	bool goes_on = feed->line_number && !feed->line_is_ended;
	char *line, *end;

	if (!feed->line_end)
		begin_lines(feed);
	end = find_line_end(feed);
	if (feed->at == feed->end)
		return NULL;
	line = feed->at;
	feed->line_is_ended = end;
	feed->at = end ? end + 1 : feed->end;
	end = end ?: feed->end;
	feed->line_is_whole = !goes_on && end - line < FEED_LIMIT &&
			      !memchr(line, '\0', end - line);
	while (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	feed->line_size = end - line;
	feed->line_number += !goes_on;
	return line;
}

int feed_copy(struct feed *feed, int to)
{
	int ret = 0;

	while (!ret && feed_peek(feed, 1)) {
		ret = io_write_all(to, feed->at, feed->end - feed->at);
		feed->at = feed->end;
	}
	return feed->refused ? -EFBIG : ret;
}
