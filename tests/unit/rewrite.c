// SPDX-License-Identifier: MIT
/* Logs written anew a record at a time: by entries, as text, and cut. */
#include "lib/log/rewrite/record_writer.h"
#include "tests/unit/chaos.h"
#include "tests/unit/scratch.h"
#include "convert/cut/cut.h"
#include "convert/detect.h"
#include "convert/textform/textform.h"
#include "lib/model/replay.h"

#define SEEDS 4

static const struct copy_options as_it_is;
static struct log_entry entry, other;
static struct error err;

static struct model *open_model(const struct scratch *file)
{
	struct model *model;

	check(!model_open(file->path, false, &model, &err), "%s", err.text);
	return model;
}

static struct record_writer *begin_log(const struct scratch *file)
{
	return record_writer_new(file->fd, (struct log_fact[]){ {} },
				 dictionary_builtin(),
				 &(struct rec_sync){ .monotonic = 123456789 },
				 &as_it_is);
}

/* Sources 0 to 3 are CPUs, and the others threads. */
static void add_numbered(struct record_writer *writer, u32 source, s64 ns,
			 u64 number)
{
	bool of_cpu = source < 4;
	struct rec_user *event = entry_make(&entry, EV_USER,
					    of_cpu ? ORIGIN_CPU : ORIGIN_USER,
					    of_cpu ? (int)source : NO_CPU, ns);

	entry.tid = source;
	event->qual[0] = number;
	event->qual[1] = source;
	event->qual[2] = ns;
	check(record_writer_add(writer, &entry), "refused event %" PRIu64,
	      number);
}

/* Returns how many chunks it has. */
static u32 expect_numbered(struct record_writer *writer,
			   const struct scratch *file, u64 count)
{
	struct log_cursor *cursor;
	struct log_record record;
	struct log *log;
	u32 chunks = 0;
	u64 number = 0;

	check(!record_writer_end(writer, 0, LOG_IS_WHOLE, &err), "%s",
	      err.text);
	log = scratch_open(file);
	cursor = log_cursor_new(log);
	for (; log_read(cursor, &record, 1); number++) {
		const struct rec_user *event = record.data;

		check(event->qual[0] == number &&
			      event->qual[1] == record.tid &&
			      event->qual[2] == record.ns,
		      "event %" PRIu64 " is out of place", number);
		chunks = MAX(chunks, record.chunk + 1);
	}
	cr_assert_eq(number, count);
	log_cursor_free(cursor);
	log_close(log);
	return chunks;
}

Test(rewrite, entries_of_one_time_keep_their_order)
{
	static const u32 sources[] = { 2, 7, 60, 6000 };
	const u64 count = 40000;

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct scratch file = scratch_new();
		struct record_writer *writer = begin_log(&file);
		struct chaos chaos = { i };

		for (u64 number = 0; number < count; number++) {
			if (!chaos_below(&chaos, 3))
				chaos.ns += (s64)chaos_below(&chaos, 100000);
			add_numbered(writer, chaos_below(&chaos, sources[i]),
				     chaos.ns, number);
		}
		expect_numbered(writer, &file, count);
	}
}

/* As in a trace that has only microseconds. */
Test(rewrite, ties_that_go_one_way_cost_few_chunks)
{
	struct scratch file = scratch_new();
	struct record_writer *writer = begin_log(&file);
	struct chaos chaos = { 1 };
	u64 number = 0;

	for (s64 ns = 0; ns < 10000; ns++)
		for (u32 source = 8; source--;)
			if (!chaos_below(&chaos, 2))
				add_numbered(writer, source, ns, number++);
	cr_assert_lt(expect_numbered(writer, &file, number), 200);
}

static struct scratch chaos_log(u64 seed, int records)
{
	struct scratch file = scratch_new();
	struct script *script = script_open(file.path);
	struct chaos chaos = { seed };

	chaos_begin(&chaos, script, "intr,task,signal,user,syscall");
	chaos_add(&chaos, script, records);
	script_close(script);
	return file;
}

static struct scratch text_of(const struct scratch *log)
{
	struct model *model = open_model(log);
	struct symbols *symbols = symbols_open(model_log(model), NULL);
	struct scratch text = scratch_new();

