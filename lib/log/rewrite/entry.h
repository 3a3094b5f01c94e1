/* SPDX-License-Identifier: MIT */
/* A record on its way from one log to another, free of its chunk and its clock. */
#ifndef LOG_REWRITE_ENTRY_H
#define LOG_REWRITE_ENTRY_H

#include "lib/log/reader.h"

#define RECORD_SIZE_LIMIT (UINT8_MAX + UINT16_MAX)

/* An entry's time, and the times in its fields, count from the log's start. */
struct log_entry {
	s64 ns;
	u32 tid;
	u32 pid;
	s16 cpu; /* for ORIGIN_CPU, always the CPU of the record's chunk */
	u8 origin;
	u8 data[RECORD_SIZE_LIMIT];
};

void entry_take(struct log_entry *entry, const struct log *log,
		const struct log_record *record);

/* Moves @entry and each time in it by @ns, but not to before the log's start. */
void entry_shift(struct log_entry *entry, const struct dictionary *dictionary,
		 s64 ns);
/* Adds @ns to each CLOCK field of @record that is known. */
void record_shift_clocks(void *record, const struct dictionary *dictionary,
			 u64 ns);

/* Makes @entry a zeroed record that belongs to no task, and returns the record. */
void *entry_make(struct log_entry *entry, u8 id, enum origin_kind origin,
		 int cpu, s64 ns);
/* Makes a GAP: what @origin did from @ns to @to_ns is not in the log. */
void entry_make_gap(struct log_entry *entry, enum origin_kind origin, int cpu,
		    s64 ns, s64 to_ns, u8 cause);

/* Makes the note that stores @anomaly. */
void entry_make_anomaly(struct log_entry *entry, const struct anomaly *anomaly);

/* Returns the time at which a DROPPED or a GAP ends, or -1 for other records. */
s64 entry_loss_end(const struct log_entry *entry);

#endif
