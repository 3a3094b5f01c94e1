// SPDX-License-Identifier: MIT
/*
 * The eventlog of OCaml 4.11 to 4.14: a stream of CTF whose metadata stays with
 * the compiler.  Numbers are in the writer's byte order, with no padding.
 *
 *	file:  u32 magic, u16 version, u16 stream, events
 *	event: u64 ns, u32 pid, u32 type, then the type's fields
 */
#include "convert/import/ocaml.h"

#include <errno.h>

#include "convert/import/log_builder.h"
#include "convert/import/ctf/magic.h"
#include "convert/import/importer.h"

#define FILE_HEADER_SIZE 8
#define EVENT_HEADER_SIZE 16
#define VERSION 1
/* The runtime's buffer holds so many events. */
#define BATCH_LIMIT 4096
#define OPEN_PHASES_LIMIT 63

enum gc_event_type { PHASE_ENTRY, PHASE_EXIT, COUNTER, ALLOCATIONS, FLUSH };

/* The sizes of a type's fields: a count, and then what it is a count of. */
static const struct gc_event_layout {
	u8 count;
	u8 kind;
} layouts[] = {
	[PHASE_ENTRY] = { 0, 2 }, [PHASE_EXIT] = { 0, 2 }, [COUNTER] = { 8, 2 },
	[ALLOCATIONS] = { 8, 1 }, [FLUSH] = { 8, 0 },
};

struct gc_event {
	u64 ns;
	u64 count;
	u32 pid;
	u16 type;
	u16 kind;
};

struct eventlog {
	struct log_builder builder;
	struct byte_reader *in;
	bool big_endian;
	u64 offset;
	struct ftrace_event place;
	struct text name;
	u16 open_phases[OPEN_PHASES_LIMIT];
	unsigned int depth;
	/* The runtime's buffer, as the events so far have filled it. */
	struct gc_event batch[BATCH_LIMIT];
	size_t batch_place;
	size_t batch_size;
	u64 repeats;
};

static u64 read_number(struct eventlog *log, size_t size)
{
	const u8 *bytes = (const u8 *)log->in->at;
	u64 number = 0;

	for (size_t i = 0; i < size; i++)
		number = number << 8 |
			 bytes[log->big_endian ? i : size - 1 - i];
	log->in->at += size;
	log->offset += size;
	return number;
}

static bool has_bytes(struct eventlog *log, size_t size)
{
	size_t held = byte_reader_peek(log->in, size);

	if (held < size)
		import_flaw(
			log->builder.import,
			"is cut short: it ends inside an event, at byte %" PRIu64,
			log->offset + held);
	return held >= size;
}

static bool read_event(struct eventlog *log, struct gc_event *event)
{
	struct gc_event_layout layout;
	u32 type;

	if (!byte_reader_peek(log->in, 1) || !has_bytes(log, EVENT_HEADER_SIZE))
		return false;
	event->ns = read_number(log, sizeof(u64));
	event->pid = read_number(log, sizeof(u32));
	type = read_number(log, sizeof(u32));
	/* Only its type gives an event's size, so nothing after it is found. */
	if (type >= ARRAY_SIZE(layouts) || !event->pid) {
		import_flaw(log->builder.import,
			    "is damaged from byte %" PRIu64
			    " on: OCaml writes no event of type %u and pid %u",
			    log->offset - EVENT_HEADER_SIZE, type, event->pid);
		return false;
	}
	layout = layouts[type];
	if (!has_bytes(log, layout.count + layout.kind))
		return false;
	event->type = type;
	event->count = read_number(log, layout.count);
	event->kind = read_number(log, layout.kind);
	return true;
}

/* Gc.eventlog_pause writes the buffer and leaves it full, to be written again. */
static bool is_repeat(struct eventlog *log, const struct gc_event *event)
{
	size_t place = log->batch_place++;

	if (event->type == FLUSH)
		log->batch_place = 0;
	if (event->type == FLUSH || place >= BATCH_LIMIT)
		return false;
	if (place < log->batch_size &&
	    !memcmp(&log->batch[place], event, sizeof(*event)))
		return true;
	log->batch[place] = *event;
	log->batch_size = place + 1;
	return false;
}

