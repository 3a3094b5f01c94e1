/* SPDX-License-Identifier: MIT */
/*
 * Reads a log: its provenance, its notes, and its records merged by time.
 * Times are nanoseconds of CLOCK_MONOTONIC since the log's start.
 *
 * Cursors share nothing that changes, so each may be in a thread of its own;
 * log_refresh() and log_anomalies() need them all to be still.
 */
#ifndef LOG_READER_H
#define LOG_READER_H

#include "lib/log/anomaly.h"
#include "lib/log/facts.h"

struct log;
struct log_cursor;
struct log_mark;

struct log_record {
	s64 ns;
	const void *data; /* a struct rec_*, whole and in bounds */
	u32 tid; /* or NO_TID; a switch belongs to the task that leaves */
	u32 pid; /* NO_TID in a CPU's stream, where the model knows better */
	u32 chunk; /* with the offset, identifies the record */
	u32 offset;
	s32 moved_us; /* how much later @ns is than its clock, to keep the order */
	s16 cpu; /* or NO_CPU */
	u8 id;
	u8 origin; /* enum origin_kind */
};

struct log_status {
	u64 start_monotonic_ns;
	u64 start_realtime_ns;
	s64 end_ns;
	u64 file_size;
	u64 record_bytes; /* that a cursor goes through, uncompressed */
	bool cut; /* no end mark: cut short, or still being written */
	/* Those found so far: a chunk's records are checked when first read. */
	unsigned int damaged_chunks;
	u64 first_damage_offset;
};

int log_open(const char *path, struct log **log, struct error *err);
void log_close(struct log *log);

/*
 * Takes in what has been appended to a growing log, and returns whether there
 * was any.  From the first call until the end mark comes, the log ends at the
 * time up to which it is complete, and cursors stop there and go on later.
 * Make the first call before reading any record.
 */
bool log_refresh(struct log *log);
/* Makes a followed log a cut one, to its last record.  Refresh it no more. */
void log_stop_following(struct log *log);

struct log_status log_status(const struct log *log);

/*
 * What is wrong with the clock, as far as any cursor has read on from the log's
 * start.  The list is good until the next call.
 */
const struct anomalies *log_anomalies(const struct log *log);

/* NULL if the log does not say; doc/internals/log-format.md lists the keys. */
const char *log_fact(const struct log *log, const char *key);
const struct log_fact *log_facts(const struct log *log);

/* CLOCK_MONOTONIC, BOOTTIME and REALTIME at @ns, by the last sync before it. */
struct rec_sync log_sync_at(const struct log *log, s64 ns);

typedef void log_sync_fn(const struct rec_sync *sync, void *arg);

/* Calls @fn with the first sync after each suspend or step of the time of day. */
void log_for_each_jump(const struct log *log, log_sync_fn *fn, void *arg);

/* This build's records, and those that only the log itself defines. */
const struct dictionary *log_dictionary(const struct log *log);

/* Converts a CLOCK field of @record. */
s64 log_clock_to_ns(const struct log *log, const struct log_record *record,
		    u64 clock);

typedef void log_note_fn(const struct log_record *note, void *arg);

/*
 * Calls @fn, in file order, for each record of ORIGIN_NOTES from chunk @from
 * on.  Returns the @from that goes on after a refresh; the first is 0.
 */
u32 log_for_each_note(const struct log *log, u32 from, log_note_fn *fn,
		      void *arg);

/* Calls @fn with the first record of each CPU that has one, however late. */
void log_for_each_first_record(const struct log *log, log_note_fn *fn,
			       void *arg);

struct log_cursor *log_cursor_new(const struct log *log);
void log_cursor_free(struct log_cursor *cursor);

/*
 * Gives up to @max of the next records, in an order that is the same on every
 * reading, with times that never step back; 0 at the end.  Their data is good
 * until the cursor is next used.  Besides events, there are CONTEXT notes, and
 * GAP notes where the file lacks part of a CPU's or a process's records.
 */
size_t log_read(struct log_cursor *cursor, struct log_record *records,
		size_t max);

/* How much of log_status().record_bytes is behind the cursor, roughly. */
u64 log_cursor_progress(const struct log_cursor *cursor);

/* The place after the last log_read(), for any cursor.  Free it with free(). */
struct log_mark *log_mark(const struct log_cursor *cursor);
/* A mark holds no pointers: its bytes may be saved with an index of the log. */
size_t log_mark_size(const struct log_mark *mark);
/* A NULL @mark is the start. */
void log_seek(struct log_cursor *cursor, const struct log_mark *mark);

#endif