	check(!textform_write(model, symbols, text.fd, &err), "%s", err.text);
	symbols_close(symbols);
	model_close(model);
	return text;
}

/* Returns -1 if it is refused, else whether it has flaws. */
static int read_text(const struct scratch *text, struct scratch *log)
{
	struct import import = { .path = "text", .log = -1 };
	int ret;

	lseek(text->fd, 0, SEEK_SET);
	byte_reader_open(&import.in, text->fd);
	ret = detect_and_import(&import, &err);
	ret = import_finish(&import, ret, &err);
	byte_reader_close(&import.in);
	log->fd = import.log;
	snprintf(log->path, sizeof(log->path), "/proc/self/fd/%d", log->fd);
	return ret <= 0 ? -1 : import.flawed;
}

static bool same_entries(const struct dictionary *dictionary)
{
	size_t size = record_size(dictionary, entry.data, SIZE_MAX);
	size_t head = sizeof(struct rec_head);

	return entry.ns == other.ns && entry.origin == other.origin &&
	       entry.tid == other.tid && entry.data[0] == other.data[0] &&
	       !memcmp(entry.data + head, other.data + head, size - head);
}

static void expect_same_records(const struct scratch *a,
				const struct scratch *b)
{
	struct log *logs[] = { scratch_open(a), scratch_open(b) };
	struct log_cursor *cursors[] = { log_cursor_new(logs[0]),
					 log_cursor_new(logs[1]) };
	struct log_record records[2];
	size_t count = 0;

	for (; log_read(cursors[0], &records[0], 1); count++) {
		check(log_read(cursors[1], &records[1], 1), "only %zu records",
		      count);
		entry_take(&entry, logs[0], &records[0]);
		entry_take(&other, logs[1], &records[1]);
		check(same_entries(log_dictionary(logs[0])) &&
			      records[0].cpu == records[1].cpu &&
			      records[0].pid == records[1].pid,
		      "record %zu, a %d, differs", count, records[0].id);
	}
	cr_assert(count && !log_read(cursors[1], &records[1], 1));
	for (int i = 0; i < 2; i++) {
		log_cursor_free(cursors[i]);
		log_close(logs[i]);
	}
}

static char *contents(const struct scratch *file)
{
	off_t size = lseek(file->fd, 0, SEEK_END);
	char *bytes = new_zeroed(char, size + 1);

	check(pread(file->fd, bytes, size, 0) == size, "cannot read it back");
	return bytes;
}

static void expect_round_trip(const struct scratch *log)
{
	struct scratch text = text_of(log), copy, again;
	char *before, *after;

	cr_assert_eq(read_text(&text, &copy), 0);
	expect_same_records(log, &copy);
	again = text_of(&copy);
	before = contents(&text);
	after = contents(&again);
	cr_assert(!strcmp(before, after));
	free(before);
	free(after);
}

Test(rewrite, text_keeps_any_sequence_of_records)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		struct scratch log = chaos_log(seed, 10000);

		expect_round_trip(&log);
	}
}

static u8 awkward_byte(struct chaos *chaos)
{
	static const u8 bytes[] = "\0\xff\xff\x80\x7f\1\"\\ #,:=()?\n";

	return bytes[chaos_below(chaos, sizeof(bytes))];
}

static void fill_field(struct chaos *chaos, const struct field_def *field,
		       u8 *record)
{
	u16 size = field->type->size *
		   (field->type->count ?: chaos_below(chaos, 6));
	bool alike = chaos_below(chaos, 2);
	u8 *bytes = record + field->offset;

	if (!field->type->count)
		memcpy(bytes - sizeof(size), &size, sizeof(size));
	for (size_t i = 0; i < size; i++)
		bytes[i] = i && alike ? bytes[0] : awkward_byte(chaos);
	/* What follows the end of a task's name is not kept. */
	if (field->type->count && field->meaning == MEANS_TEXT)
		for (size_t i = strnlen((char *)bytes, size); i < size; i++)
			bytes[i] = 0;
	if (field_is_time(field))
		field_store(field, record, 0, chaos_below(chaos, NSEC_PER_SEC));
}

