/* SPDX-License-Identifier: MIT */
/* Hears from programs that cannot reach our socket, or that have no pool. */
#ifndef RTMOND_SOURCES_USER_MAILBOX_H
#define RTMOND_SOURCES_USER_MAILBOX_H

#include <pthread.h>

#include "rtmond/sources/user_socket.h"

struct mailbox_reader {
	struct mailbox *shared; /* NULL if the kernel would give none */
	u32 posted_seen;
	/* A thread sleeps on the mailbox's futex, and passes it on to @event. */
	pthread_t waker;
	bool has_waker;
	bool is_closing;
	int event;
};

/* Makes @greeter's descriptor readable at each notice, too. */
void mailbox_open(struct mailbox_reader *reader, struct greeter *greeter);
/*
 * Calls @fn for each notice, as an offer with a problem and no descriptor.  Its
 * inode is 0 if there is no pool.  Returns false if a notice has found no room.
 */
bool mailbox_receive(struct mailbox_reader *reader, pool_offer_fn *fn,
		     void *arg);
/* Programs stop posting; what has come can still be received. */
void mailbox_withdraw(struct mailbox_reader *reader);
void mailbox_close(struct mailbox_reader *reader);

/* Calls @fn in the same way for each running program that has no pool, or hides it. */
void mailbox_scan_for_failures(pool_offer_fn *fn, void *arg);

#endif
