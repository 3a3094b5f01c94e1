/* SPDX-License-Identifier: MIT */
/*
 * The library's insides.  All of it may run in a signal handler, on a small
 * stack: nothing here allocates with malloc, takes a lock or uses stdio.  Names
 * have a prefix because static linking shows them to the program.
 */
#ifndef LIBTSTAMP_PRODUCER_H
#define LIBTSTAMP_PRODUCER_H

#include <limits.h>
#include <rtmon/pool.h>
#include <sys/types.h>
#include <time.h>

#include "lib/base/base.h"

#pragma GCC visibility push(hidden)

#define CHUNK_SIZE 2048
#define CHUNK_ROOM (CHUNK_SIZE - sizeof(struct pool_chunk))
#define NOTES_SIZE (32 * 1024)

/* A call, and the signal handlers that interrupt it and each other. */
#define NESTING_LEVELS 4

/* A program logs CLASS_USER and CLASS_FRAMESCHED, each in lanes of its own. */
#define FIRST_CLASS CLASS_USER
#define CLASSES_LOGGED 2

/*
 * A process's private side of its pool.  A child keeps its parent's mapped, so
 * that its own has another address.
 */
struct producer {
	struct pool_header *pool;
	size_t size;
	int fd; /* the program may have closed it since */
	dev_t device;
	ino_t inode;
	pid_t pid;
	s64 clock_offset; /* of its time namespace */

	struct pool_lane *lanes;
	u32 lane_count;
	u32 lanes_taken;
	u32 reap_cursor;
	void *chunks;
	u32 chunk_count;
	u8 *notes;

	/* For the thread that makes the pool, and later the one that exits. */
	char text[PATH_MAX + 256] __attribute__((aligned(8)));
	char image[4096] __attribute__((aligned(8)));
};

#define NO_EPOCH UINT64_MAX

struct writer {
	void *frame; /* of the call that is using it, or NULL */
	u64 epoch; /* with the clock's kind; if not NO_EPOCH, @chunk is ready */
	struct pool_chunk *chunk; /* the last in which it named its thread */
	struct pool_lane *lane;
};

struct thread {
	/* Differs from the process's until the thread is set up. */
	struct producer *producer;
	const struct pool_header *pool;
	const s32 *cpu; /* kept current by the kernel, if not negative */
	u32 depth; /* of spans */
	struct writer writers[CLASSES_LOGGED][NESTING_LEVELS];
	pid_t tid;
	bool setting_up;
	char comm[RECORD_COMM_SIZE];
};

/* Any other model may call malloc at the first access after dlopen. */
extern __thread struct thread rtmon_thread
	__attribute__((tls_model("initial-exec")));

#ifdef __aarch64__
#define LARGEST_PAGE 65536
#else
#define LARGEST_PAGE 4096
#endif

/* A page to itself, which the kernel wipes at fork, however that is called. */
extern struct process {
	struct producer *producer;
} __attribute__((aligned(LARGEST_PAGE))) rtmon_process;

/* thread.c: returns false if it was called from within itself. */
bool rtmon_thread_set_up(void);

/* pool.c: returns 0 or a negative errno. */
int rtmon_pool_create(struct producer *producer, size_t size);
void rtmon_pool_destroy(struct producer *producer);
void rtmon_pool_close(const struct producer *producer);

/* clock.c */
enum rtmon_clock rtmon_clock_choose(void);
s64 rtmon_clock_offset(void);

/* offer.c: @path may be empty; @error is an errno if there is no pool. */
void rtmon_offer(struct producer *producer, const char *path, int error);

/* mappings.c: notes the code that is mapped now and was not noted before. */
void rtmon_note_mappings(struct producer *producer);

/* lanes.c: only the first makes system calls. */
struct pool_lane *rtmon_lane_for_new_thread(struct producer *producer,
					    pid_t tid);
bool rtmon_writer_prepare(struct writer *writer, u8 class,
			  enum rtmon_clock clock, u64 now, size_t size);

static inline u64 monotonic_now(const struct producer *producer)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec -
	       producer->clock_offset;
}

/* Orders this thread's stores against its own signal handlers. */
#define barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define compare_swap(place, old, new) \
	__sync_bool_compare_and_swap(place, old, new)

#pragma GCC visibility pop

#endif
