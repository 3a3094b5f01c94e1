// SPDX-License-Identifier: MIT
#include "rtmond/service/clients.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "rtmond/service/protocol.h"

#define CLIENTS_PER_USER 8
/* What one user's recordings may take of the machine's memory. */
#define USER_SHARE 4
#define ROOT_SHARE 2

struct clients *clients_new(void)
{
	void *clients = mmap(NULL, sizeof(struct clients),
			     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			     -1, 0);

	return clients == MAP_FAILED ? NULL : clients;
}

static bool peer_has_group(int fd, gid_t wanted)
{
	socklen_t size = NGROUPS_MAX * sizeof(gid_t);
	gid_t *groups = must(malloc(size));
	bool found = false;

	if (!getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size))
		for (size_t i = 0; i < size / sizeof(gid_t); i++)
			found |= groups[i] == wanted;
	free(groups);
	return found;
}

int clients_check_peer(int fd, struct ucred *peer, struct error *err)
{
	socklen_t size = sizeof(*peer);
	const struct group *group;

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) < 0)
		return error_set(err, -errno, "cannot tell who is calling: %m");
	if (!peer->uid || peer->uid == geteuid())
		return 0;
	group = getgrnam(SERVICE_GROUP);
	if (group &&
	    (peer->gid == group->gr_gid || peer_has_group(fd, group->gr_gid)))
		return 0;
	return error_set(
		err, -EACCES,
		"user %u may not record: be root, or join the group " SERVICE_GROUP
		" and log in again",
		peer->uid);
}

struct client_slot *clients_find_free_slot(struct clients *clients, uid_t uid,
					   struct error *err)
{
	struct client_slot *free_slot = NULL;
	unsigned int own = 0, taken = 0;

	for (struct client_slot *slot = clients->at;
	     slot < clients->at + MAX_CLIENTS; slot++) {
		own += slot->session && slot->uid == uid;
		taken += !!slot->session;
		if (!slot->session)
			free_slot = slot;
	}
	if (uid && own >= CLIENTS_PER_USER) {
		error_set(err, -EUSERS, "user %u already has %d connections",
			  uid, CLIENTS_PER_USER);
		return NULL;
	}
	/* The last few slots are kept for root. */
	if (!free_slot || (uid && taken >= MAX_CLIENTS - CLIENTS_PER_USER)) {
		error_set(err, -EUSERS,
			  "the service already has %u connections", taken);
		return NULL;
	}
	free_slot->uid = uid;
	return free_slot;
}

void clients_release(struct clients *clients, pid_t session)
{
	for (struct client_slot *slot = clients->at;
	     slot < clients->at + MAX_CLIENTS; slot++) {
		if (slot->session != session)
			continue;
		slot->has_flight_recorder = false;
		slot->memory = 0;
		slot->session = 0;
	}
}

/* Reserving first and then summing needs no lock: a race can only refuse both. */
int clients_reserve_memory(struct clients *clients, struct client_slot *slot,
			   u64 bytes, struct error *err)
{
	struct sysinfo machine = {};
	u64 used = 0, limit;

	slot->memory = bytes;
	for (struct client_slot *other = clients->at;
	     other < clients->at + MAX_CLIENTS; other++)
		if (other->uid == slot->uid)
			used += other->memory;
	sysinfo(&machine);
	limit = (u64)machine.totalram * machine.mem_unit /
		(slot->uid ? USER_SHARE : ROOT_SHARE);
	if (used <= limit)
		return 0;
	slot->memory = 0;
	return error_set(err, -EDQUOT,
			 "user %u's recordings would take %" PRIu64
			 " MiB, and may have %" PRIu64
			 ": give a smaller -b or --ring",
			 slot->uid, used >> 20, limit >> 20);
}

unsigned int clients_trigger(const struct clients *clients, u8 cause)
{
	union sigval value = { .sival_int = cause };
	unsigned int count = 0;

	for (int i = 0; i < MAX_CLIENTS; i++) {
		pid_t session = clients->at[i].session;

		if (session && clients->at[i].has_flight_recorder)
			count += !sigqueue(session, SIGUSR1, value);
	}
	return count;
}

void clients_end_sessions(const struct clients *clients)
{
	for (int i = 0; i < MAX_CLIENTS; i++)
		if (clients->at[i].session)
			kill(clients->at[i].session, SIGTERM);
}
