// SPDX-License-Identifier: MIT
/*
 * Merges chunks by time.  Each is a sorted run that stands alone, so the merge
 * knows nothing of CPUs or threads: it opens a chunk when its time comes.
 */
#include "lib/log/audit.h"
#include "lib/log/stream.h"

#define ROOT 1
/* A batch keeps all its chunks, so it ends once it has opened this much. */
#define BATCH_BYTES (16 * RUN_SIZE_LIMIT)

struct tournament_node {
	s64 ns;
	struct stream *stream;
};

struct log_cursor {
	const struct log *log;
	u32 opened; /* how many of log->order */
	u64 progress;
	u64 given; /* records, since the log's start */
	/*
	 * The open streams form a tournament tree: node n holds the earlier of
	 * nodes 2n and 2n + 1.  Unlike in a heap, the path of an update is
	 * known beforehand, so no branch is mispredicted.
	 */
	ARRAY(struct tournament_node) tournament;
	ARRAY(struct stream *) spent; /* the caller may still be reading these */
	ARRAY(struct stream *) spare;
	struct loader loader;
};

struct log_mark {
	u32 opened;
	u32 count;
	u64 progress;
	u64 given;
	struct stream_place places[];
};

static size_t open_count(const struct log_cursor *cursor)
{
	return cursor->tournament.count / 2;
}

/* The streams are the tree's leaves, which are the last half of the array. */
static struct stream *open_stream(const struct log_cursor *cursor, size_t i)
{
	return cursor->tournament.at[open_count(cursor) + i].stream;
}

/*
 * Puts @stream in @node, and updates each node from there to the root.  Ties go
 * by place in the file, which keeps each CPU's records in order.
 */
static inline void play(struct tournament_node *tournament, size_t node,
			struct stream *stream)
{
	struct tournament_node best = { stream->next.ns, stream };

	stream->node = node;
	for (; tournament[node] = best, node > ROOT; node /= 2) {
		struct tournament_node sibling = tournament[node ^ 1];
		struct stream *choice[] = { best.stream, sibling.stream };
		bool beaten = sibling.ns < best.ns;

		if (unlikely(sibling.ns == best.ns))
			beaten = sibling.stream->next.chunk <
				 best.stream->next.chunk;
		best.stream = choice[beaten];
		best.ns = MIN(best.ns, sibling.ns);
	}
}

/* Adds a leaf.  The first leaf moves down a level, to be the new one's sibling. */
static void enter(struct log_cursor *cursor, struct stream *stream)
{
	size_t count = open_count(cursor);
	struct tournament_node *tournament;

	array_reserve(&cursor->tournament, 2);
	cursor->tournament.count += 2;
	tournament = cursor->tournament.at;
	if (count) {
		tournament[2 * count] = tournament[count];
		tournament[2 * count].stream->node = 2 * count;
	}
	play(tournament, 2 * count + 1, stream);
}

/* Removes a leaf.  The last takes its node, and the last but one moves up. */
static void retire(struct log_cursor *cursor, struct stream *stream)
{
	struct tournament_node *tournament = cursor->tournament.at;
	size_t last = cursor->tournament.count - 1;

	*array_push(&cursor->spent) = stream;
	cursor->tournament.count -= 2;
	if (last == ROOT)
		return;
	play(tournament, last / 2, tournament[last - 1].stream);
	if (stream != tournament[last].stream)
		play(tournament, stream->node, tournament[last].stream);
}

/* Prefers a stream that still holds @chunk: a viewer seeks to and fro. */
static struct stream *take_spare(struct log_cursor *cursor, u32 chunk)
{
	struct stream **spare = cursor->spare.at, *stream;
	size_t count = cursor->spare.count, at = 0;

	if (!count)
		return new_zeroed(struct stream, 1);
	while (at + 1 < count && spare[at]->loaded != chunk + 1)
		at++;
	if (spare[at]->loaded != chunk + 1)
		at = 0;
	stream = spare[at];
	spare[at] = spare[--cursor->spare.count];
	return stream;
}

static void free_stream(struct stream *stream)
{
	stream_release(stream);
	free(stream);
}

/* Only as many streams, and as large, as a usual log needs are kept for reuse. */
static void put_spare(struct log_cursor *cursor, struct stream *stream)
{
	if (cursor->spare.count < MAX_CPUS &&
	    stream->payload.capacity <= 2 * RUN_SIZE_TARGET)
		*array_push(&cursor->spare) = stream;
	else
		free_stream(stream);
}

