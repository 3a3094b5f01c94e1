// SPDX-License-Identifier: MIT
/*
 * Merges chunks by time.  Each is a sorted run that stands alone, so the merge
 * knows nothing of CPUs or threads: it opens a chunk when its time comes.
 */
#include "lib/log/stream.h"

struct log_cursor {
	const struct log *log;
	u32 opened; /* how many of log->order */
	u64 progress;
	ARRAY(struct stream *) heap; /* earliest first */
	ARRAY(struct stream *) spent; /* the caller may still be reading these */
	ARRAY(struct stream *) spare;
	struct loader loader;
};

struct log_mark {
	u32 opened;
	u32 count;
	u64 progress;
	struct stream_place places[];
};

/* Ties go by place in the file, which keeps each CPU's records in order. */
static inline bool precedes(const struct stream *a, const struct stream *b)
{
	if (a->next.ns != b->next.ns)
		return a->next.ns < b->next.ns;
	return a->next.chunk < b->next.chunk;
}

static inline void sift_down(struct stream **heap, size_t count)
{
	struct stream *moved = heap[0];
	size_t at = 0;

	for (size_t child = 1; child < count; child = 2 * at + 1) {
		if (child + 1 < count && precedes(heap[child + 1], heap[child]))
			child++;
		if (!precedes(heap[child], moved))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = moved;
}

static void heap_add(struct log_cursor *cursor, struct stream *stream)
{
	size_t at = cursor->heap.count;
	struct stream **heap;

	*array_push(&cursor->heap) = stream;
	heap = cursor->heap.at;
	for (; at && precedes(stream, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = stream;
}

/* Prefers one that still holds @chunk: a viewer seeks to and fro in one place. */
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

static void open_at(struct log_cursor *cursor, const struct stream_place *place)
{
	struct stream *stream = take_spare(cursor, place->chunk);

	if (stream_open(stream, cursor->log, &cursor->loader, place))
		heap_add(cursor, stream);
	else
		*array_push(&cursor->spare) = stream;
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
		if (cursor->heap.count &&
		    cursor->heap.at[0]->next.ns < place.ns)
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
	struct stream **heap = cursor->heap.at;
	size_t count = cursor->heap.count, given = 0;

	while (given < max && count && heap[0]->next.ns < until) {
		records[given++] = heap[0]->next;
		if (unlikely(!stream_advance(heap[0], log))) {
			*array_push(&cursor->spent) = heap[0];
			heap[0] = heap[--count];
		}
		sift_down(heap, count);
	}
	cursor->heap.count = count;
	return given;
}

static void recycle_spent(struct log_cursor *cursor)
{
	array_for_each(stream, &cursor->spent)
		*array_push(&cursor->spare) = *stream;
	cursor->spent.count = 0;
}

size_t log_read(struct log_cursor *cursor, struct log_record *records,
		size_t max)
{
	size_t given = 0, more;

	recycle_spent(cursor);
	do {
		s64 until = open_due_chunks(cursor);

		more = merge(cursor, records + given, max - given, until);
		given += more;
	} while (more && given < max);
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
	struct log_mark *mark = must(malloc(mark_size(cursor->heap.count)));

	mark->opened = cursor->opened;
	mark->count = cursor->heap.count;
	mark->progress = cursor->progress;
	for (u32 i = 0; i < mark->count; i++)
		mark->places[i] = stream_place(cursor->heap.at[i]);
	return mark;
}

size_t log_mark_size(const struct log_mark *mark)
{
	return mark_size(mark->count);
}

void log_seek(struct log_cursor *cursor, const struct log_mark *mark)
{
	array_for_each(stream, &cursor->heap)
		*array_push(&cursor->spent) = *stream;
	cursor->heap.count = 0;
	recycle_spent(cursor);

	cursor->opened = mark ? mark->opened : 0;
	cursor->progress = mark ? mark->progress : 0;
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
	array_for_each(stream, &cursor->spare) {
		stream_release(*stream);
		free(*stream);
	}
	free(cursor->heap.at);
	free(cursor->spent.at);
	free(cursor->spare.at);
	loader_free(&cursor->loader);
	free(cursor);
}
