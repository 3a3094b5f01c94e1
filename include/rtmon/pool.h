/* SPDX-License-Identifier: MIT */
/*
 * What a program and its recorders share: the pool, and the greeting that
 * offers it.  A statically linked program keeps these for ever, so a field
 * never moves or changes its meaning.  doc/internals/pool.md has the protocol.
 *
 *	+--------+-----------------+-------+----------+---------+---------+- - -
 *	| header | lane, lane, ... | notes | triggers | chunk 0 | chunk 1 |
 *	+--------+-----------------+-------+----------+---------+---------+- - -
 *
 * The layout is the same for 32-bit and 64-bit programs.
 */
#ifndef RTMON_POOL_H
#define RTMON_POOL_H

#include <rtmon/clock.h>
#include <rtmon/record.h>

#define POOL_MAGIC "rtmpool"
#define POOL_VERSION 1
#define POOL_MEMFD_NAME "rtmon-pool"
#define POOL_SIZE_MIN (128UL << 10)
#define POOL_SIZE_MAX (1UL << 30)
/* Version 2 differs only in being larger than version 1 may be. */
#define POOL_VERSION_LARGE 2
#define POOL_VERSION_1_SIZE_MAX (256UL << 20)
#define POOL_SIZE_VARIABLE "RTMON_POOL_SIZE"
/* So much is mapped from the library's load until the first call. */
#define POOL_PAGES_AT_LOAD 2
#define POOL_CLASSES 16

/*
 * A word of pool_header.readers has a bit for each recording that wants the
 * class, and above them a count of greetings that are not yet answered.
 * Recording n also holds an OFD lock on byte n of the memfd, and the program
 * one on byte POOL_OWNER_LOCK: the kernel thus says who is still alive.
 */
#define POOL_READERS 48
#define POOL_OFFER (1ULL << POOL_READERS)
#define POOL_OWNER_LOCK 64

/* Why a pool does not have the size that POOL_SIZE_VARIABLE asked for. */
enum pool_size_fault {
	POOL_SIZE_AS_ASKED,
	POOL_SIZE_UNREADABLE,
	POOL_SIZE_TOO_SMALL,
	POOL_SIZE_TOO_LARGE,
	POOL_SIZE_FILE_LIMIT,
	POOL_SIZE_LOCK_LIMIT,
	POOL_SIZE_NO_MEMORY,
};

#define POOL_TRIGGER_RINGS 4

struct pool_header {
	/* Fixed before the pool is offered. */
	char magic[8];
	__u32 version;
	__u32 classes; /* a bit for each record_class that it may log */
	__u32 lanes_offset;
	__u32 lane_count;
	__u32 notes_offset;
	__u32 notes_size;
	__u32 chunks_offset;
	__u32 chunk_count;
	__u32 chunk_size;
	__u32 pid; /* in the program's own pid namespace */
	__aligned_u64 pid_namespace; /* that namespace's inode, or 0 */
	__u32 triggers_offset;
	__u32 trigger_count; /* in each ring; 0 if there are none */
	char name[RECORD_COMM_SIZE]; /* of the thread that made it, or empty */
	char size_setting[31]; /* the variable's text, which may fill this */
	__u8 size_fault; /* enum pool_size_fault */
	__aligned_u64 made_ns; /* on the kernel's CLOCK_MONOTONIC, or 0 */
	__u8 reserved_fixed[8];

	/* Written by recorders, and read by every call. */
	__aligned_u64 readers[POOL_CLASSES];
	__u32 clock; /* enum rtmon_clock; only ever changes to MONOTONIC */
	__u8 reserved_readers[124];

	/* Written by the program. */
	__aligned_u64 tickets; /* how many have been drawn */
	__u32 lanes_used; /* no later lane has ever had an owner */
	__u32 notes_used; /* bytes of TIME and MAPPING records, on MONOTONIC */
	__aligned_u64 trigger_tickets[POOL_TRIGGER_RINGS];
	__u8 reserved_program[80];
	__aligned_u64 dropped[POOL_CLASSES]; /* found no lane or no chunk */
	__u8 reserved[384];
};

