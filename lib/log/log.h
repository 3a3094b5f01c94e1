/* SPDX-License-Identifier: MIT */
/* An open log, as the parts of the reader share it. */
#ifndef LOG_LOG_H
#define LOG_LOG_H

#include <stdatomic.h>
#include <sys/stat.h>
#include <zstd.h>

#include "lib/base/cpulist.h"
#include "lib/log/clocks.h"
#include "lib/log/format.h"
#include "lib/log/preamble.h"
#include "lib/log/reader.h"

/* A cursor needs about this much memory for an open chunk, however small. */
#define OPEN_CHUNK_LEAST_BYTES 1024U

/* A chunk of records; or, at offset 0, a hole where some are missing. */
struct chunk {
	struct chunk_header header;
	u32 syncs_seen;
	u32 lines_seen; /* for clocks_line() */
	u64 offset;
	s64 first_ns;
	s64 last_ns;
	u8 hole_cause; /* GAP_* */
	bool is_late; /* it came after cursors had passed its time */
	atomic_bool damaged;
	atomic_bool sound; /* it has been read, and its sum was right */
};

/* How far the file has followed one CPU. */
struct cpu_progress {
	s64 last_ns;
	u64 offset;
	u16 next_sequence;
};

struct damage {
	atomic_uint count;
	_Atomic u64 first_offset;
	atomic_bool changed; /* the file is not what was opened: see change.h */
};

/* Reads payloads; one for each thread. */
struct loader {
	ZSTD_DCtx *zstd;
	ARRAY(u8) stored;
	ARRAY(u8) planes;
};

struct log {
	int fd;
	struct stat opened; /* the file as it was before the first scan */
	u64 last_offset; /* of the last chunk found, not counting the end mark */
	struct chunk_header last_header;
	u64 file_size;
	u64 scanned; /* where the next chunk is expected */
	bool ended;
	bool following;
	bool refused; /* it has grown past a limit, and is followed no further */
	struct preamble preamble;
	struct clocks clocks;
	struct loader loader;
	struct damage *damage; /* cursors, which hold the log const, add to it */
	struct audit *audit; /* and to this */

	ARRAY(struct rec_sync) syncs;
	ARRAY(struct chunk) chunks; /* in file order */
	ARRAY(u32) order; /* those that are merged, by first_ns */
	size_t passed; /* how many of the first of those end before limit_ns */
	u64 unreadable_offset; /* the last place where no header was found */
	struct cpu_progress cpus[MAX_CPUS];
	cpu_set_t recorded;
	bool has_many_cpus;
	u64 record_bytes;
	u64 note_bytes;
	s64 horizon_ns; /* nothing earlier is missing from a cut log */
	s64 end_ns;
	s64 limit_ns; /* cursors stop short of it */
};

/* load.c */
bool chunk_header_is_sound(const struct chunk_header *header);
/* Fills @payload with header->raw_size bytes, or returns false. */
bool load_payload(const struct log *log, struct loader *loader, u64 offset,
		  const struct chunk_header *header, void *payload);
void loader_free(struct loader *loader);
void log_add_damage(const struct log *log, u64 offset);
/* load_payload(), and a failure is counted once however often it is met. */
bool load_chunk(const struct log *log, struct loader *loader,
		struct chunk *chunk, void *payload);

/* limits.c: these refuse what would take memory out of all proportion. */
int limits_check_notes(struct log *log, const struct chunk_header *header,
		       struct error *err);
/* Call this once the chunks have been put in order. */
int limits_check_overlap(struct log *log, struct error *err);

/* scan.c: finds the chunks that are new, and hands each to chunk_table_add(). */
int scan_chunks(struct log *log, struct error *err);

/* chunk_table.c */
int chunk_table_add(struct log *log, u64 offset,
		    const struct chunk_header *header, struct error *err);
void chunk_table_add_unreadable(struct log *log, u64 offset);
/* After a scan, gives the chunks that it added their times and their order. */
int chunk_table_finish(struct log *log, size_t first_new, struct error *err);
void chunk_table_reset(struct log *log);

#endif
