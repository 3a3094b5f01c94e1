// SPDX-License-Identifier: MIT
#include "rtmond/service/seats.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "rtmond/service/protocol.h"

#define SEATS_PER_USER 8
/* What one user's recordings may take of the machine's memory. */
#define USER_SHARE 4
#define ROOT_SHARE 2

struct seats *seats_new(void)
{
	void *seats = mmap(NULL, sizeof(struct seats), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return seats == MAP_FAILED ? NULL : seats;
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

int seats_check_peer(int fd, struct ucred *peer, struct error *err)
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

struct seat *seats_find_free(struct seats *seats, uid_t uid, struct error *err)
{
	struct seat *free_seat = NULL;
	unsigned int own = 0, taken = 0;

	for (struct seat *seat = seats->at; seat < seats->at + MAX_SEATS;
	     seat++) {
		own += seat->session && seat->uid == uid;
		taken += !!seat->session;
		if (!seat->session)
			free_seat = seat;
	}
	if (uid && own >= SEATS_PER_USER) {
		error_set(err, -EUSERS, "user %u already has %d connections",
			  uid, SEATS_PER_USER);
		return NULL;
	}
	/* The last few are kept for root. */
	if (!free_seat || (uid && taken >= MAX_SEATS - SEATS_PER_USER)) {
		error_set(err, -EUSERS,
			  "the service already has %u connections", taken);
		return NULL;
	}
	free_seat->uid = uid;
	return free_seat;
}

void seats_release(struct seats *seats, pid_t session)
{
	for (struct seat *seat = seats->at; seat < seats->at + MAX_SEATS;
	     seat++) {
		if (seat->session != session)
			continue;
		seat->in_flight = false;
		seat->memory = 0;
		seat->session = 0;
	}
}

/* Claiming first, and then looking, needs no lock: a race can only refuse both. */
int seats_claim_memory(struct seats *seats, struct seat *seat, u64 bytes,
		       struct error *err)
{
	struct sysinfo machine = {};
	u64 used = 0, limit;

	seat->memory = bytes;
	for (struct seat *other = seats->at; other < seats->at + MAX_SEATS;
	     other++)
		if (other->uid == seat->uid)
			used += other->memory;
	sysinfo(&machine);
	limit = (u64)machine.totalram * machine.mem_unit /
		(seat->uid ? USER_SHARE : ROOT_SHARE);
	if (used <= limit)
		return 0;
	seat->memory = 0;
	return error_set(err, -EDQUOT,
			 "user %u's recordings would take %" PRIu64
			 " MiB, and may have %" PRIu64
			 ": give a smaller -b or --ring",
			 seat->uid, used >> 20, limit >> 20);
}

unsigned int seats_trigger(const struct seats *seats, u8 cause)
{
	union sigval value = { .sival_int = cause };
	unsigned int count = 0;

	for (int i = 0; i < MAX_SEATS; i++) {
		pid_t session = seats->at[i].session;

		if (session && seats->at[i].in_flight)
			count += !sigqueue(session, SIGUSR1, value);
	}
	return count;
}

void seats_end_sessions(const struct seats *seats)
{
	for (int i = 0; i < MAX_SEATS; i++)
		if (seats->at[i].session)
			kill(seats->at[i].session, SIGTERM);
}
