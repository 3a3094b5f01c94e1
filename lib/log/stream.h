/* SPDX-License-Identifier: MIT */
/* Decodes one chunk, a record at a time. */
#ifndef LOG_STREAM_H
#define LOG_STREAM_H

#include "lib/log/log.h"

struct stream {
	struct log_record next; /* decoded, and not yet given out */
	const u8 *at; /* the record after that */
	const u8 *end;
	struct run_walker walker;
	struct clock_line line;
	s64 last_ns;
	u32 pid;
	s16 cpu;
	bool gap_follows;

	u32 node; /* the cursor's */
	u32 loaded; /* which chunk @payload holds, plus one */
	ARRAY(u8) payload;
	ARRAY(u8) widened; /* the events that brief records stood for */
	struct rec_unknown unknown;
	struct rec_gap gap;
};

/* Where a stream's next record is. */
struct stream_place {
	s64 ns;
	u64 clock;
	u32 chunk;
	u32 offset;
	u32 tid;
	u32 is_gap;
};

struct stream_place stream_start(const struct log *log, u32 chunk);
struct stream_place stream_place(const struct stream *stream);

/* These return false if there is no next record. */
bool stream_open(struct stream *stream, const struct log *log,
		 struct loader *loader, const struct stream_place *place);
bool stream_at_undefined(struct stream *stream, const struct log *log);
bool stream_at_end(struct stream *stream);

void stream_find_line(struct stream *stream, const struct log *log);
void stream_hold(struct stream *stream, const struct log *log, s64 ns);
void stream_widen(struct stream *stream);
void stream_release(struct stream *stream);

static inline s16 record_cpu(const u8 *record)
{
	u16 cpu;

	memcpy(&cpu, record + sizeof(struct rec_head), sizeof(cpu));
	return (s16)(cpu < MAX_CPUS ? cpu : NO_CPU);
}

static inline bool stream_advance(struct stream *stream, const struct log *log)
{
	const struct dictionary *dictionary = &log->preamble.dictionary;
	struct log_record *next = &stream->next;
	const u8 *record;
	size_t size;
	s64 ns;
	u8 id;

	do {
		record = stream->at;
		if (unlikely(record == stream->end))
			return stream_at_end(stream);
		size = record_size(dictionary, record, stream->end - record);
		if (unlikely(!size))
			return stream_at_undefined(stream, log);
		id = *record;
		next->tid = stream->walker.tid;
		run_step(&stream->walker, record);
		stream->at = record + size;
	} while (unlikely(id <= EV_CHUNK));

	if (unlikely(!clock_line_covers(&stream->line, stream->walker.clock)))
		stream_find_line(stream, log);
	ns = clock_line_ns(&stream->line, stream->walker.clock);
	next->moved_us = 0;
	if (likely(ns >= next->ns && ns <= stream->last_ns))
		next->ns = ns;
	else
		stream_hold(stream, log, ns);
	next->data = record;
	next->offset = record - stream->payload.at;
	next->id = id;
	next->pid = stream->pid;
	next->cpu = stream->cpu;
	if (dictionary->shapes[id].has_cpu)
		next->cpu = record_cpu(record);
	if (id == EV_BRIEF_BEGIN || id == EV_BRIEF_END)
		stream_widen(stream);
	if (unlikely(id == EV_CONTEXT))
		next->tid = stream->walker.tid;
	if (unlikely(id == EV_SAMPLE_KERNEL || id == EV_SAMPLE_USER)) {
		next->tid = ((const struct rec_sample_user *)record)->tid;
		next->pid = ((const struct rec_sample_user *)record)->pid;
	}
	return true;
}

#endif