Test(rewrite, text_keeps_any_value_of_any_field)
{
	const struct record_def *defs = dictionary_builtin()->records;
	struct scratch log = scratch_new();
	struct record_writer *writer = begin_log(&log);
	struct chaos chaos = { 1 };

	for (s64 ns = 0; ns < 60L * RECORD_IDS; ns++) {
		u8 id = ns % RECORD_IDS, *record;

		if (!defs[id].name || id == EV_TIME || id == EV_CHUNK)
			continue;
		record = entry_make(&entry, id, 1 + chaos_below(&chaos, 7),
				    (int)chaos_below(&chaos, 3), ns);
		for_each_field(field, &defs[id])
			fill_field(&chaos, field, record);
		record_writer_add(writer, &entry);
	}
	cr_assert_eq(record_writer_end(writer, 0, LOG_IS_WHOLE, &err), 0);
	expect_round_trip(&log);
}

/* Whatever is made of it must be a log that converts without a flaw. */
Test(rewrite, damaged_text_gives_a_sound_log_or_a_reason)
{
	struct scratch log = chaos_log(1, 150), text = text_of(&log);
	char *whole = contents(&text);
	struct chaos chaos = { 1 };
	size_t size = strlen(whole);
	int flawed = 0;

	cr_assert(freopen("/dev/null", "w", stderr));
	for (int round = 0; round < 100; round++) {
		struct scratch copy;
		int result;

		check(pwrite(text.fd, whole, size, 0) == size,
		      "cannot mend it");
		for (int i = 0; i < 3; i++)
			check(pwrite(text.fd, &(u8){ awkward_byte(&chaos) }, 1,
				     (off_t)chaos_below(&chaos, size)) == 1,
			      "cannot spoil it");
		result = read_text(&text, &copy);
		flawed += result > 0;
		if (result >= 0)
			expect_round_trip(&copy);
	}
	cr_assert_gt(flawed, 30);
	free(whole);
}

static const struct event *next_event(struct replay *replay, s64 from_ns,
				      s64 to_ns)
{
	const struct event *event;

	do
		event = replay_next(replay);
	while (event &&
	       (event->record.ns < from_ns || event->record.id == EV_DROPPED));
	return event && event->record.ns <= to_ns ? event : NULL;
}

static void expect_cut(const struct scratch *log, s64 from_ns, s64 to_ns)
{
	struct scratch file = scratch_new();
	struct model *whole = open_model(log), *part;
	struct replay *of_whole, *of_part;
	const struct event *a, *b;

	check(!cut_log(whole, from_ns, to_ns, file.fd, &as_it_is, &err), "%s",
	      err.text);
	part = open_model(&file);
	cr_assert_eq(model_end_ns(part), to_ns - from_ns);
	of_whole = replay_new(whole);
	of_part = replay_new(part);
	while ((a = next_event(of_whole, from_ns, to_ns))) {
		b = next_event(of_part, 0, END_OF_TIME);
		check(b, "the event at %" PRId64 " is missing", a->record.ns);
		entry_take(&entry, model_log(whole), &a->record);
		entry_take(&other, model_log(part), &b->record);
		entry_shift(&other, model_dictionary(part), from_ns);
		/* A cut that begins in a contradiction may doubt other claims. */
		if (origin_is_program(entry.origin) &&
		    (entry.tid == NO_TID || other.tid == NO_TID))
			other.tid = entry.tid;
		check(same_entries(model_dictionary(part)),
		      "the event at %" PRId64 " differs", a->record.ns);
	}
	cr_assert_null(next_event(of_part, 0, END_OF_TIME));
	replay_free(of_whole);
	replay_free(of_part);
	model_close(whole);
	model_close(part);
}

Test(rewrite, a_cut_of_any_log_has_its_events)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		struct scratch log = chaos_log(seed, 5000);
		struct log *opened = scratch_open(&log);
		s64 end_ns = log_status(opened).end_ns;
		struct chaos chaos = { seed };

		log_close(opened);
		for (int i = 0; i < 10; i++) {
			s64 from_ns = i ? (s64)chaos_below(&chaos, end_ns) : 0;

			expect_cut(&log, from_ns,
				   from_ns + (s64)chaos_below(
						     &chaos, end_ns - from_ns));
		}
	}
}
