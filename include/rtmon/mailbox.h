/* SPDX-License-Identifier: MIT */
/*
 * How a program and a recorder meet when the program cannot reach the recorder's
 * socket.  System V shared memory needs no path, socket or descriptor.  Each
 * segment is removed as soon as it is attached, so it ends with its process, and
 * is known by its mode and size.  doc/internals/pool.md has the protocol.
 */
#ifndef RTMON_MAILBOX_H
#define RTMON_MAILBOX_H

#include <rtmon/record.h>
#include <stddef.h>
#include <sys/shm.h>

/* The kernel ignores this bit of a segment's mode, so few others have it. */
#define SEGMENT_MODE_MARK 0100

#define MAILBOX_MAGIC "rtmbox1"
#define MAILBOX_NOTICES 1024

enum notice_state { NOTICE_FREE, NOTICE_WRITING, NOTICE_READY };

/* A greeting that could not be sent.  All of it is the program's claim. */
struct notice {
	__u32 state; /* enum notice_state */
	__u32 pid;
	__aligned_u64 inode; /* of its pool, or 0 if it has none */
	__u32 error; /* the errno for which it has no pool, or no connection */
	__u32 reserved;
	char name[RECORD_COMM_SIZE];
};

/* Each recorder has one. */
struct mailbox {
	char magic[8]; /* cleared when the recorder stops */
	__u32 pid; /* the recorder's, in its own pid namespace */
	__u32 posted; /* a futex, raised after each notice */
	__u32 overflowed; /* a notice found no room */
	char socket[44]; /* the name of an abstract socket for greetings */
	struct notice notices[MAILBOX_NOTICES];
};

_Static_assert(sizeof(struct mailbox) == 41024, "the layout is fixed");

/* A process with no pool keeps a segment of this size plus the errno. */
#define FAILURE_SIZE 3840
#define FAILURE_ERRORS 256
/* In place of an errno: it has a pool, but only root can look into its /proc. */
#define FAILURE_HIDDEN 255
#define FAILURE_MODE (SEGMENT_MODE_MARK | 0400)

typedef void segment_fn(int id, const struct shmid_ds *status, void *arg);

/* Calls @fn for each marked segment that may be read.  Returns -1 if none may. */
static inline int segments_for_each(segment_fn *fn, void *arg)
{
	struct shmid_ds status;
	struct shm_info info;
	int last = shmctl(0, SHM_INFO, (void *)&info);

	for (int index = 0; index <= last; index++) {
		int id = shmctl(index, SHM_STAT, &status);

		if (id >= 0 && status.shm_perm.mode & SEGMENT_MODE_MARK &&
		    status.shm_perm.mode & SHM_DEST)
			fn(id, &status, arg);
	}
	return last < 0 ? -1 : 0;
}

/* Returns the new segment's address, or NULL. */
static inline void *segment_create(size_t size, int mode, int flags)
{
	int id = shmget(IPC_PRIVATE, size, mode | SEGMENT_MODE_MARK);
	void *segment;

	if (id < 0)
		return NULL;
	segment = shmat(id, NULL, flags);
	shmctl(id, IPC_RMID, NULL);
	return segment == (void *)-1 ? NULL : segment;
}

#endif
