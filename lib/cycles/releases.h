/* SPDX-License-Identifier: MIT */
/*
 * A source numbers its releases, and a chain of wake-ups passes the numbers on.  So
 * any thread of the chain can see which releases came while it was busy.
 */
#ifndef CYCLES_RELEASES_H
#define CYCLES_RELEASES_H

#include "lib/cycles/cycle.h"

/* A source is an interrupt's or a timer's label, or a thread that begins chains. */
#define NO_SOURCE UINT32_MAX
#define SOURCE_OF_TASK(task) ((task) + NO_LABEL + 1U)

struct release {
	s64 ns;
	s64 wakeup_ns; /* what it took to wake @root */
	struct rival_time rivals; /* on the way from @root */
	u64 number; /* from 1 */
	u32 source;
	u32 root; /* the first thread of the chain */
	u16 label;
	u8 kind; /* enum release_kind */
	u8 inferences; /* enum cycle_inference */
	bool is_possible; /* as in struct cycle */
	bool may_be_stop; /* a waker had done its part, and then waited as it does not */
	bool behind; /* it has waited in a queue, at this or an earlier thread */
};

static const struct release no_release = { .ns = NO_TIME,
					   .source = NO_SOURCE,
					   .root = NO_TASK,
					   .label = NO_LABEL };

struct release_source {
	ARRAY(s64) recent; /* a ring of times */
	u64 count;
	/* At the log's end, some thread of its chains is still in a cycle. */
	bool is_in_flight;
	bool may_be_in_flight;
};

struct releases {
	ARRAY(struct release_source) of_labels;
	ARRAY(struct release_source) of_tasks;
};

/* The pointer is good until the next call. */
struct release_source *releases_source(struct releases *releases, u32 source);
/* Returns the new release's number. */
u64 releases_add(struct releases *releases, u32 source, s64 ns);
void releases_free(struct releases *releases);

/* The number of the oldest release whose time is still known. */
static inline u64 releases_oldest(const struct release_source *source)
{
	return source->count - source->recent.count + 1;
}

s64 releases_time(const struct release_source *source, u64 number);
/*
 * The release that comes @count after @earlier, which the source must have made.  If
 * its time is forgotten, the releases since @earlier are taken to be evenly spaced.
 */
struct release releases_after(struct releases *releases,
			      const struct release *earlier, u64 count);

#endif