/*
 * A chain of chunks with one writer at a time, whose events are numbered from
 * 0.  A thread has a lane for each class, and another for each level of signal
 * handlers that interrupt its logging.  When it dies, another thread carries the
 * lane on.
 */
struct pool_lane {
	__aligned_u64 ticket; /* of its newest chunk, which is not reused; or 0 */
	__u32 owner; /* a tid, or 0 */
	__u8 class; /* fixed once it has a chunk */
	__u8 reserved[3];
};

/*
 * Ticket t gives chunk t % chunk_count, and is that chunk's generation: a copy
 * is good if @ticket is t both before and after it is made.  The records start
 * with a TIME and a CONTEXT, and have another wherever those change.
 */
struct pool_chunk {
	__aligned_u64 ticket; /* 0 while the header is rewritten */
	__aligned_u64 previous; /* the lane's ticket before this one, or 0 */
	__aligned_u64 before; /* the number of its first event */
	__aligned_u64 free_from; /* the first ticket that may reuse it */
	__u32 fill; /* events << 16 | bytes; one store commits a record */
	__u8 clock; /* enum rtmon_clock */
	__u8 reserved[3];
	__u8 records[];
};

#define POOL_FILL_EVENT (1U << 16)
#define POOL_FILL_BYTES(fill) ((fill) % POOL_FILL_EVENT)
#define POOL_FILL_EVENTS(fill) ((fill) / POOL_FILL_EVENT)

#define POOL_NO_LANE 0xffffffffU
#define POOL_TRIGGER_BUSY (~0ULL)

/*
 * A second copy of an event that triggers a flight recorder, where other events
 * cannot overwrite it.  It is complete before the event is counted, in its lane
 * or in pool_header.dropped.
 */
struct pool_trigger {
	__aligned_u64 ticket; /* as a chunk's, but BUSY while it is rewritten */
	__aligned_u64 time;
	__aligned_u64 number; /* of the event in its lane */
	__u32 lane; /* or POOL_NO_LANE */
	__u32 tid;
	char comm[RECORD_COMM_SIZE];
	__u8 class;
	__u8 clock; /* enum rtmon_clock */
	__u8 reserved[6];
	__u8 record[72];
};

/* Recorders listen on SOCK_SEQPACKET sockets with this prefix... */
#define GREETING_SOCKET_PREFIX "user-"
/* ...in these directories.  The second is followed by the effective uid. */
#define GREETING_SYSTEM_DIR "/run/rtmon"
#define GREETING_USER_DIR "/tmp/rtmon-"
#define GREETING_VARIABLE "RTMON_SOCKET"

#define GREETING_MAGIC "rtmhail"
#define GREETING_VERSION 1

/* A connection's only message.  It may grow, and carries the memfd. */
struct greeting {
	char magic[8];
	__u32 version;
	__u32 error; /* if not 0, the errno for which there is no pool */
};

_Static_assert(sizeof(struct pool_header) == 1024, "the layout is fixed");
_Static_assert(sizeof(struct pool_lane) == 16, "the layout is fixed");
_Static_assert(sizeof(struct pool_chunk) == 40, "the layout is fixed");
_Static_assert(sizeof(struct pool_trigger) == 128, "the layout is fixed");

#define load_relaxed(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define load_acquire(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define store_relaxed(place, value) \
	__atomic_store_n(place, value, __ATOMIC_RELAXED)
#define store_release(place, value) \
	__atomic_store_n(place, value, __ATOMIC_RELEASE)

/* Counts a greeting in (POOL_OFFER) or out (-POOL_OFFER). */
static inline void pool_count_offer(struct pool_header *pool, __u64 change)
{
	__u32 classes = load_relaxed(&pool->classes);

	for (int i = 0; i < POOL_CLASSES; i++)
		if (classes & 1U << i)
			__atomic_fetch_add(&pool->readers[i], change,
					   __ATOMIC_SEQ_CST);
}

#endif
