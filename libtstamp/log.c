// SPDX-License-Identifier: MIT
/* The calls themselves.  The usual path has no atomic instruction. */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/rtmon.h>

#include "libtstamp/producer.h"

#define hot static inline __attribute__((always_inline))
#define cold static __attribute__((noinline, cold))

/* Only in a function that the program called, or inlined into one. */
#define caller() ((uintptr_t)__builtin_return_address(0))

/* A record that is being written. */
struct slot {
	struct writer *writer;
	struct pool_chunk *chunk;
	u32 fill;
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

cold u16 ask_for_cpu(void)
{
#if defined(__x86_64__) || defined(__i386__)
	int saved_errno = errno, cpu = sched_getcpu();

	errno = saved_errno;
	return cpu;
#else
	/* Elsewhere the vDSO has no getcpu. */
	return UNKNOWN_16;
#endif
}

hot u16 current_cpu(void)
{
	s32 cpu = load_relaxed(rtmon_thread.cpu);

	return likely(cpu >= 0) ? cpu : ask_for_cpu();
}

/*
 * The first writer is in use: this is a signal handler, or one left by longjmp.
 * Two live calls never share a frame, so a writer that has ours was abandoned.
 */
cold struct writer *find_writer(void *frame)
{
	struct writer *writers = rtmon_thread.writers;

	for (int i = 0; i < NESTING_LEVELS; i++)
		if (!writers[i].frame || writers[i].frame == frame)
			return &writers[i];
	return NULL;
}

cold void count_drop(void)
{
	__atomic_fetch_add(&rtmon_thread.producer->pool->dropped[CLASS_USER], 1,
			   __ATOMIC_RELAXED);
}

hot bool has_room(const struct writer *writer, size_t size)
{
	return POOL_FILL_BYTES(writer->chunk->fill) + size <= CHUNK_ROOM;
}

/* Returns a stamped record with room for @size bytes, to commit; or NULL. */
hot void *reserve(struct slot *slot, u8 id, size_t size)
{
	struct writer *writer = rtmon_thread.writers;
	void *frame = __builtin_frame_address(0), *record;
	enum rtmon_clock clock;
	u64 now;

	if (!is_set_up() && !(rtmon_thread_set_up() && is_recorded()))
		return NULL;
	if (unlikely(writer->frame)) {
		writer = find_writer(frame);
		if (!writer)
			goto err_drop;
	}
	writer->frame = frame;
	barrier();

	clock = load_relaxed(&rtmon_thread.pool->clock);
	now = likely(clock == RTMON_CLOCK_COUNTER) ?
		      rtmon_counter_read() :
		      monotonic_now(rtmon_thread.producer);
	if (unlikely(writer->epoch != (record_epoch(now) | clock) ||
		     !has_room(writer, size)) &&
	    !rtmon_writer_prepare(writer, clock, now, size))
		goto err_release;

	*slot = (struct slot){ writer, writer->chunk, writer->chunk->fill };
	record = slot->chunk->records + POOL_FILL_BYTES(slot->fill);
	record_stamp(record, id, now);
	return record;

err_release:
	writer->frame = NULL;
err_drop:
	count_drop();
	return NULL;
}

hot void commit(const struct slot *slot, size_t size)
{
	store_release(&slot->chunk->fill, slot->fill + POOL_FILL_EVENT + size);
	barrier();
	slot->writer->frame = NULL;
}

/* For a short name, one pass beats calling strnlen and memcpy. */
hot u16 copy_name(char *to, const char *name)
{
	size_t size = 0;

	if (unlikely(!name))
		return 0;
	while (size < RTMON_NAME_MAX && (to[size] = name[size]))
		size++;
	return size;
}

_Static_assert(sizeof(struct rec_user) == sizeof(struct rec_undefined_daemon),
	       "K1 is a user event under another id");

/* Each call's work is out of line, so that an idle one saves no register. */
#define out_of_line static __attribute__((noinline))

out_of_line void log_numbered(event_t evt, u64 qual1, u64 qual2, u64 qual3,
			      u64 qual4, uintptr_t address)
{
	u8 id = evt <= RTMON_EVENT_MAX ? EV_USER : EV_UNDEFINED_DAEMON;
	struct slot slot;
	struct rec_user *record = reserve(&slot, id, sizeof(*record));

	if (!record)
		return;
	record->cpu = current_cpu();
	record->id = evt;
	record->qual[0] = qual1;
	record->qual[1] = qual2;
	record->qual[2] = qual3;
	record->qual[3] = qual4;
	record->address = address;
	commit(&slot, sizeof(*record));
}

void rtmon_log_user_tstamp(event_t evt, unsigned long long qual1,
			   unsigned long long qual2, unsigned long long qual3,
			   unsigned long long qual4)
{
	if (!is_idle())
		log_numbered(evt, qual1, qual2, qual3, qual4, caller());
}

out_of_line void log_mark(const char *name, u64 value, uintptr_t address)
{
	struct slot slot;
	struct rec_mark *record =
		reserve(&slot, EV_MARK, sizeof(*record) + RTMON_NAME_MAX);

	if (!record)
		return;
	record->cpu = current_cpu();
	record->value = value;
	record->address = address;
	record->name_size = copy_name(record->name, name);
	commit(&slot, sizeof(*record) + record->name_size);
}

void rtmon_mark(const char *name, unsigned long long value)
{
	if (!is_idle())
		log_mark(name, value, caller());
}

out_of_line void log_span_begin(const char *name, u32 depth, uintptr_t address)
{
	struct slot slot;
	struct rec_span_begin *record =
		reserve(&slot, EV_SPAN_BEGIN, sizeof(*record) + RTMON_NAME_MAX);

	if (!record)
		return;
	record->cpu = current_cpu();
	record->depth = MIN(depth, UINT8_MAX);
	record->address = address;
	record->name_size = copy_name(record->name, name);
	commit(&slot, sizeof(*record) + record->name_size);
}

/* The depth is kept while idle too: a recording may start inside a span. */
void rtmon_span_begin(const char *name)
{
	u32 depth = rtmon_thread.depth++;

	if (!is_idle())
		log_span_begin(name, depth, caller());
}

out_of_line void log_span_end(u32 depth)
{
	struct slot slot;
	struct rec_span_end *record =
		reserve(&slot, EV_SPAN_END, sizeof(*record));

	if (!record)
		return;
	record->cpu = current_cpu();
	record->depth = MIN(depth, UINT8_MAX);
	commit(&slot, sizeof(*record));
}

void rtmon_span_end(void)
{
	u32 depth = rtmon_thread.depth;

	if (unlikely(!depth))
		return;
	if (!is_idle())
		log_span_end(depth - 1);
	/* Only now: until the end is logged, a handler's spans are inside. */
	rtmon_thread.depth = depth - 1;
}

out_of_line void log_counter(const char *name, s64 value)
{
	struct slot slot;
	struct rec_counter *record =
		reserve(&slot, EV_COUNTER, sizeof(*record) + RTMON_NAME_MAX);

	if (!record)
		return;
	record->cpu = current_cpu();
	record->value = value;
	record->name_size = copy_name(record->name, name);
	commit(&slot, sizeof(*record) + record->name_size);
}

void rtmon_counter(const char *name, long long value)
{
	if (!is_idle())
		log_counter(name, value);
}
