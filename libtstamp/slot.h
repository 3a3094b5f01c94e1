/* SPDX-License-Identifier: MIT */
/*
 * Reserves and commits a record of the class SLOT_CLASS, which the including
 * file defines.  In a hurry, this calls nothing and gives up at anything
 * unusual; in full, it handles all.
 */
#ifndef LIBTSTAMP_SLOT_H
#define LIBTSTAMP_SLOT_H

#include <errno.h>
#include <sched.h>
#include <string.h>

#include "libtstamp/producer.h"

#define hot static inline __attribute__((always_inline))

/* Unlike the frame address, this costs no frame pointer and survives a tail call. */
#ifndef __CHECKER__
#define this_frame() __builtin_dwarf_cfa()
#else
#define this_frame() __builtin_frame_address(0)
#endif

enum pace { NOT_AT_ALL, IN_A_HURRY, IN_FULL };

/* A record that is being written. */
struct slot {
	struct writer *writer;
	struct pool_chunk *chunk;
	void *record;
};

struct stamp {
	enum rtmon_clock clock;
	u64 now;
};

hot struct writer *own_writers(void)
{
	enum record_class class = SLOT_CLASS;

	return rtmon_thread.writers[class - FIRST_CLASS];
}

hot bool is_set_up(void)
{
	return likely(rtmon_thread.producer ==
		      load_relaxed(&rtmon_process.producer));
}

hot bool is_recorded(const struct pool_header *pool)
{
	return load_relaxed(&pool->readers[SLOT_CLASS]);
}

/* Up to NOT_AT_ALL, this is all that a call does while nobody records. */
hot enum pace pace_now(void)
{
	const struct pool_header *pool;

	if (!is_set_up())
		return IN_FULL;
	pool = rtmon_thread.pool;
	if (likely(!is_recorded(pool)))
		return NOT_AT_ALL;
	if (unlikely(load_relaxed(&pool->clock) != RTMON_CLOCK_COUNTER) ||
	    unlikely(own_writers()->frame) ||
	    unlikely(load_relaxed(rtmon_thread.cpu) < 0))
		return IN_FULL;
	return IN_A_HURRY;
}

/* Calls @log in a hurry if that may do, and LOG_in_full unless it has. */
#define log_at_any_pace(log, ...)                                           \
	do {                                                                \
		enum pace pace_ = pace_now();                               \
                                                                            \
		if (pace_ == IN_FULL ||                                     \
		    (pace_ == IN_A_HURRY && !log(IN_A_HURRY, __VA_ARGS__))) \
			log##_in_full(__VA_ARGS__);                         \
	} while (0)

static u16 current_cpu(void)
{
	int cpu = load_relaxed(rtmon_thread.cpu);

	/* Only x86 has getcpu in the vDSO. */
#if defined(__x86_64__) || defined(__i386__)
	if (cpu < 0) {
		int saved_errno = errno;

		cpu = sched_getcpu();
		errno = saved_errno;
	}
#endif
	return cpu < 0 ? UNKNOWN_16 : cpu;
}

/*
 * A writer in use means that this is a signal handler, or that one left by
 * longjmp.  Two live calls never share a frame, so one with ours was abandoned.
 */
static struct writer *find_writer(void *frame)
{
	struct writer *writers = own_writers();

	for (int i = 0; i < NESTING_LEVELS; i++)
		if (!writers[i].frame || writers[i].frame == frame)
			return &writers[i];
	return NULL;
}

hot void hold(struct writer *writer, void *frame)
{
	writer->frame = frame;
	barrier();
}

hot void let_go(struct writer *writer)
{
	barrier();
	writer->frame = NULL;
}

hot bool is_ready(const struct writer *writer, enum rtmon_clock clock, u64 now,
		  size_t size)
{
	return likely(writer->epoch == (record_epoch(now) | clock)) &&
	       likely(POOL_FILL_BYTES(writer->chunk->fill) <=
		      CHUNK_ROOM - size);
}

hot void open_slot(struct slot *slot, struct writer *writer, u8 id, u64 now)
{
	slot->writer = writer;
	slot->chunk = writer->chunk;
	/* Loading the fill anew at each use leaves the call no register to save. */
	slot->record = slot->chunk->records +
		       POOL_FILL_BYTES(load_relaxed(&slot->chunk->fill));
	/* The pool is larger than the cache, and the next chunk is often ours. */
	__builtin_prefetch(slot->record + CHUNK_SIZE / 2, 1);
	record_stamp(slot->record, id, now);
}

