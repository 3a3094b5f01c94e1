/* SPDX-License-Identifier: MIT */
/* A connection to a service, here or through ssh. */
#ifndef RTMOND_CLIENT_CONNECTION_H
#define RTMOND_CLIENT_CONNECTION_H

#include "rtmond/client/options.h"
#include "rtmond/service/protocol.h"

#define CONNECTION_BUFFER_SIZE (256 * 1024)

struct service_connection {
	int fd;
	pid_t ssh; /* or 0 */
	const char *host; /* or NULL */
	bool has_banner;
	size_t start, end; /* of what has come and is not yet taken */
	char buffer[CONNECTION_BUFFER_SIZE];
};

int connection_open(struct service_connection *connection,
		    const struct client_options *options, struct error *err);
void connection_close(struct service_connection *connection);

/* A failure shows when the answer does not come. */
void connection_send(struct service_connection *connection,
		     const char *request);

/* Blocks until more has come.  The connection's end is an error. */
int connection_receive(struct service_connection *connection,
		       struct error *err);

/* Returns the next whole line, or NULL.  It is good until connection_receive(). */
char *connection_take_line(struct service_connection *connection);
struct iovec connection_take_bytes(struct service_connection *connection,
				   size_t most);

/* Waits for the service's first line, and checks it. */
int connection_await_banner(struct service_connection *connection,
			    struct error *err);

/* Copies standard input to the service, and its answers to standard output. */
int connection_relay(struct service_connection *connection, struct error *err);

#endif
