/* SPDX-License-Identifier: MIT */
/* The table of clients, and the memory granted to each.  All sessions share it. */
#ifndef RTMOND_SERVICE_CLIENTS_H
#define RTMOND_SERVICE_CLIENTS_H

#include <stdatomic.h>
#include <sys/socket.h>

#include "lib/base/error.h"

#define MAX_CLIENTS 64

struct client_slot {
	_Atomic pid_t session; /* 0 if the slot is free */
	_Atomic uid_t uid;
	_Atomic u64 memory;
	atomic_bool has_flight_recorder;
};

struct clients {
	struct client_slot at[MAX_CLIENTS];
};

/* Returns NULL, with errno set, on failure. */
struct clients *clients_new(void);

/* Fails unless the peer of @fd may record. */
int clients_check_peer(int fd, struct ucred *peer, struct error *err);
/*
 * Returns a free slot for @uid, or NULL.  Only the listener gives and frees
 * slots.
 */
struct client_slot *clients_find_free_slot(struct clients *clients, uid_t uid,
					   struct error *err);
void clients_release(struct clients *clients, pid_t session);

/* Reserves @bytes for @slot, in place of what it had, within its user's share. */
int clients_reserve_memory(struct clients *clients, struct client_slot *slot,
			   u64 bytes, struct error *err);

/*
 * Sends SIGUSR1 to each flight recorder, and returns how many.  @cause goes
 * with the signal, whose sender may be gone by the time that it is read.
 */
unsigned int clients_trigger(const struct clients *clients, u8 cause);
/* Only the listener may call this, so that no slot changes hands meanwhile. */
void clients_end_sessions(const struct clients *clients);

#endif
