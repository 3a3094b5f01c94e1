/* SPDX-License-Identifier: MIT */
/* The tasks that lived at one moment, with their names and their code. */
#ifndef LOG_ROSTER_H
#define LOG_ROSTER_H

#include "lib/log/writer.h"

/* All zeros is an empty one. */
struct roster {
	ARRAY(struct member) members; /* in order of id */
	size_t mapping_bytes;
};

/* Whether roster_apply() has a use for such a record. */
static inline bool roster_follows(u8 id)
{
	return id == EV_TASK || id == EV_FORK || id == EV_RENAME ||
	       id == EV_EXIT || id == EV_MAPPING || id == EV_SPACE ||
	       id == EV_MAPPINGS_LOST;
}

/* Records come in time order.  @tid is the task that an event happened in. */
void roster_apply(struct roster *roster, const void *record, u32 tid);

/*
 * Forgets the tasks that had gone by the roster's moment, CLOCK_MONOTONIC @at.
 * @is_gone answers for @now.
 */
void roster_sweep(struct roster *roster, u64 at, u64 now,
		  bool (*is_gone)(u32 id));

/* Writes it as notes of that moment. */
void roster_write(const struct roster *roster, struct log_writer *writer,
		  u64 at);
void roster_describe(const struct roster *roster, u32 tid,
		     struct rec_context *context);
/* 0 if it is not known. */
u32 roster_ns_tid(const struct roster *roster, u32 tid);

typedef void roster_mapping_fn(const struct rec_mapping *mapping, void *arg);

void roster_for_each_mapping(const struct roster *roster, roster_mapping_fn *fn,
			     void *arg);
void roster_free(struct roster *roster);

#endif
