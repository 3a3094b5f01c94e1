/* SPDX-License-Identifier: MIT */
/* A record on its way from one log to another, free of its chunk and its clock. */
#ifndef LOG_ENTRY_H
#define LOG_ENTRY_H

#include "lib/log/reader.h"

#define RECORD_SIZE_LIMIT (UINT8_MAX + UINT16_MAX)

/* Its time, and those in its fields, count from the log's start. */
struct log_entry {
	s64 ns;
	u32 tid;
	u32 pid;
	s16 cpu; /* of ORIGIN_CPU, always the stream's */
	u8 origin;
	u8 data[RECORD_SIZE_LIMIT];
};

void entry_take(struct log_entry *entry, const struct log *log,
		const struct log_record *record);

/* Moves it and each time in it by @ns, but not to before the start. */
void entry_shift(struct log_entry *entry, const struct dictionary *dictionary,
		 s64 ns);
/* Adds @ns to each CLOCK field of @record that is known. */
void record_shift_clocks(void *record, const struct dictionary *dictionary,
			 u64 ns);

/* Makes it a zeroed record that belongs to no task, and returns that. */
void *entry_make(struct log_entry *entry, u8 id, enum origin_kind origin,
		 int cpu, s64 ns);
/* Says that what @origin did from @ns to @to_ns is not in the log. */
void entry_make_gap(struct log_entry *entry, enum origin_kind origin, int cpu,
		    s64 ns, s64 to_ns, u8 cause);

/* Makes the note that stores @anomaly. */
void entry_make_anomaly(struct log_entry *entry, const struct anomaly *anomaly);

/* Where a DROPPED or a GAP ends; -1 for any other record. */
s64 entry_loss_end(const struct log_entry *entry);

/* A narrower field could not hold a whole clock. */
static inline bool field_is_time(const struct field_def *field)
{
	return field->meaning == MEANS_CLOCK &&
	       field->type->size == sizeof(u64);
}

static inline bool field_is_hex(const struct field_def *field)
{
	return field->meaning == MEANS_HEX ||
	       field->meaning == MEANS_USER_CODE ||
	       field->meaning == MEANS_KERNEL_CODE;
}

static inline bool record_is_sample(u8 id)
{
	return id == EV_SAMPLE_KERNEL || id == EV_SAMPLE_USER;
}

#endif
