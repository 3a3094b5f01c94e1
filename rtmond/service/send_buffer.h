/* SPDX-License-Identifier: MIT */
/* What a client has yet to read: lines, and its logs.  Adding never blocks. */
#ifndef RTMOND_SERVICE_SEND_BUFFER_H
#define RTMOND_SERVICE_SEND_BUFFER_H

#include "rtmond/sinks/log_output.h"

struct send_buffer {
	struct log_output output;
	int fd;
	ARRAY(u8) bytes;
	size_t sent;
	bool broken; /* the client has gone */
};

void send_buffer_init(struct send_buffer *outgoing, int fd);

/* Adds a newline.  Control characters become '?', and a long line is cut. */
void send_buffer_line(struct send_buffer *outgoing, const char *format, ...)
	__printf(2, 3);

/* Sends what the socket will take. */
void send_buffer_flush(struct send_buffer *outgoing);

static inline size_t send_buffer_waiting(const struct send_buffer *outgoing)
{
	return outgoing->bytes.count - outgoing->sent;
}

#endif
