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
#include <sys/un.h>
#include <time.h>

#include "lib/base/base.h"

#pragma GCC visibility push(hidden)

#define CHUNK_SIZE 2048
#define CHUNK_ROOM (CHUNK_SIZE - sizeof(struct pool_chunk))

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
	u32 notes_size;
	struct pool_trigger *triggers;
	u32 trigger_count;
	u64 rare_trigger_ns[CLASSES_LOGGED]; /* the latest in that ring */

	bool is_from_load; /* the pool is that of rtmon_process.at_load */
	bool is_noting; /* a thread is using the notes or the buffers below */
	u64 noted_ns;
	char cwd[PATH_MAX]; /* as of the last look at /proc, or empty */

	/* For the thread that makes the pool, and later the one that exits. */
	char text[PATH_MAX + 256] __attribute__((aligned(8)));
	char image[4096] __attribute__((aligned(8)));
};

#define NO_EPOCH UINT64_MAX

struct writer {
	void *stack_frame; /* of the call that is using it, or NULL */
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

/* Any other TLS model may call malloc at the first access after dlopen. */
extern __thread struct thread rtmon_thread
	__attribute__((tls_model("initial-exec")));

#ifdef __aarch64__
#define LARGEST_PAGE 65536
#else
#define LARGEST_PAGE 4096
#endif

/* A page to itself, which the kernel wipes at fork, however that is called. */
extern struct process_state {
	struct producer *producer; /* NULL until the first call */
	struct producer *at_load; /* has only the start of its pool mapped */
} __attribute__((aligned(LARGEST_PAGE))) rtmon_process;

/* thread.c: returns false if it was called from within itself. */
bool rtmon_thread_set_up(void);

/* What the environment asks for. */
struct producer_settings {
	char socket[sizeof(((struct sockaddr_un *)NULL)->sun_path)];
	size_t pool_size; /* 0 for the default */
	char size_text[sizeof(((struct pool_header *)NULL)->size_setting)];
	enum pool_size_fault size_fault;
};

/* process.c: the first is for the library's load, the second for a first call. */
void rtmon_process_prepare(void);
void rtmon_process_set_up(void);

/* pool.c: each int is 0 or a negative errno. */
int rtmon_pool_create(struct producer *producer,
		      const struct producer_settings *settings);
/* Leaves only the first @kept bytes mapped, of the first @mapped. */
void rtmon_pool_trim(const struct producer *producer, size_t mapped,
		     size_t kept);
/* Makes @producer a copy of @trimmed that has the whole pool mapped. */
int rtmon_pool_map_again(struct producer *producer,
			 const struct producer *trimmed);
void rtmon_pool_prefault(const struct producer *producer);
bool rtmon_pool_is_open(const struct producer *producer);

/* clock.c */
enum rtmon_clock rtmon_clock_choose(void);
s64 rtmon_clock_offset(void);

/* offer.c: @path may be empty; @error is an errno if there is no pool. */
void rtmon_offer(struct producer *producer, const char *path, int error);

/* mailbox.c: shows later recorders why they will find no pool; 0 ends that. */
void rtmon_show_failure(int error);

/* mappings.c: both note the code that is mapped now and was not noted before. */
void rtmon_note_mappings(struct producer *producer);
/* This one makes no system call, but takes the dynamic linker's lock. */
void rtmon_note_libraries(struct producer *producer);

/* triggers.c: @lane may be NULL.  @number is the event's in that lane. */
void rtmon_copy_trigger(u8 class, const struct pool_lane *lane, u64 number,
			enum rtmon_clock clock, u64 now, const void *record,
			size_t size);

/* lanes.c: only the first makes system calls. */
struct pool_lane *rtmon_lane_for_new_thread(struct producer *producer,
					    pid_t tid);
bool rtmon_writer_prepare(struct writer *writer, u8 class,
			  enum rtmon_clock clock, u64 now, size_t size);

static inline u64 kernel_time(const struct producer *producer, clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec -
	       producer->clock_offset;
}

static inline u64 monotonic_now(const struct producer *producer)
{
	return kernel_time(producer, CLOCK_MONOTONIC);
}

/* The vDSO gives this without a system call, whatever the clocksource. */
static inline u64 coarse_now(const struct producer *producer)
{
	return kernel_time(producer, CLOCK_MONOTONIC_COARSE);
}

/* Orders this thread's stores against its own signal handlers. */
#define barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define compare_swap(place, old, new) \
	__sync_bool_compare_and_swap(place, old, new)

#pragma GCC visibility pop

#endif
