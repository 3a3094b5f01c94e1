/* SPDX-License-Identifier: MIT */
/* Who is being served, and what each has been granted.  All sessions share it. */
#ifndef RTMOND_SERVICE_SEATS_H
#define RTMOND_SERVICE_SEATS_H

#include <stdatomic.h>
#include <sys/socket.h>

#include "lib/base/error.h"

#define MAX_SEATS 64

struct seat {
	_Atomic pid_t session; /* 0 if the seat is free */
	_Atomic uid_t uid;
	_Atomic u64 memory;
	atomic_bool in_flight; /* its recording is a flight recorder */
};

struct seats {
	struct seat at[MAX_SEATS];
};

/* NULL, with errno, on failure. */
struct seats *seats_new(void);

/* Whether the peer of @fd may record. */
int seats_check_peer(int fd, struct ucred *peer, struct error *err);
/* A free seat for @uid, or NULL.  Only the listener gives and frees them. */
struct seat *seats_find_free(struct seats *seats, uid_t uid, struct error *err);
void seats_release(struct seats *seats, pid_t session);

/* Replaces what @seat had. */
int seats_claim_memory(struct seats *seats, struct seat *seat, u64 bytes,
		       struct error *err);

/*
 * Sends SIGUSR1 to each flight recorder, and returns how many.  @cause goes
 * with the signal, whose sender may be gone by the time that it is read.
 */
unsigned int seats_trigger(const struct seats *seats, u8 cause);
/* Only for the listener, under which no seat changes hands. */
void seats_end_sessions(const struct seats *seats);

#endif
