/* SPDX-License-Identifier: MIT */
/* When each thread of a chain was woken, on the way from a release to a cycle. */
#ifndef CYCLES_HANDOFFS_H
#define CYCLES_HANDOFFS_H

#include "lib/cycles/releases.h"

struct cycle_thread;

struct handoff_trail {
	s64 release_ns;
	struct handoff handoffs[MAX_HANDOFFS];
	u8 count; /* as in struct cycle */
};

/*
 * The ways by which a thread's recent releases came.  They are kept here, so that
 * waits and releases stay small to copy.  All zeros is an empty one.
 */
struct thread_handoffs {
	ARRAY(struct handoff_trail) recent; /* a ring */
	u64 count;
};

/* @waker has just passed @release on to @thread, at @ns. */
void handoffs_add(struct cycle_thread *thread, struct cycle_thread *waker,
		  const struct release *release, s64 ns);
/* Sets the handoffs of @thread's @cycle, if they are known. */
void handoffs_fill(const struct cycle_thread *thread, struct cycle *cycle);

#endif