static void open_at(struct log_cursor *cursor, const struct stream_place *place)
{
	struct stream *stream = take_spare(cursor, place->chunk);

	if (stream_open(stream, cursor->log, &cursor->loader, place))
		enter(cursor, stream);
	else
		put_spare(cursor, stream);
}

/* Returns the time up to which the open chunks are all that matter. */
static s64 open_due_chunks(struct log_cursor *cursor)
{
	const struct log *log = cursor->log;

	for (; cursor->opened < log->order.count; cursor->opened++) {
		struct stream_place place =
			stream_start(log, log->order.at[cursor->opened]);

		if (place.ns >= log->limit_ns)
			break;
		if (open_count(cursor) &&
		    cursor->tournament.at[ROOT].ns < place.ns)
			return place.ns;
		open_at(cursor, &place);
		cursor->progress += log->chunks.at[place.chunk].header.raw_size;
	}
	return log->limit_ns;
}

static size_t merge(struct log_cursor *cursor, struct log_record *records,
		    size_t max, s64 until)
{
	const struct log *log = cursor->log;
	struct tournament_node *tournament = cursor->tournament.at;
	size_t given = 0;

	while (given < max && open_count(cursor) &&
	       tournament[ROOT].ns < until) {
		struct stream *stream = tournament[ROOT].stream;

		records[given++] = stream->next;
		if (likely(stream_advance(stream, log)))
			play(tournament, stream->node, stream);
		else
			retire(cursor, stream);
	}
	return given;
}

static void recycle_spent(struct log_cursor *cursor)
{
	array_for_each(stream, &cursor->spent)
		put_spare(cursor, *stream);
	cursor->spent.count = 0;
}

size_t log_read(struct log_cursor *cursor, struct log_record *records,
		size_t max)
{
	u64 enough = cursor->progress + BATCH_BYTES;
	size_t given = 0, more;

	recycle_spent(cursor);
	do {
		s64 until = open_due_chunks(cursor);

		more = merge(cursor, records + given, max - given, until);
		given += more;
	} while (more && given < max && cursor->progress < enough);
	audit_records(cursor->log, records, given, cursor->given);
	cursor->given += given;
	return given;
}

u64 log_cursor_progress(const struct log_cursor *cursor)
{
	return cursor->progress;
}

static size_t mark_size(size_t count)
{
	return sizeof(struct log_mark) + count * sizeof(struct stream_place);
}

struct log_mark *log_mark(const struct log_cursor *cursor)
{
	struct log_mark *mark = must(malloc(mark_size(open_count(cursor))));

	mark->opened = cursor->opened;
	mark->count = open_count(cursor);
	mark->progress = cursor->progress;
	mark->given = cursor->given;
	for (u32 i = 0; i < mark->count; i++)
		mark->places[i] = stream_place(open_stream(cursor, i));
	return mark;
}

size_t log_mark_size(const struct log_mark *mark)
{
	return mark_size(mark->count);
}

void log_seek(struct log_cursor *cursor, const struct log_mark *mark)
{
	for (size_t i = 0; i < open_count(cursor); i++)
		*array_push(&cursor->spent) = open_stream(cursor, i);
	cursor->tournament.count = 0;
	recycle_spent(cursor);

	cursor->opened = mark ? mark->opened : 0;
	cursor->progress = mark ? mark->progress : 0;
	cursor->given = mark ? mark->given : 0;
	for (u32 i = 0; mark && i < mark->count; i++)
		if (mark->places[i].chunk < cursor->log->chunks.count)
			open_at(cursor, &mark->places[i]);
}

struct log_cursor *log_cursor_new(const struct log *log)
{
	struct log_cursor *cursor = new_zeroed(struct log_cursor, 1);

	cursor->log = log;
	return cursor;
}

void log_cursor_free(struct log_cursor *cursor)
{
	if (!cursor)
		return;
	log_seek(cursor, NULL);
	array_for_each(stream, &cursor->spare)
		free_stream(*stream);
	free(cursor->tournament.at);
	free(cursor->spent.at);
	free(cursor->spare.at);
	loader_free(&cursor->loader);
	free(cursor);
}
