/* SPDX-License-Identifier: MIT */
/*
 * One recording's view of one program's pool.  The program can rewrite any of
 * the pool at any moment, so each value is copied once, then checked, then used.
 */
#ifndef RTMOND_SOURCES_USER_POOL_H
#define RTMOND_SOURCES_USER_POOL_H

#include <rtmon/pool.h>

#include "rtmond/core/classes.h"
#include "rtmond/sources/source.h"
#include "rtmond/sources/user_socket.h"

/* How far a lane has been read. */
struct lane_cursor {
	u8 class;
	u64 ticket;
	u32 fill; /* of that chunk */
	bool readable; /* its records have all made sense so far */
	struct run_walker walker;
	char comm[RECORD_COMM_SIZE];

	u64 accounted; /* events below this number are kept, or counted lost */
	bool may_straddle; /* its next event may have begun before the start */
	u64 last_kept; /* on @origin's clock */
	u64 last_stamp; /* its thread's own time for that event */

	u32 claimed_tid; /* whose events @run holds */
	struct origin origin;
	struct run_builder run;
	struct run_builder name; /* its thread's note, on @origin's clock */
};

struct code_range {
	u64 start;
	u64 size;
};

struct thread_alias {
	u32 ns_tid;
	u32 tid;
};

struct pool {
	struct source *source;
	int fd; /* an open file description of our own, for the lock */
	ino_t inode;
	u32 pid; /* or NO_TID */
	uid_t uid;
	char name[RECORD_COMM_SIZE];
	struct pool_header *shared;
	size_t size;
	struct pool_header layout; /* the fixed fields, checked */
	int slot; /* our bit in the readers, or -1 */

	ARRAY(struct lane_cursor) lanes;
	u64 dropped_seen;
	u64 lost; /* by all causes */
	u64 refused; /* those of them that found no lane */
	u64 discarded; /* those that a held-up recording had no room for */
	u64 tickets_seen; /* as the last drain began */
	u64 most_tickets; /* drawn from the start of one drain to the end of the next */
	struct moment earliest; /* no event of this recording's is before it */
	struct moment drained; /* what is unread happened after this */
	struct moment now;
	s64 clock_offset; /* that its program could not take off its MONOTONIC times */
	const char *corrupt; /* why it is read no further, or NULL */

	/* user_triggers.c */
	u64 *triggers_taken; /* the last ticket at each place, or NULL */
	u64 refusals_restored; /* kept, and yet to be seen in the pool's count */

	/* user_threads.c */
	bool in_namespace;
	bool aliases_fresh;
	unsigned int lookups; /* in /proc, during this drain */
	ARRAY(struct thread_alias) aliases;

	/* user_code.c */
	u32 notes_read;
	ARRAY(struct code_range) code;
	struct code_range last_code;
	bool code_missed;
	u64 next_code_scan;
	u64 code_scan_pause;

	struct run_builder notes; /* on MONOTONIC */
};

static inline bool pool_wants_class(const struct pool *pool, unsigned int class)
{
	return class < POOL_CLASSES &&
	       pool->source->recording->config->classes & CLASSES_OF_PROGRAMS &
		       BIT(class);
}

static inline s64 pool_clock_offset(const struct pool *pool, u8 clock)
{
	return clock == RTMON_CLOCK_MONOTONIC ? pool->clock_offset : 0;
}

/* user_pool.c: opening takes @offer's descriptor, and closing frees @pool. */
int pool_open(struct source *source, const struct pool_offer *offer,
	      struct pool **pool, struct error *err);
int pool_enable(struct pool *pool, struct error *err);
void pool_disable(struct pool *pool);
bool pool_owner_lives(const struct pool *pool);
void pool_close(struct pool *pool);

/* Whether a thread has made its first call, and whether a greeting is unanswered. */
bool pool_is_in_use(const struct pool *pool);
bool pool_is_on_offer(const struct pool *pool);
/* Takes back the count that a greeting added. */
void pool_answer(struct pool *pool);

/* user_records.c: sets @pool's now. */
void pool_read_clocks(struct pool *pool);

/* Private copies of chunks.  One will do for all pools. */
struct chunk_copies {
	ARRAY(u8) bytes;
	size_t budget; /* chunks that this drain may still copy */
};

/* user_drain.c: gives back the memory that an unusual backlog took. */
void chunk_copies_trim(struct chunk_copies *copies);
/* Leaves out all that the pool holds so far. */
void pool_skip_history(struct pool *pool, struct chunk_copies *copies);
/* What its first thread called itself; empty if it has logged nothing. */
void pool_claimed_name(struct pool *pool, struct chunk_copies *copies,
		       char name[RECORD_COMM_SIZE]);
/* Takes what is new, and returns how much of the pool that was, in percent. */
unsigned int pool_drain(struct pool *pool, struct chunk_copies *copies);
void pool_flush(struct pool *pool);

/* user_records.c: takes the events of a private @chunk that are new to @lane. */
void lane_read_chunk(struct pool *pool, struct lane_cursor *lane,
		     const struct pool_chunk *chunk);
/* Counts as lost all before event @number that @lane has not kept. */
void lane_account_up_to(struct pool *pool, struct lane_cursor *lane, u64 number,
			enum rtmon_clock clock, u64 until);
/* Keeps a trigger whose own record is lost.  Returns false if it is unfit. */
bool lane_restore_trigger(struct pool *pool, struct lane_cursor *lane,
			  const struct pool_trigger *trigger);
void lane_write_run(struct pool *pool, struct lane_cursor *lane);
void pool_write_loss(struct pool *pool, u64 count, enum rtmon_clock clock,
		     u64 from, u64 to);

/* user_triggers.c: restores those of @lane's lost events before @number. */
void lane_restore_triggers(struct pool *pool, struct lane_cursor *lane,
			   u64 number);
/* Restores the new triggers that found no lane, or with @skip passes over them. */
void pool_restore_refused_triggers(struct pool *pool, bool skip);

/* user_threads.c: says whose the events of @lane's claimed tid are. */
bool pool_is_in_namespace(const struct pool *pool);
void pool_identify_thread(struct pool *pool, struct lane_cursor *lane);
/* Our tid for a thread or a child of the program's, or NO_TID. */
u32 pool_translate_tid(struct pool *pool, u32 ns_tid);

/* user_code.c: notes the mappings that callers' addresses lie in. */
void pool_find_code(struct pool *pool, u64 address);
void pool_read_mappings(struct pool *pool);
void pool_scan_mappings(struct pool *pool);

static inline void pool_see_address(struct pool *pool, u64 address)
{
	if (unlikely(address - pool->last_code.start >= pool->last_code.size))
		pool_find_code(pool, address);
}

#endif
