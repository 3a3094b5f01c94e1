// SPDX-License-Identifier: MIT
/*
 * The calls themselves.  Each is compiled twice: in a hurry, it calls nothing and
 * gives up at anything unusual; in full, it is out of line and handles all.
 */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/rtmon.h>

#include "libtstamp/producer.h"

#define hot static inline __attribute__((always_inline))
#define out_of_line static __attribute__((noinline))

/* Only in a function that the program called. */
#define caller() ((uintptr_t)__builtin_return_address(0))

/* Unlike the frame address, this costs no frame pointer and survives a tail call. */
#ifndef __CHECKER__
#define this_frame() __builtin_dwarf_cfa()
#else
#define this_frame() __builtin_frame_address(0)
#endif

#define NAME_ROOM (RTMON_NAME_MAX + 1)

enum pace { IN_A_HURRY, IN_FULL };

/* A record that is being written. */
struct slot {
	struct writer *writer;
	struct pool_chunk *chunk;
	u32 fill;
	void *record;
};

hot bool is_set_up(void)
{
	return likely(rtmon_thread.producer ==
		      load_relaxed(&rtmon_process.producer));
}

hot bool is_recorded(void)
{
	return load_relaxed(&rtmon_thread.pool->readers[CLASS_USER]);
}

/* All that a call does while nobody records. */
hot bool is_idle(void)
{
	return is_set_up() && likely(!is_recorded());
}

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
	struct writer *writers = rtmon_thread.writers;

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

/* Every user event starts with the CPU. */
hot void open_slot(struct slot *slot, struct writer *writer, u8 id, u64 now,
		   u16 cpu)
{
	slot->writer = writer;
	slot->chunk = writer->chunk;
	slot->fill = slot->chunk->fill;
	slot->record = slot->chunk->records + POOL_FILL_BYTES(slot->fill);
	/* The pool is larger than the cache, and the next chunk is often ours. */
	__builtin_prefetch(slot->record + CHUNK_SIZE / 2, 1);
	record_stamp(slot->record, id, now);
	memcpy(slot->record + sizeof(struct rec_head), &cpu, sizeof(cpu));
}

hot bool reserve_in_a_hurry(struct slot *slot, u8 id, size_t size)
{
	struct writer *writer = rtmon_thread.writers;
	u64 now;
	s32 cpu;

	if (!is_set_up() || unlikely(writer->frame) ||
	    unlikely(load_relaxed(&rtmon_thread.pool->clock) !=
		     RTMON_CLOCK_COUNTER))
		return false;
	hold(writer, this_frame());
	now = rtmon_counter_read();
	cpu = load_relaxed(rtmon_thread.cpu);
	if (unlikely(cpu < 0) ||
	    !is_ready(writer, RTMON_CLOCK_COUNTER, now, size)) {
		let_go(writer);
		return false;
	}
	open_slot(slot, writer, id, now, cpu);
	return true;
}

static bool reserve_in_full(struct slot *slot, u8 id, size_t size, void *frame)
{
	enum rtmon_clock clock;
	struct writer *writer;
	u64 now;

	if (!is_set_up() && !(rtmon_thread_set_up() && is_recorded()))
		return false;
	writer = find_writer(frame);
	if (!writer)
		goto err_count;
	hold(writer, frame);
	clock = load_relaxed(&rtmon_thread.pool->clock);
	now = clock == RTMON_CLOCK_COUNTER ?
		      rtmon_counter_read() :
		      monotonic_now(rtmon_thread.producer);
	if (!is_ready(writer, clock, now, size) &&
	    !rtmon_writer_prepare(writer, clock, now, size))
		goto err_let_go;
	open_slot(slot, writer, id, now, current_cpu());
	return true;

err_let_go:
	let_go(writer);
err_count:
	__atomic_fetch_add(&rtmon_thread.producer->pool->dropped[CLASS_USER], 1,
			   __ATOMIC_RELAXED);
	return false;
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
	store_release(&slot->chunk->fill, slot->fill + POOL_FILL_EVENT + size);
	let_go(slot->writer);
	return true;
}

/* For a short name, one pass beats calling strnlen and memcpy. */
hot size_t copy_name(char *to, const char *name)
{
	if (unlikely(!name))
		return 0;
	for (size_t size = 0; size < NAME_ROOM; size++)
		if (!(to[size] = name[size]))
			return size;
	return RTMON_NAME_MAX;
}

#define commit_named(slot, record, text)                         \
	({                                                       \
		size_t length = copy_name((record)->name, text); \
                                                                 \
		(record)->name_size = length;                    \
		commit(slot, sizeof(*(record)) + length);        \
	})

_Static_assert(sizeof(struct rec_user) == sizeof(struct rec_undefined_daemon),
	       "K1 is a user event under another id");

