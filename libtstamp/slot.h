/* SPDX-License-Identifier: MIT */
/*
 * Reserves and commits a record of the class SLOT_CLASS, which the including
 * file defines.  The fast path calls nothing, and gives up at anything unusual;
 * the slow path handles every case.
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
#define this_stack_frame() __builtin_dwarf_cfa()
#else
#define this_stack_frame() __builtin_frame_address(0)
#endif

enum log_path { NOT_RECORDED, FAST_PATH, SLOW_PATH };

/* A record that is being written. */
struct record_slot {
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

/* While nobody records, a call does no more than reach NOT_RECORDED here. */
hot enum log_path choose_path(void)
{
	const struct pool_header *pool;

	if (!is_set_up())
		return SLOW_PATH;
	pool = rtmon_thread.pool;
	if (likely(!is_recorded(pool)))
		return NOT_RECORDED;
	if (unlikely(load_relaxed(&pool->clock) != RTMON_CLOCK_COUNTER) ||
	    unlikely(own_writers()->stack_frame) ||
	    unlikely(load_relaxed(rtmon_thread.cpu) < 0))
		return SLOW_PATH;
	return FAST_PATH;
}

/* Tries @log on the fast path if that may do, and otherwise calls LOG_slow. */
#define log_by_either_path(log, ...)                                      \
	do {                                                              \
		enum log_path path_ = choose_path();                      \
                                                                          \
		if (path_ == SLOW_PATH ||                                 \
		    (path_ == FAST_PATH && !log(FAST_PATH, __VA_ARGS__))) \
			log##_slow(__VA_ARGS__);                          \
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
 * longjmp.  Two live calls never share a stack frame, so a writer that has this
 * call's was abandoned.
 */
static struct writer *find_writer(void *stack_frame)
{
	struct writer *writers = own_writers();

	for (int i = 0; i < NESTING_LEVELS; i++)
		if (!writers[i].stack_frame ||
		    writers[i].stack_frame == stack_frame)
			return &writers[i];
	return NULL;
}

hot void hold(struct writer *writer, void *stack_frame)
{
	writer->stack_frame = stack_frame;
	barrier();
}

hot void let_go(struct writer *writer)
{
	barrier();
	writer->stack_frame = NULL;
}

hot bool is_ready(const struct writer *writer, enum rtmon_clock clock, u64 now,
		  size_t size)
{
	return likely(writer->epoch == (record_epoch(now) | clock)) &&
	       likely(POOL_FILL_BYTES(writer->chunk->fill) <=
		      CHUNK_ROOM - size);
}

hot void open_slot(struct record_slot *slot, struct writer *writer, u8 id,
		   u64 now)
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
hot void put_cpu(const struct record_slot *slot, u16 cpu)
{
	memcpy(slot->record + sizeof(struct rec_head), &cpu, sizeof(cpu));
}

/* Call this only after choose_path() has returned FAST_PATH. */
hot bool reserve_fast(struct record_slot *slot, u8 id, size_t size)
{
	struct writer *writer = own_writers();
	u64 now;

	hold(writer, this_stack_frame());
	now = rtmon_counter_read();
	if (!is_ready(writer, RTMON_CLOCK_COUNTER, now, size)) {
		let_go(writer);
		return false;
	}
	open_slot(slot, writer, id, now);
	put_cpu(slot, load_relaxed(rtmon_thread.cpu));
	return true;
}

hot bool set_up_for_logging(void)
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
hot bool try_to_reserve(struct record_slot *slot, struct stamp *stamp, u8 id,
			size_t size, void *stack_frame)
{
	struct writer *writer = find_writer(stack_frame);

	if (writer)
		hold(writer, stack_frame);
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

static bool reserve_slow(struct record_slot *slot, u8 id, size_t size,
			 void *stack_frame)
{
	struct stamp stamp;

	if (!set_up_for_logging())
		return false;
	if (!try_to_reserve(slot, &stamp, id, size, stack_frame)) {
		count_as_dropped();
		return false;
	}
	put_cpu(slot, current_cpu());
	return true;
}

/* Opens a record with room for @size bytes, which must then be committed. */
hot bool reserve(enum log_path path, struct record_slot *slot, u8 id,
		 size_t size)
{
	return path == FAST_PATH ?
		       reserve_fast(slot, id, size) :
		       reserve_slow(slot, id, size, this_stack_frame());
}

hot bool commit(const struct record_slot *slot, size_t size)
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
	struct record_slot slot;
	bool has_slot;

	if (choose_path() == NOT_RECORDED || !set_up_for_logging())
		return;
	has_slot = try_to_reserve(&slot, &stamp, id, size, this_stack_frame());
	record_stamp(record, id, stamp.now);
	put_cpu(&(struct record_slot){ .record = record }, current_cpu());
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
