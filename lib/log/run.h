/* SPDX-License-Identifier: MIT */
/* A run of records from one origin: what a chunk of the log carries. */
#ifndef LOG_RUN_H
#define LOG_RUN_H

#include <rtmon/clock.h>

#include "lib/base/alloc.h"
#include "lib/log/dictionary.h"

#define NO_CPU (-1)
#define NO_TID UNKNOWN_32

/* Writers keep runs this short, so that a reader can seek cheaply. */
#define RUN_SIZE_TARGET (64 * 1024UL)
/* Readers refuse longer ones. */
#define RUN_SIZE_LIMIT (1024 * 1024UL)

enum origin_kind {
	/* Names, mappings, syncs: read when the log opens, and not merged. */
	ORIGIN_NOTES,
	/* A CPU's ring.  The tid follows CONTEXT and SWITCH records. */
	ORIGIN_CPU,
	/* One thread of a program.  Only the pid is vouched for. */
	ORIGIN_USER,
	/* The same, in a pid namespace, where the tid is the thread's ns_tid. */
	ORIGIN_USER_NS,
	/* rtmond's own events. */
	ORIGIN_DAEMON,
	/* A CPU's profile samples, which carry their own tids. */
	ORIGIN_SAMPLER,
};

static inline bool origin_is_program(u8 kind)
{
	return kind == ORIGIN_USER || kind == ORIGIN_USER_NS;
}

struct origin {
	enum origin_kind kind;
	enum rtmon_clock clock;
	int cpu; /* or NO_CPU */
	u32 pid; /* or NO_TID */
	u32 tid; /* of the first record, or NO_TID */
};

struct run {
	const void *records;
	size_t size;
	u64 first; /* the first record's clock, which gives the first epoch */
	u64 last; /* the last record's clock */
};

/* Builds a run one record at a time.  All zeros is an empty one. */
struct run_builder {
	ARRAY(u8) bytes;
	u64 first;
	u64 last;
};

/*
 * Appends a zeroed record, and a TIME before it if the epoch has changed.  The
 * pointer is good until the next call.  @tail is cut to 65,535 bytes.
 */
void *run_add(struct run_builder *builder, u8 id, u64 clock);
void *run_add_tail(struct run_builder *builder, u8 id, u64 clock,
		   const void *tail, size_t tail_size);

/* Appends a whole record from elsewhere, stamped anew. */
void run_add_copy(struct run_builder *builder, const void *record, size_t size,
		  u64 clock);

struct run run_built(const struct run_builder *builder);
void run_clear(struct run_builder *builder);
void run_free(struct run_builder *builder);

/* Walks records, and keeps what a later one depends on. */
struct run_walker {
	u64 clock; /* of the record last stepped over */
	u32 tid; /* of the record that comes next */
};

/*
 * Steps over @record, which record_size() has accepted.  A run may be split
 * between any two records: the walker has all that the second part needs.
 */
static inline void run_step(struct run_walker *walker, const void *record)
{
	u8 id = *(const u8 *)record;

	if (id == EV_PADDING)
		return;
	if (id == EV_TIME || id == EV_CHUNK) {
		walker->clock = ((const struct rec_time *)record)->clock;
		return;
	}
	walker->clock = record_epoch(walker->clock) |
			((const struct rec_head *)record)->time;
	if (id == EV_SWITCH)
		walker->tid = ((const struct rec_switch *)record)->next;
	else if (id == EV_CONTEXT)
		walker->tid = ((const struct rec_context *)record)->tid;
}

/* A place in a run whose records this build defines. */
struct run_place {
	const void *record;
	size_t size;
	u32 tid; /* whose the record is */
	struct run_walker walker; /* past the record, so with its clock */
	const void *end;
};

static inline bool run_place_next(struct run_place *place)
{
	place->record += place->size;
	if (place->record == place->end)
		return false;
	place->size = record_size(dictionary_builtin(), place->record,
				  place->end - place->record);
	if (!place->size)
		return false;
	place->tid = place->walker.tid;
	run_step(&place->walker, place->record);
	return true;
}

static inline struct run_place run_start(const struct origin *origin,
					 const struct run *run)
{
	return (struct run_place){ .record = run->records,
				   .walker = { run->first, origin->tid },
				   .end = run->records + run->size };
}

#define for_each_record(place, origin, run)                   \
	for (struct run_place place = run_start(origin, run); \
	     run_place_next(&(place));)

static inline u8 record_id(const void *record)
{
	return *(const u8 *)record;
}

#endif
