// SPDX-License-Identifier: MIT
/* The public calls.  Each has an inline fast path, and a slow one out of line. */
#include <sys/rtmon.h>

#define SLOT_CLASS CLASS_USER
#include "libtstamp/slot.h"

#define out_of_line static __attribute__((noinline))

/* This is valid only in a function that the program itself called. */
#define caller() ((uintptr_t)__builtin_return_address(0))

/* The fast path fetches the caller last, which keeps a register free until then. */
#define caller_at(path, address) ((path) == FAST_PATH ? caller() : (address))

#define NAME_ROOM (RTMON_NAME_MAX + 1)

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

hot bool log_numbered(enum log_path path, event_t evt, u64 qual1, u64 qual2,
		      u64 qual3, u64 qual4, uintptr_t address)
{
	bool is_defined = likely(evt <= RTMON_EVENT_MAX);
	struct rec_user *record;
	struct record_slot slot;

	if (path == FAST_PATH && !is_defined)
		return false;
	if (!reserve(path, &slot, is_defined ? EV_USER : EV_UNDEFINED_DAEMON,
		     sizeof(*record)))
		return false;
	record = slot.record;
	record->id = evt;
	record->qual[0] = qual1;
	record->qual[1] = qual2;
	record->qual[2] = qual3;
	record->qual[3] = qual4;
	record->address = caller_at(path, address);
	return commit(&slot, sizeof(*record));
}

out_of_line void log_numbered_slow(event_t evt, u64 qual1, u64 qual2, u64 qual3,
				   u64 qual4, uintptr_t address)
{
	log_numbered(SLOW_PATH, evt, qual1, qual2, qual3, qual4, address);
}

void rtmon_log_user_tstamp(event_t evt, unsigned long long qual1,
			   unsigned long long qual2, unsigned long long qual3,
			   unsigned long long qual4)
{
	log_by_either_path(log_numbered, evt, qual1, qual2, qual3, qual4,
			   caller());
}

hot bool log_mark(enum log_path path, const char *name, u64 value,
		  uintptr_t address)
{
	struct rec_mark *record;
	struct record_slot slot;

	if (!reserve(path, &slot, EV_MARK, sizeof(*record) + NAME_ROOM))
		return false;
	record = slot.record;
	record->value = value;
	record->address = caller_at(path, address);
	return commit_named(&slot, record, name);
}

out_of_line void log_mark_slow(const char *name, u64 value, uintptr_t address)
{
	log_mark(SLOW_PATH, name, value, address);
}

void rtmon_mark(const char *name, unsigned long long value)
{
	log_by_either_path(log_mark, name, value, caller());
}

hot bool log_span_begin(enum log_path path, const char *name, u32 depth,
			uintptr_t address)
{
	struct rec_span_begin *record;
	struct record_slot slot;

	if (!reserve(path, &slot, EV_SPAN_BEGIN, sizeof(*record) + NAME_ROOM))
		return false;
	record = slot.record;
	record->depth = MIN(depth, UINT8_MAX);
	record->address = caller_at(path, address);
	return commit_named(&slot, record, name);
}

out_of_line void log_span_begin_slow(const char *name, u32 depth,
				     uintptr_t address)
{
	log_span_begin(SLOW_PATH, name, depth, address);
}

/* The depth is kept while idle too: a recording may start inside a span. */
void rtmon_span_begin(const char *name)
{
	u32 depth = rtmon_thread.depth++;

	log_by_either_path(log_span_begin, name, depth, caller());
}

hot bool log_span_end(enum log_path path, u32 depth)
{
	struct rec_span_end *record;
	struct record_slot slot;

	if (!reserve(path, &slot, EV_SPAN_END, sizeof(*record)))
		return false;
	record = slot.record;
	record->depth = MIN(depth, UINT8_MAX);
	return commit(&slot, sizeof(*record));
}

out_of_line void log_span_end_slow(u32 depth)
{
	log_span_end(SLOW_PATH, depth);
}

void rtmon_span_end(void)
{
	u32 depth = rtmon_thread.depth;

	if (unlikely(!depth))
		return;
	log_by_either_path(log_span_end, depth - 1);
	/*
	 * The depth falls last: until the end is logged, a handler's spans are
	 * inside.
	 */
	rtmon_thread.depth = depth - 1;
}

hot bool log_counter(enum log_path path, const char *name, s64 value)
{
	struct rec_counter *record;
	struct record_slot slot;

	if (!reserve(path, &slot, EV_COUNTER, sizeof(*record) + NAME_ROOM))
		return false;
	record = slot.record;
	record->value = value;
	return commit_named(&slot, record, name);
}

out_of_line void log_counter_slow(const char *name, s64 value)
{
	log_counter(SLOW_PATH, name, value);
}

void rtmon_counter(const char *name, long long value)
{
	log_by_either_path(log_counter, name, value);
}

void rtmon_trigger(void)
{
	struct rec_user_trigger record = { .address = caller() };

	log_trigger(EV_USER_TRIGGER, &record, sizeof(record));
}
