// SPDX-License-Identifier: MIT
#include "convert/import/byte_reader.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/io.h"

#define GZIP_OR_ZLIB (MAX_WBITS + 32)
/*
 * What is unpacked goes to $TMPDIR, which may be memory, so it is limited.
 * Real traces pack about 10 to 1.
 */
#define UNPACKED_MIB 64
#define UNPACKED_RATIO 256

void byte_reader_open(struct byte_reader *in, int fd)
{
	struct stat status = {};

	fstat(fd, &status);
	*in = (struct byte_reader){
		.fd = fd,
		.seekable = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode),
		.is_directory = S_ISDIR(status.st_mode),
		.size = S_ISREG(status.st_mode) ? status.st_size : 0,
		.buffer = must(malloc(BYTE_READER_LIMIT + 1)),
	};
	in->at = in->end = in->buffer;
}

void byte_reader_close(struct byte_reader *in)
{
	if (in->packed)
		inflateEnd(&in->zlib);
	free(in->packed);
	free(in->buffer);
}

static size_t read_some(struct byte_reader *in, void *to, size_t room)
{
	ssize_t size = TEMP_FAILURE_RETRY(read(in->fd, to, room));

	if (size < 0)
		error_set(&in->failure, -errno, "cannot be read: %m");
	in->ended = size <= 0;
	in->taken += MAX(size, 0);
	return MAX(size, 0);
}

static void count_unpacked(struct byte_reader *in, size_t size)
{
	in->unpacked += size;
	if (in->unpacked <= (u64)UNPACKED_MIB << 20 ||
	    in->unpacked / UNPACKED_RATIO <= in->taken - in->zlib.avail_in)
		return;
	in->ended = in->refused = true;
	error_set(
		&in->failure, 0,
		"is past a limit: it unpacks to over %d MiB, and over %d times its size; unpack it first",
		UNPACKED_MIB, UNPACKED_RATIO);
}

static size_t unpack_some(struct byte_reader *in, void *to, size_t room)
{
	z_stream *zlib = &in->zlib;
	int status;

	zlib->next_out = to;
	zlib->avail_out = room;
	status = inflate(zlib, Z_NO_FLUSH);
	if (status == Z_BUF_ERROR) {
		zlib->next_in = in->packed;
		zlib->avail_in = read_some(in, in->packed, BYTE_READER_LIMIT);
		if (in->ended && in->in_member)
			error_set(&in->failure, 0,
				  "is cut short inside its compressed data");
		return 0;
	}
	/* gunzip takes files that cat has joined as one, and so does this. */
	in->in_member = status != Z_STREAM_END;
	if (!in->in_member)
		inflateReset(zlib);
	else if (status != Z_OK)
		in->ended = error_set(&in->failure, -EINVAL,
				      "has damaged compressed data (%s)",
				      zlib->msg ?: zError(status));
	count_unpacked(in, room - zlib->avail_out);
	return room - zlib->avail_out;
}

size_t byte_reader_peek(struct byte_reader *in, size_t wanted)
{
	size_t held = in->end - in->at;

	if (held >= wanted || in->ended)
		return held;
	in->at = memmove(in->buffer, in->at, held);
	while (held < wanted && !in->ended)
		held += (in->packed ? unpack_some : read_some)(
			in, in->at + held, BYTE_READER_LIMIT - held);
	in->end = in->at + held;
	return held;
}

bool byte_reader_starts_with(struct byte_reader *in, const char *magic)
{
	size_t size = strlen(magic);

	return byte_reader_peek(in, size) >= size &&
	       !memcmp(in->at, magic, size);
}

void byte_reader_unpack(struct byte_reader *in)
{
	in->packed = must(malloc(BYTE_READER_LIMIT));
	in->zlib.avail_in = in->end - in->at;
	in->zlib.next_in = memcpy(in->packed, in->at, in->zlib.avail_in);
	if (inflateInit2(&in->zlib, GZIP_OR_ZLIB) != Z_OK)
		must(NULL);
	in->at = in->end = in->buffer;
	in->ended = false;
}

/* Returns NULL if the input ends first, or the buffer is full. */
static char *find_line_end(struct byte_reader *in)
{
	size_t searched = 0;

	for (;;) {
		size_t held = byte_reader_peek(in, searched + 1);
		char *end = memchr(in->at + searched, in->line_end,
				   held - searched);

		if (end || held == searched || held == BYTE_READER_LIMIT)
			return end;
		searched = held;
	}
}

static void begin_lines(struct byte_reader *in)
{
	if (byte_reader_starts_with(in, BYTE_ORDER_MARK))
		in->at += strlen(BYTE_ORDER_MARK);
	in->line_end = '\n';
	if (!find_line_end(in) && memchr(in->at, '\r', in->end - in->at))
		in->line_end = '\r';
}

char *byte_reader_line(struct byte_reader *in)
{
	/* A line over the limit comes in pieces, which have one number. */
	bool goes_on = in->line_number && !in->line_is_ended;
	char *line, *end;

	if (!in->line_end)
		begin_lines(in);
	end = find_line_end(in);
	if (in->at == in->end)
		return NULL;
	line = in->at;
	in->line_is_ended = end;
	in->at = end ? end + 1 : in->end;
	end = end ?: in->end;
	in->line_is_whole = !goes_on && end - line < BYTE_READER_LIMIT &&
			    !memchr(line, '\0', end - line);
	in->line_size = end - line;
	while (end > line && (end[-1] == '\r' || isblank(end[-1])))
		end--;
	*end = '\0';
	in->line_number += !goes_on;
	return line;
}

int byte_reader_copy(struct byte_reader *in, int to)
{
	int ret = 0;

	while (!ret && byte_reader_peek(in, 1)) {
		ret = io_write_all(to, in->at, in->end - in->at);
		in->at = in->end;
	}
	return in->refused ? -EFBIG : ret;
}
