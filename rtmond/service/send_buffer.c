// SPDX-License-Identifier: MIT
#include "rtmond/service/send_buffer.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>

#include "lib/base/quote.h"
#include "rtmond/service/protocol.h"

/* An empty buffer keeps no more memory than this. */
#define SPARE_CAPACITY (2UL << 20)

void send_buffer_line(struct send_buffer *outgoing, const char *format, ...)
{
	char line[PROTOCOL_LINE_MAX];
	va_list args;
	size_t size;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	quote_hide_controls(line);
	size = strlen(line);
	line[size++] = '\n';
	array_append(&outgoing->bytes, line, size);
}

static void drop_sent(struct send_buffer *outgoing)
{
	size_t waiting = send_buffer_waiting(outgoing);

	if (outgoing->sent < waiting || !outgoing->sent)
		return;
	memmove(outgoing->bytes.at, outgoing->bytes.at + outgoing->sent,
		waiting);
	outgoing->bytes.count = waiting;
	outgoing->sent = 0;
	if (!waiting && outgoing->bytes.capacity > SPARE_CAPACITY) {
		free(outgoing->bytes.at);
		memset(&outgoing->bytes, 0, sizeof(outgoing->bytes));
	}
}

void send_buffer_flush(struct send_buffer *outgoing)
{
	while (send_buffer_waiting(outgoing) && !outgoing->broken) {
		ssize_t done =
			send(outgoing->fd, outgoing->bytes.at + outgoing->sent,
			     send_buffer_waiting(outgoing), MSG_NOSIGNAL);

		if (done < 0) {
			outgoing->broken = errno != EAGAIN;
			break;
		}
		outgoing->sent += done;
	}
	if (outgoing->broken)
		outgoing->sent = outgoing->bytes.count;
	drop_sent(outgoing);
}

static struct send_buffer *announce(struct log_output *output, const char *verb,
				    int which, const char *rest)
{
	struct send_buffer *outgoing =
		container_of(output, struct send_buffer, output);

	if (which < 0)
		send_buffer_line(outgoing, "%s %s%s", verb,
				 which == LOG_WHOLE ? NAME_OF_WHOLE :
						      NAME_OF_NUMBERED,
				 rest);
	else
		send_buffer_line(outgoing, "%s %d%s", verb, which, rest);
	return outgoing;
}

static int send_open(struct log_output *output, int which)
{
	announce(output, "open", which, "");
	return 0;
}

static int send_data(struct log_output *output, int which,
		     const struct iovec parts[2])
{
	struct send_buffer *outgoing;
	char size[24];

	snprintf(size, sizeof(size), " %zu",
		 parts[0].iov_len + parts[1].iov_len);
	outgoing = announce(output, "data", which, size);
	for (int i = 0; i < 2; i++)
		array_append(&outgoing->bytes, parts[i].iov_base,
			     parts[i].iov_len);
	return 0;
}

static int send_close(struct log_output *output, int which)
{
	announce(output, "close", which, "");
	return 0;
}

void send_buffer_init(struct send_buffer *outgoing, int fd)
{
	static const struct log_output_ops ops = { send_open, send_data,
						   send_close };

	/*
	 * glibc would raise this threshold, and then keep the memory of a
	 * backlog.
	 */
	mallopt(M_MMAP_THRESHOLD, SPARE_CAPACITY);
	*outgoing = (struct send_buffer){ .output.ops = &ops, .fd = fd };
}