/* Every event starts with the CPU. */
hot void put_cpu(const struct slot *slot, u16 cpu)
{
	memcpy(slot->record + sizeof(struct rec_head), &cpu, sizeof(cpu));
}

/* Only after pace_now() has allowed it. */
hot bool reserve_in_a_hurry(struct slot *slot, u8 id, size_t size)
{
	struct writer *writer = own_writers();
	u64 now;

	hold(writer, this_frame());
	now = rtmon_counter_read();
	if (!is_ready(writer, RTMON_CLOCK_COUNTER, now, size)) {
		let_go(writer);
		return false;
	}
	open_slot(slot, writer, id, now);
	put_cpu(slot, load_relaxed(rtmon_thread.cpu));
	return true;
}

hot bool is_logging_in_full(void)
{
	return is_set_up() ||
	       (rtmon_thread_set_up() && is_recorded(rtmon_thread.pool));
}

hot u64 read_clock(enum rtmon_clock clock)
{
	return clock == RTMON_CLOCK_COUNTER ?
		       rtmon_counter_read() :
		       monotonic_now(rtmon_thread.producer);
}

/* Returns false if the event finds no lane or no chunk. */
hot bool try_to_reserve(struct slot *slot, struct stamp *stamp, u8 id,
			size_t size, void *frame)
{
	struct writer *writer = find_writer(frame);

	if (writer)
		hold(writer, frame);
	stamp->clock = load_relaxed(&rtmon_thread.pool->clock);
	stamp->now = read_clock(stamp->clock);
	if (!writer)
		return false;
	if (!is_ready(writer, stamp->clock, stamp->now, size) &&
	    !rtmon_writer_prepare(writer, SLOT_CLASS, stamp->clock, stamp->now,
				  size)) {
		let_go(writer);
		return false;
	}
	open_slot(slot, writer, id, stamp->now);
	return true;
}

/* The release has a reader that sees the count also see a trigger's copy. */
hot void count_as_dropped(void)
{
	__atomic_fetch_add(&rtmon_thread.producer->pool->dropped[SLOT_CLASS], 1,
			   __ATOMIC_RELEASE);
}

static bool reserve_in_full(struct slot *slot, u8 id, size_t size, void *frame)
{
	struct stamp stamp;

	if (!is_logging_in_full())
		return false;
	if (!try_to_reserve(slot, &stamp, id, size, frame)) {
		count_as_dropped();
		return false;
	}
	put_cpu(slot, current_cpu());
	return true;
}

/* Opens a record with room for @size bytes, which must then be committed. */
hot bool reserve(enum pace pace, struct slot *slot, u8 id, size_t size)
{
	return pace == IN_A_HURRY ?
		       reserve_in_a_hurry(slot, id, size) :
		       reserve_in_full(slot, id, size, this_frame());
}

hot bool commit(const struct slot *slot, size_t size)
{
	store_release(&slot->chunk->fill,
		      slot->chunk->fill + POOL_FILL_EVENT + size);
	let_go(slot->writer);
	return true;
}

/* Logs an event that triggers a flight recorder, and fills in its head and CPU. */
hot void log_trigger(u8 id, void *record, size_t size)
{
	struct stamp stamp;
	struct slot slot;
	bool has_slot;

	if (pace_now() == NOT_AT_ALL || !is_logging_in_full())
		return;
	has_slot = try_to_reserve(&slot, &stamp, id, size, this_frame());
	record_stamp(record, id, stamp.now);
	put_cpu(&(struct slot){ .record = record }, current_cpu());
	if (!has_slot) {
		rtmon_copy_trigger(SLOT_CLASS, NULL, 0, stamp.clock, stamp.now,
				   record, size);
		count_as_dropped();
		return;
	}
	rtmon_copy_trigger(SLOT_CLASS, slot.writer->lane,
			   slot.chunk->before +
				   POOL_FILL_EVENTS(slot.chunk->fill),
			   stamp.clock, stamp.now, record, size);
	memcpy(slot.record, record, size);
	commit(&slot, size);
}

#endif
