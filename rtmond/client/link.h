/* SPDX-License-Identifier: MIT */
/* A connection to a service, here or through ssh. */
#ifndef RTMOND_CLIENT_LINK_H
#define RTMOND_CLIENT_LINK_H

#include "rtmond/client/options.h"
#include "rtmond/service/protocol.h"

#define LINK_BUFFER (256 * 1024)

struct link {
	int fd;
	pid_t ssh; /* or 0 */
	const char *host; /* or NULL */
	bool greeted;
	size_t start, end; /* of what has come and is not yet taken */
	char buffer[LINK_BUFFER];
};

int link_open(struct link *link, const struct client_options *options,
	      struct error *err);
void link_close(struct link *link);

/* A failure shows when the answer does not come. */
void link_send(struct link *link, const char *request);

/* Blocks until more has come.  The connection's end is an error. */
int link_receive(struct link *link, struct error *err);

/* The next whole line that has come, or NULL.  Good until link_receive(). */
char *link_take_line(struct link *link);
struct iovec link_take_bytes(struct link *link, size_t most);

/* Waits for the service's first line, and checks it. */
int link_greet(struct link *link, struct error *err);

/* Copies standard input to the service, and its answers to standard output. */
int link_relay(struct link *link, struct error *err);

/* If @line is @verb, or that and a space, returns what follows; else NULL. */
char *after_verb(char *line, const char *verb);
/* The number after " @key=" in @line, or 0. */
u64 number_after(const char *line, const char *key);
/* Describes an "error" line's @rest.  -EINVAL is for wrong usage alone. */
int refusal(char *rest, struct error *err);

#endif
