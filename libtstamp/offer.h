/* SPDX-License-Identifier: MIT */
/* One round of offering a pool, first by sockets and then by mailboxes. */
#ifndef LIBTSTAMP_OFFER_H
#define LIBTSTAMP_OFFER_H

#include "libtstamp/producer.h"

#pragma GCC visibility push(hidden)

#define ANY_USER ((uid_t)-1)

struct offer {
	struct producer *producer;
	const char *named_socket;
	int error; /* if not 0, the errno for which there is no pool */
	bool only_to_root; /* the user's own directory is open to others */
	bool has_posted;
	unsigned int reached_count;
	pid_t reached[POOL_READERS]; /* 0 for a recorder that we cannot see */
};

/* Greets the listener if it is @owner's.  Returns 0 or a negative errno. */
int rtmon_offer_at(const struct sockaddr_un *address, uid_t owner,
		   struct offer *offer);

/* Tells the recorders that @offer has not reached. */
void rtmon_offer_by_mailboxes(struct offer *offer);

#pragma GCC visibility pop

#endif
