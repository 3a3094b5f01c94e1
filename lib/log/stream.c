// SPDX-License-Identifier: MIT
#include "lib/log/stream.h"

/* No event is more than this many times as long as its brief record. */
#define WIDENING 2

struct stream_place stream_start(const struct log *log, u32 number)
{
	const struct chunk *chunk = &log->chunks.at[number];

	return (struct stream_place){ .ns = chunk->first_ns,
				      .clock = chunk->header.first,
				      .chunk = number,
				      .tid = chunk->header.tid };
}

struct stream_place stream_place(const struct stream *stream)
{
	return (struct stream_place){
		.ns = stream->next.ns,
		.clock = stream->walker.clock,
		.chunk = stream->next.chunk,
		.offset = stream->next.offset,
		.tid = stream->next.tid,
		.is_gap = stream->next.data == &stream->gap,
	};
}

void stream_find_line(struct stream *stream, const struct log *log)
{
	const struct chunk *chunk = &log->chunks.at[stream->next.chunk];

	stream->line = clocks_line(&log->clocks, chunk->header.clock,
				   chunk->lines_seen, stream->walker.clock);
}

/* Keeps the order for a record whose own time, @ns, would break it. */
void stream_hold(struct stream *stream, const struct log *log, s64 ns)
{
	struct log_record *next = &stream->next;
	const struct chunk *chunk = &log->chunks.at[next->chunk];
	s64 moved_us;

	next->ns = MAX(next->ns, MIN(ns, stream->last_ns));
	moved_us = (next->ns - ns) / NSEC_PER_USEC;
	if (!chunk->is_late || next->ns != chunk->first_ns)
		next->moved_us = (s32)MAX(-INT32_MAX, MIN(moved_us, INT32_MAX));
}

static size_t widen_begin(struct rec_syscall_begin *event,
			  const struct rec_brief_begin *brief)
{
	record_stamp(event, EV_SYSCALL_BEGIN, brief->head.time);
	event->nr = brief->call % BRIEF_NR_LIMIT;
	event->abi = brief->call / BRIEF_NR_LIMIT;
	event->args_size = sizeof(brief->args);
	memcpy(event->args, brief->args, sizeof(brief->args));
	return sizeof(*event) + sizeof(brief->args);
}

static size_t widen_end(struct rec_syscall_end *event,
			const struct rec_brief_end *brief)
{
	record_stamp(event, EV_SYSCALL_END, brief->head.time);
	event->nr = brief->call % BRIEF_NR_LIMIT;
	event->abi = brief->call / BRIEF_NR_LIMIT;
	event->ret = brief->ret;
	return sizeof(*event);
}

/* The room was reserved at the opening, so earlier records do not move. */
void stream_widen(struct stream *stream)
{
	u8 *event = stream->widened.at + stream->widened.count;
	struct log_record *next = &stream->next;

	stream->widened.count +=
		next->id == EV_BRIEF_BEGIN ?
			widen_begin((void *)event, next->data) :
			widen_end((void *)event, next->data);
	next->data = event;
	next->id = *event;
}

void stream_release(struct stream *stream)
{
	free(stream->payload.at);
	free(stream->widened.at);
	memset(&stream->payload, 0, sizeof(stream->payload));
	memset(&stream->widened, 0, sizeof(stream->widened));
}

/* Gives a record of the reader's own making, in place of the chunk's rest. */
static bool give_instead(struct stream *stream, void *record, u8 id)
{
	record_stamp(record, id, 0);
	stream->next.data = record;
	stream->next.id = id;
	stream->next.moved_us = 0;
	stream->next.pid = stream->pid;
	stream->next.cpu = stream->cpu;
	stream->at = stream->end;
	stream->gap_follows = id != EV_GAP;
	return true;
}

static bool give_gap(struct stream *stream, u8 cause)
{
	stream->gap.to_ns = stream->last_ns;
	stream->gap.cause = cause;
	return give_instead(stream, &stream->gap, EV_GAP);
}