hot bool log_numbered(enum pace pace, event_t evt, u64 qual1, u64 qual2,
		      u64 qual3, u64 qual4, uintptr_t address)
{
	bool is_defined = likely(evt <= RTMON_EVENT_MAX);
	struct rec_user *record;
	struct slot slot;

	if (pace == IN_A_HURRY && !is_defined)
		return false;
	if (!reserve(pace, &slot, is_defined ? EV_USER : EV_UNDEFINED_DAEMON,
		     sizeof(*record)))
		return false;
	record = slot.record;
	record->id = evt;
	record->qual[0] = qual1;
	record->qual[1] = qual2;
	record->qual[2] = qual3;
	record->qual[3] = qual4;
	record->address = address;
	return commit(&slot, sizeof(*record));
}

out_of_line void log_numbered_in_full(event_t evt, u64 qual1, u64 qual2,
				      u64 qual3, u64 qual4, uintptr_t address)
{
	log_numbered(IN_FULL, evt, qual1, qual2, qual3, qual4, address);
}

void rtmon_log_user_tstamp(event_t evt, unsigned long long qual1,
			   unsigned long long qual2, unsigned long long qual3,
			   unsigned long long qual4)
{
	if (!is_idle() && !log_numbered(IN_A_HURRY, evt, qual1, qual2, qual3,
					qual4, caller()))
		log_numbered_in_full(evt, qual1, qual2, qual3, qual4, caller());
}

hot bool log_mark(enum pace pace, const char *name, u64 value,
		  uintptr_t address)
{
	struct rec_mark *record;
	struct slot slot;

	if (!reserve(pace, &slot, EV_MARK, sizeof(*record) + NAME_ROOM))
		return false;
	record = slot.record;
	record->value = value;
	record->address = address;
	return commit_named(&slot, record, name);
}

out_of_line void log_mark_in_full(const char *name, u64 value,
				  uintptr_t address)
{
	log_mark(IN_FULL, name, value, address);
}

void rtmon_mark(const char *name, unsigned long long value)
{
	if (!is_idle() && !log_mark(IN_A_HURRY, name, value, caller()))
		log_mark_in_full(name, value, caller());
}

hot bool log_span_begin(enum pace pace, const char *name, u32 depth,
			uintptr_t address)
{
	struct rec_span_begin *record;
	struct slot slot;

	if (!reserve(pace, &slot, EV_SPAN_BEGIN, sizeof(*record) + NAME_ROOM))
		return false;
	record = slot.record;
	record->depth = MIN(depth, UINT8_MAX);
	record->address = address;
	return commit_named(&slot, record, name);
}

out_of_line void log_span_begin_in_full(const char *name, u32 depth,
					uintptr_t address)
{
	log_span_begin(IN_FULL, name, depth, address);
}

/* The depth is kept while idle too: a recording may start inside a span. */
void rtmon_span_begin(const char *name)
{
	u32 depth = rtmon_thread.depth++;

	if (!is_idle() && !log_span_begin(IN_A_HURRY, name, depth, caller()))
		log_span_begin_in_full(name, depth, caller());
}

hot bool log_span_end(enum pace pace, u32 depth)
{
	struct rec_span_end *record;
	struct slot slot;

	if (!reserve(pace, &slot, EV_SPAN_END, sizeof(*record)))
		return false;
	record = slot.record;
	record->depth = MIN(depth, UINT8_MAX);
	return commit(&slot, sizeof(*record));
}

out_of_line void log_span_end_in_full(u32 depth)
{
	log_span_end(IN_FULL, depth);
}

void rtmon_span_end(void)
{
	u32 depth = rtmon_thread.depth;

	if (unlikely(!depth))
		return;
	if (!is_idle() && !log_span_end(IN_A_HURRY, depth - 1))
		log_span_end_in_full(depth - 1);
	/* Only now: until the end is logged, a handler's spans are inside. */
	rtmon_thread.depth = depth - 1;
}

hot bool log_counter(enum pace pace, const char *name, s64 value)
{
	struct rec_counter *record;
	struct slot slot;

	if (!reserve(pace, &slot, EV_COUNTER, sizeof(*record) + NAME_ROOM))
		return false;
	record = slot.record;
	record->value = value;
	return commit_named(&slot, record, name);
}

out_of_line void log_counter_in_full(const char *name, s64 value)
{
	log_counter(IN_FULL, name, value);
}

void rtmon_counter(const char *name, long long value)
{
	if (!is_idle() && !log_counter(IN_A_HURRY, name, value))
		log_counter_in_full(name, value);
}

void rtmon_trigger(void)
{
	struct rec_user_trigger *record;
	struct slot slot;

	if (is_idle() ||
	    !reserve(IN_FULL, &slot, EV_USER_TRIGGER, sizeof(*record)))
		return;
	record = slot.record;
	record->address = caller();
	commit(&slot, sizeof(*record));
}
