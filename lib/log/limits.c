// SPDX-License-Identifier: MIT
/*
 * Limits the memory that a log can make its reader take.  A hundred bytes of
 * zstd can stand for a whole chunk.  Most chunks are read and forgotten, but
 * notes are kept, and chunks that overlap in time are all open at once.  Their
 * headers show what that would take, before any is decoded.
 */
#include <errno.h>

#include "lib/base/sorted.h"
#include "lib/log/log.h"

#define MIB (1024 * 1024L)
#define OVERLAP_LIMIT (256 * MIB)
/* Copied stacks can be most of a large log, so more is taken if the file has it. */
#define NOTES_LIMIT (64 * MIB)
#define NOTES_RATIO 64

int limits_check_notes(struct log *log, const struct chunk_header *header,
		       struct error *err)
{
	log->note_bytes += header->raw_size;
	if (log->note_bytes <= NOTES_LIMIT ||
	    log->note_bytes / NOTES_RATIO <= log->file_size)
		return 0;
	return error_set(
		err, -EFBIG,
		"is past a limit: its notes unpack to over %ld MiB, and over %d times its size",
		NOTES_LIMIT / MIB, NOTES_RATIO);
}

struct chunk_edge {
	s64 ns;
	s64 bytes; /* below zero where the chunk ends */
};

/* On a tie starts come first: chunks that only touch are open together too. */
static int compare_edges(const void *left, const void *right)
{
	const struct chunk_edge *a = left, *b = right;

	return COMPARE(a->ns, b->ns) ?: COMPARE(b->bytes, a->bytes);
}

static const struct chunk *chunk_in_order(const struct log *log, size_t place)
{
	return &log->chunks.at[log->order.at[place]];
}

int limits_check_overlap(struct log *log, struct error *err)
{
	ARRAY(struct chunk_edge) edges = {};
	s64 open = 0, most = 0;

	while (log->passed < log->order.count &&
	       chunk_in_order(log, log->passed)->last_ns < log->limit_ns)
		log->passed++;
	for (size_t place = log->passed; place < log->order.count; place++) {
		const struct chunk *chunk = chunk_in_order(log, place);
		s64 bytes = MAX(chunk->header.raw_size, OPEN_CHUNK_LEAST_BYTES);

		*array_push(&edges) =
			(struct chunk_edge){ chunk->first_ns, bytes };
		*array_push(&edges) =
			(struct chunk_edge){ chunk->last_ns, -bytes };
	}
	array_sort(&edges, compare_edges);
	array_for_each(edge, &edges) {
		open += edge->bytes;
		most = MAX(most, open);
	}
	free(edges.at);
	if (most <= OVERLAP_LIMIT)
		return 0;
	return error_set(
		err, -EFBIG,
		"is past a limit: its chunks of one time unpack to over %ld MiB",
		OVERLAP_LIMIT / MIB);
}
