/* SPDX-License-Identifier: MIT */
/* How a probe writes an event.  All of this is safe in any context. */
#ifndef RTMON_EVENT_H
#define RTMON_EVENT_H

#include "recording.h"

/*
 * These return a record, every field of which the caller sets before it calls
 * event_commit(); or NULL.  The last is for the classes that targets narrow.
 */
void *event_reserve(struct rtmon_recording *recording,
		    const struct ring_request *request);
void *event_begin(struct rtmon_recording *recording, u8 id, unsigned int size);
void *target_event_begin(struct rtmon_recording *recording, u8 id,
			 unsigned int size);

static __always_inline void event_commit(struct rtmon_recording *recording)
{
	ring_commit(this_cpu_ptr(recording->rings));
	preempt_enable_notrace();
}

/* Records an event that has no fields. */
void event_bare(struct rtmon_recording *recording, u8 id);
/* Records K0 in place of event @id. */
void event_undefined(struct rtmon_recording *recording, u8 id, u32 value);

/*
 * Defines a probe that fires so often that saving registers around a call would
 * be a fifth of its cost.  The body is compiled twice: with @quick set it calls
 * nothing, and if it returns false it is run again without.
 */
#define HOT_PROBE(name, proto, args)                                \
	static __always_inline bool name##_body(bool quick, proto); \
	static noinline void name##_slowly(proto)                   \
	{                                                           \
		name##_body(false, args);                           \
	}                                                           \
	static void name(proto)                                     \
	{                                                           \
		if (unlikely(!name##_body(true, args)))             \
			name##_slowly(args);                        \
	}                                                           \
	static __always_inline bool name##_body(bool quick, proto)

struct hot_event {
	void *record; /* NULL if there is none to fill and commit */
	struct ring *ring;
};

/* event_reserve() for the body of a HOT_PROBE. */
static __always_inline struct hot_event
hot_event_reserve(bool quick, struct rtmon_recording *recording,
		  const struct ring_request *request)
{
	struct hot_event event;

	if (!quick) {
		event.record = event_reserve(recording, request);
		event.ring = raw_cpu_ptr(recording->rings);
		return event;
	}
	preempt_disable_notrace();
	event.ring = this_cpu_ptr(recording->rings);
	if (likely(ring_try(event.ring, request, &event.record))) {
		/* This lets the compiler drop the caller's test for NULL. */
		if (!event.record)
			__builtin_unreachable();
		return event;
	}
	preempt_enable_notrace();
	return (struct hot_event){};
}

static __always_inline void hot_event_commit(struct hot_event event)
{
	ring_commit(event.ring);
	preempt_enable_notrace();
}

#endif