static void set_depth(struct eventlog *log, unsigned int depth)
{
	translator_task(log->builder.translator, log->place.tid)->spans = depth;
}

static void enter_phase(struct eventlog *log, u16 phase)
{
	log->depth = MIN(log->depth, OPEN_PHASES_LIMIT - 1);
	set_depth(log, log->depth);
	log->open_phases[log->depth++] = phase;
	translator_span_begin(log->builder.translator, &log->place,
			      ocaml_phase_name(&log->name, phase));
}

/*
 * An exit ends its own phase or none, since an exception or a pause can part a
 * pair.
 */
static void leave_phase(struct eventlog *log, u16 phase)
{
	unsigned int depth = log->depth;

	while (depth && log->open_phases[depth - 1] != phase)
		depth--;
	set_depth(log, depth ?: log->depth + 1);
	if (depth)
		log->depth = depth - 1;
	translator_span_end(log->builder.translator, &log->place);
}

/* OCaml stamps a flush at its start, and we at its end. */
static void add_flush(struct eventlog *log, u64 duration_ns)
{
	struct rec_flush *record;

	log->place.ns += duration_ns;
	record = translator_add(log->builder.translator, &log->place, EV_FLUSH);
	record->duration_ns = duration_ns;
	record->bytes = UINT64_MAX;
}

static void take_event(struct eventlog *log, const struct gc_event *event)
{
	struct translator *translator = log->builder.translator;
	struct text *name = &log->name;

	ftrace_event_reset(&log->place, "", event->ns, NO_CPU);
	log->place.tid = log->place.pid = event->pid;
	switch (event->type) {
	case PHASE_ENTRY:
		enter_phase(log, event->kind);
		break;
	case PHASE_EXIT:
		leave_phase(log, event->kind);
		break;
	case COUNTER:
		ocaml_counter_name(name, event->kind);
		translator_counter(translator, &log->place, name->at,
				   name->count, (s64)event->count);
		break;
	case ALLOCATIONS:
		translator_mark(translator, &log->place,
				ocaml_bucket_name(name, event->kind),
				event->count);
		break;
	default:
		add_flush(log, event->count);
	}
}

static void read_events(struct eventlog *log)
{
	struct import *import = log->builder.import;
	struct gc_event event;

	while (read_event(log, &event)) {
		if (event.type == FLUSH)
			import_progress(import, log->in->taken, log->in->size);
		if (is_repeat(log, &event))
			log->repeats++;
		else
			take_event(log, &event);
	}
	if (log->repeats)
		import_warn(
			import,
			"repeats %" PRIu64
			" of its events, as OCaml does after a pause: each is taken once",
			log->repeats);
}

static int read_header(struct eventlog *log, struct error *err)
{
	unsigned int version, stream;

	if (byte_reader_peek(log->in, FILE_HEADER_SIZE) < FILE_HEADER_SIZE)
		return error_set(
			err, -EINVAL,
			"is an OCaml eventlog or a CTF stream that is cut short inside its header");
	log->big_endian = byte_reader_starts_with(log->in, CTF_MAGIC_BIG);
	read_number(log, sizeof(u32));
	version = read_number(log, sizeof(u16));
	stream = read_number(log, sizeof(u16));
	if (version != VERSION || stream)
		return error_set(
			err, -EINVAL,
			"is a CTF stream without its trace's metadata, or an OCaml eventlog of another version than 1: name the trace's directory");
	return 0;
}

static int import_eventlog(struct import *import, struct error *err)
{
	struct eventlog *log = new_zeroed(struct eventlog, 1);
	int ret;

	log->in = &import->in;
	ret = read_header(log, err) ?:
		      log_builder_open(&log->builder, import, err);
	if (!ret) {
		log->builder.is_of_program = true;
		read_events(log);
		ret = log_builder_write(&log->builder, "an OCaml eventlog",
					err);
		log_builder_close(&log->builder);
	}
	text_free(&log->name);
	free(log);
	return ret;
}

static bool is_eventlog(struct import *import)
{
	return byte_reader_starts_with(&import->in, CTF_MAGIC_BIG) ||
	       byte_reader_starts_with(&import->in, CTF_MAGIC_LITTLE);
}

const struct importer ocaml_importer = {
	.matches = is_eventlog,
	.run = import_eventlog,
};
