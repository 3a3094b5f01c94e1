// SPDX-License-Identifier: MIT
#include "rtmond/service/outbox.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>

#include "lib/base/quote.h"
#include "rtmond/service/protocol.h"

/* An empty outbox keeps no more than this. */
#define SPARE_CAPACITY (2UL << 20)

void outbox_line(struct outbox *outbox, const char *format, ...)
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
	array_append(&outbox->bytes, line, size);
}

static void drop_sent(struct outbox *outbox)
{
	size_t waiting = outbox_waiting(outbox);

	if (outbox->sent < waiting || !outbox->sent)
		return;
	memmove(outbox->bytes.at, outbox->bytes.at + outbox->sent, waiting);
	outbox->bytes.count = waiting;
	outbox->sent = 0;
	if (!waiting && outbox->bytes.capacity > SPARE_CAPACITY) {
		free(outbox->bytes.at);
		memset(&outbox->bytes, 0, sizeof(outbox->bytes));
	}
}

void outbox_send(struct outbox *outbox)
{
	while (outbox_waiting(outbox) && !outbox->broken) {
		ssize_t done = send(outbox->fd, outbox->bytes.at + outbox->sent,
				    outbox_waiting(outbox), MSG_NOSIGNAL);

		if (done < 0) {
			outbox->broken = errno != EAGAIN;
			break;
		}
		outbox->sent += done;
	}
	if (outbox->broken)
		outbox->sent = outbox->bytes.count;
	drop_sent(outbox);
}

static struct outbox *announce(struct outlet *outlet, const char *verb,
			       int which, const char *rest)
{
	struct outbox *outbox = container_of(outlet, struct outbox, outlet);

	if (which < 0)
		outbox_line(outbox, "%s %s%s", verb,
			    which == LOG_WHOLE ? NAME_OF_WHOLE :
						 NAME_OF_NUMBERED,
			    rest);
	else
		outbox_line(outbox, "%s %d%s", verb, which, rest);
	return outbox;
}

static int send_open(struct outlet *outlet, int which)
{
	announce(outlet, "open", which, "");
	return 0;
}

static int send_data(struct outlet *outlet, int which,
		     const struct iovec parts[2])
{
	struct outbox *outbox;
	char size[24];

	snprintf(size, sizeof(size), " %zu",
		 parts[0].iov_len + parts[1].iov_len);
	outbox = announce(outlet, "data", which, size);
	for (int i = 0; i < 2; i++)
		array_append(&outbox->bytes, parts[i].iov_base,
			     parts[i].iov_len);
	return 0;
}

static int send_close(struct outlet *outlet, int which)
{
	announce(outlet, "close", which, "");
	return 0;
}

void outbox_init(struct outbox *outbox, int fd)
{
	static const struct outlet_ops ops = { send_open, send_data,
					       send_close };

	/* Left to itself, glibc raises this, and keeps what a backlog took. */
	mallopt(M_MMAP_THRESHOLD, SPARE_CAPACITY);
	*outbox = (struct outbox){ .outlet.ops = &ops, .fd = fd };
}
