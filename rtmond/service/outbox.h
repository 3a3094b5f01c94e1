/* SPDX-License-Identifier: MIT */
/* What a client has yet to read: lines, and its logs.  Adding never blocks. */
#ifndef RTMOND_SERVICE_OUTBOX_H
#define RTMOND_SERVICE_OUTBOX_H

#include "rtmond/sinks/outlet.h"

struct outbox {
	struct outlet outlet;
	int fd;
	ARRAY(u8) bytes;
	size_t sent;
	bool broken; /* the client has gone */
};

void outbox_init(struct outbox *outbox, int fd);

/* Adds a newline.  Control characters become '?', and a long line is cut. */
void outbox_line(struct outbox *outbox, const char *format, ...) __printf(2, 3);

/* Sends what the socket will take. */
void outbox_send(struct outbox *outbox);

static inline size_t outbox_waiting(const struct outbox *outbox)
{
	return outbox->bytes.count - outbox->sent;
}

#endif