bool stream_at_undefined(struct stream *stream, const struct log *log)
{
	stream->unknown.id = *stream->at;
	stream->next.offset = stream->at - stream->payload.at;
	stream->next.tid = stream->walker.tid;
	return give_instead(stream, &stream->unknown, EV_UNKNOWN);
}

bool stream_at_end(struct stream *stream)
{
	return stream->gap_follows && give_gap(stream, GAP_DAMAGED);
}

static bool load(struct stream *stream, const struct log *log,
		 struct loader *loader, u32 number)
{
	struct chunk *chunk = &log->chunks.at[number];

	if (stream->loaded == number + 1)
		return true;
	stream->loaded = 0;
	/* Or small chunks could hold on to the room of large ones. */
	if (stream->payload.capacity / 2 >
	    MAX(chunk->header.raw_size, OPEN_CHUNK_LEAST_BYTES))
		stream_release(stream);
	array_reserve(&stream->payload, chunk->header.raw_size + 1);
	if (!load_chunk(log, loader, chunk, stream->payload.at))
		return false;
	stream->loaded = number + 1;
	return true;
}

bool stream_open(struct stream *stream, const struct log *log,
		 struct loader *loader, const struct stream_place *place)
{
	const struct chunk *chunk = &log->chunks.at[place->chunk];

	stream->next = (struct log_record){
		.ns = place->ns,
		.tid = place->tid,
		.chunk = place->chunk,
		.offset = place->offset,
		.origin = chunk->header.origin,
	};
	stream->walker = (struct run_walker){ place->clock, place->tid };
	stream->last_ns = chunk->last_ns;
	stream->pid = chunk->header.pid;
	stream->cpu = chunk->header.cpu;
	stream->gap_follows = false;

	if (!chunk->offset)
		return give_gap(stream, chunk->hole_cause);
	if (place->is_gap || place->offset > chunk->header.raw_size ||
	    !load(stream, log, loader, place->chunk))
		return give_gap(stream, GAP_DAMAGED);
	stream->widened.count = 0;
	array_reserve(&stream->widened,
		      WIDENING * (size_t)chunk->header.raw_size);
	stream->at = stream->payload.at + place->offset;
	stream->end = stream->payload.at + chunk->header.raw_size;
	stream_find_line(stream, log);
	return stream_advance(stream, log);
}

u32 log_for_each_note(const struct log *log, u32 from, log_note_fn *fn,
		      void *arg)
{
	struct loader loader = {};
	struct stream stream = {};

	/* The symbolizer asks at each look-up, and there is seldom anything new. */
	if (from == log->chunks.count)
		return from;
	for (; from < log->chunks.count; from++) {
		struct stream_place place = stream_start(log, from);

		if (log->chunks.at[from].header.origin != ORIGIN_NOTES)
			continue;
		/* Notes need not be in time order: each starts from zero. */
		for (bool more = stream_open(&stream, log, &loader, &place);
		     more; more = stream_advance(&stream, log)) {
			fn(&stream.next, arg);
			stream.next.ns = 0;
		}
	}
	stream_release(&stream);
	loader_free(&loader);
	return from;
}

void log_for_each_first_record(const struct log *log, log_note_fn *fn,
			       void *arg)
{
	struct loader loader = {};
	struct stream stream = {};
	cpu_set_t seen = {};

	array_for_each(number, &log->order) {
		const struct chunk_header *header =
			&log->chunks.at[*number].header;
		struct stream_place place = stream_start(log, *number);

		if (header->origin != ORIGIN_CPU ||
		    CPU_ISSET(header->cpu, &seen) ||
		    !stream_open(&stream, log, &loader, &place))
			continue;
		CPU_SET(header->cpu, &seen);
		fn(&stream.next, arg);
	}
	stream_release(&stream);
	loader_free(&loader);
}
