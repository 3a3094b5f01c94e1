// SPDX-License-Identifier: MIT
/* The log: what is written is read, whatever happens to the file. */
#include <errno.h>
#include <fcntl.h>

#include "lib/log/format.h"
#include "lib/log/writer.h"
#include "tests/unit/scratch.h"

#define START (50 * NSEC_PER_SEC)
#define CPUS 3
#define ROUND_NS (30 * NSEC_PER_MSEC)

/* A counter event's value is its place in the list. */
struct written {
	s64 ns;
	int cpu;
	u64 from, to; /* its chunk's bytes in the file */
	bool seen;
};

struct sample {
	struct scratch file;
	struct log_writer *writer;
	unsigned short seed[3];
	ARRAY(struct written) events;
	s64 now;
};

static void sync_at(struct log_writer *writer, u64 counter, s64 ns, s64 asleep)
{
	log_write_sync(writer,
		       &(struct rec_sync){ .counter = counter,
					   .monotonic = START + ns,
					   .boottime = START + ns + asleep,
					   .horizon = START + ns });
}

static void write_built(struct log_writer *writer, int cpu,
			enum rtmon_clock clock, struct run_builder *builder)
{
	struct run run = run_built(builder);

	log_write_run(writer,
		      &(struct origin){ ORIGIN_CPU, clock, cpu, NO_TID, 1 },
		      &run);
	run_free(builder);
}

static void add_counter(struct run_builder *builder, int cpu, u64 clock,
			s64 value)
{
	struct rec_counter *event =
		run_add_tail(builder, EV_COUNTER, clock, "abcdef", value % 7);

	event->cpu = cpu;
	event->value = value;
}

static void write_chunk(struct sample *sample, int cpu, int count)
{
	u64 from = log_writer_bytes(sample->writer);
	size_t first = sample->events.count;
	struct run_builder builder = {};
	s64 ns = sample->now;

	for (int i = 0; i < count; i++) {
		ns += nrand48(sample->seed) % (ROUND_NS / count);
		add_counter(&builder, cpu, START + ns,
			    (s64)sample->events.count);
		*array_push(&sample->events) =
			(struct written){ .ns = ns, .cpu = cpu, .from = from };
	}
	write_built(sample->writer, cpu, RTMON_CLOCK_MONOTONIC, &builder);
	for (size_t i = first; i < sample->events.count; i++)
		sample->events.at[i].to = log_writer_bytes(sample->writer);
}

static void write_rounds(struct sample *sample, int rounds, int count)
{
	while (rounds--) {
		for (int cpu = 0; cpu < CPUS; cpu++)
			write_chunk(sample, cpu, count);
		sample->now += ROUND_NS;
		sync_at(sample->writer, 0, sample->now, 0);
	}
}

static struct sample sample_begin(bool compress)
{
	const struct log_fact facts[] = { { "cpus", "0-2" },
					  { "host", "a=b\n" },
					  {} };
	struct sample sample = { .file = scratch_new(), .seed = { 7 } };

	sample.writer = log_writer_new(sample.file.fd, facts, compress);
	sync_at(sample.writer, 0, 0, 0);
	return sample;
}

static struct sample sample_new(bool compress, int rounds, int count)
{
	struct sample sample = sample_begin(compress);

	write_rounds(&sample, rounds, count);
	log_write_end(sample.writer);
	return sample;
}

static void sample_free(struct sample *sample)
{
	log_writer_free(sample->writer);
	free(sample->events.at);
	close(sample->file.fd);
}

struct gap {
	int cpu;
	s64 from, to;
};

struct reading {
	size_t count;
	s64 last_ns;
	ARRAY(struct gap) gaps;
};

static void take(struct sample *sample, struct reading *reading,
		 const struct log_record *record)
{
	const struct rec_counter *event = record->data;
	const struct rec_gap *gap = record->data;
	struct written *written;

	check(record->ns >= reading->last_ns, "time steps back");
	reading->last_ns = record->ns;
	if (record->id == EV_GAP) {
		*array_push(&reading->gaps) = (struct gap){ record->cpu,
							    record->ns,
							    (s64)gap->to_ns };
		return;
	}
	check(record->id == EV_COUNTER && event->value < sample->events.count,
	      "a record that was never written");
	written = &sample->events.at[event->value];
	check(!written->seen && written->ns == record->ns &&
		      written->cpu == record->cpu &&
		      event->name_size == event->value % 7,
	      "event %lld has changed", event->value);
	written->seen = true;
	reading->count++;
}

static void read_on(struct sample *sample, struct log_cursor *cursor,
		    struct reading *reading)
{
	struct log_record records[37];
	size_t count;

	while ((count = log_read(cursor, records, ARRAY_SIZE(records))))
		for (size_t i = 0; i < count; i++)
			take(sample, reading, &records[i]);
}

static struct reading read_all(struct sample *sample, const struct log *log)
{
	struct log_cursor *cursor = log_cursor_new(log);
	struct reading reading = {};

	array_for_each(event, &sample->events)
		event->seen = false;
	read_on(sample, cursor, &reading);
	log_cursor_free(cursor);
	return reading;
}

/* A missing event must lie where the log says that it knows nothing. */
static bool is_owned_up_to(const struct written *event,
			   const struct reading *reading, const struct log *log)
{
	array_for_each(gap, &reading->gaps)
		if (gap->cpu == event->cpu && gap->from <= event->ns &&
		    event->ns <= gap->to)
			return true;
	return event->ns >= log_status(log).end_ns;
}

Test(log, gives_back_what_was_written)
{
	u64 sizes[2];

	for (int compress = 0; compress < 2; compress++) {
		/* Enough chunks for a chain of indexes. */
		struct sample sample = sample_new(compress, INDEX_ENTRIES, 60);
		struct log *log = scratch_open(&sample.file);
		struct reading reading = read_all(&sample, log);

		cr_assert_eq(reading.count, sample.events.count);
		cr_assert_eq(reading.gaps.count, 0);
		cr_assert_not(log_status(log).cut);
		cr_assert_eq(log_status(log).damaged_chunks, 0);
		cr_assert_str_eq(log_fact(log, "host"), "a=b\n");
		sizes[compress] = log_status(log).file_size;
		log_close(log);
		sample_free(&sample);
	}
	cr_assert_lt(sizes[1], sizes[0] * 2 / 3);
}

static void cut_everywhere(bool compress)
{
	struct sample sample = sample_new(compress, 4, 12);
	u64 first_event = sample.events.at[0].from;
	/* The preamble, which is most of this file, is never compressed. */
	off_t shortest = compress ? (off_t)first_event - 200 : 0;

	for (off_t size = (off_t)log_writer_bytes(sample.writer);
	     --size > shortest;) {
		struct reading reading;
		struct log *log;

		check(ftruncate(sample.file.fd, size) == 0, "cannot cut");
		log = scratch_open(&sample.file);
		reading = read_all(&sample, log);
		check(log_status(log).cut, "%ld bytes pass for whole", size);
		array_for_each(event, &sample.events) {
			check(event->seen == (event->to <= size),
			      "a cut at %ld: the chunk at %lu", size,
			      event->from);
			check(event->seen || size < first_event ||
				      is_owned_up_to(event, &reading, log),
			      "a cut at %ld hides a loss", size);
		}
		free(reading.gaps.at);
		log_close(log);
	}
	sample_free(&sample);
}

Test(log, cut_at_every_offset_gives_every_whole_chunk)
{
	cut_everywhere(false);
}

Test(log, compressed_and_cut_at_every_offset)
{
	cut_everywhere(true);
}

static void flip(int fd, off_t offset)
{
	u8 byte;

	check(pread(fd, &byte, 1, offset) == 1, "cannot read");
	byte ^= 1 << offset % 8;
	check(pwrite(fd, &byte, 1, offset) == 1, "cannot write");
}

/* Where the index survives, a chunk's own header is not needed. */
static void damage_everywhere(bool compress, bool indexed)
{
	struct sample sample = sample_begin(compress);
	u64 from = log_writer_bytes(sample.writer), to;

	write_rounds(&sample, 3, 12);
	to = sample.events.at[sample.events.count - 1].to;
	if (indexed)
		log_write_end(sample.writer);
	for (off_t offset = (off_t)from; offset < to; offset++) {
		struct reading reading;
		struct log *log;

		flip(sample.file.fd, offset);
		log = scratch_open(&sample.file);
		reading = read_all(&sample, log);
		check(log_status(log).damaged_chunks == 1,
		      "%u damaged chunks for byte %ld",
		      log_status(log).damaged_chunks, offset);
		array_for_each(event, &sample.events) {
			bool hit = event->from <= offset && offset < event->to;

			check(event->seen != hit,
			      "byte %ld, and the chunk at %lu", offset,
			      event->from);
			check(!hit || is_owned_up_to(event, &reading, log),
			      "byte %ld hides a loss", offset);
		}
		free(reading.gaps.at);
		log_close(log);
		flip(sample.file.fd, offset);
	}
	sample_free(&sample);
}

Test(log, any_flipped_bit_costs_its_chunk_alone)
{
	damage_everywhere(false, true);
	damage_everywhere(true, false);
}

Test(log, a_mark_leads_back_to_the_same_records)
{
	struct sample sample = sample_new(true, 10, 40);
	struct log *log = scratch_open(&sample.file);
	struct log_cursor *ahead = log_cursor_new(log),
			  *again = log_cursor_new(log);
	struct log_record want[50], got[50];
	size_t count, total = 0;

	do {
		struct log_mark *mark = log_mark(ahead);
		size_t max = 1 + nrand48(sample.seed) % ARRAY_SIZE(want);

		count = log_read(ahead, want, max);
		log_seek(again, mark);
		cr_assert_eq(log_read(again, got, max), count);
		for (size_t i = 0; i < count; i++)
			check(got[i].ns == want[i].ns &&
				      got[i].chunk == want[i].chunk &&
				      got[i].offset == want[i].offset,
			      "record %zu differs", total + i);
		total += count;
		free(mark);
	} while (count);
	cr_assert_eq(total, sample.events.count);
	log_cursor_free(ahead);
	log_cursor_free(again);
	log_close(log);
	sample_free(&sample);
}

Test(log, a_follower_gets_each_event_once_and_in_order)
{
	struct sample sample = sample_begin(false);
	struct log *log = scratch_open(&sample.file);
	struct log_cursor *cursor = log_cursor_new(log);
	struct reading reading = {};

	for (int round = 0; round < 5; round++) {
		size_t before = sample.events.count;

		/* One CPU's chunk alone may not be merged yet. */
		write_chunk(&sample, 0, 20);
		log_refresh(log);
		read_on(&sample, cursor, &reading);
		cr_assert_eq(reading.count, before);
		write_chunk(&sample, 1, 20);
		sync_at(sample.writer, 0, sample.now += ROUND_NS, 0);
		cr_assert(log_refresh(log));
		read_on(&sample, cursor, &reading);
		cr_assert_eq(reading.count, sample.events.count);
	}
	log_write_end(sample.writer);
	log_refresh(log);
	cr_assert_not(log_status(log).cut);
	cr_assert_eq(reading.gaps.count, 0);
	log_cursor_free(cursor);
	log_close(log);
	sample_free(&sample);
}

/* Writes one event at @counter, which is expected at @ns. */
static void write_on_counter(struct sample *sample, u64 counter, s64 ns)
{
	struct run_builder builder = {};

	add_counter(&builder, 0, counter, (s64)sample->events.count);
	*array_push(&sample->events) = (struct written){ .ns = ns };
	write_built(sample->writer, 0, RTMON_CLOCK_COUNTER, &builder);
}

/* The counter runs at 2 GHz, and at the suspend it runs on or is reset. */
static void suspend(u64 counter_after, s64 slept_ns)
{
	const s64 second = NSEC_PER_SEC;
	struct sample sample = sample_begin(false);
	struct reading reading;
	struct log *log;

	sync_at(sample.writer, 2 * second, second, 0);
	write_on_counter(&sample, second, second / 2);
	sync_at(sample.writer, counter_after, second + 1000, slept_ns);
	write_on_counter(&sample, 2 * second + 200, second + 100);
	write_on_counter(&sample, counter_after - 200, second + 900);
	sync_at(sample.writer, counter_after + 2 * second, 2 * second + 1000,
		slept_ns);
	write_on_counter(&sample, counter_after + second,
			 second * 3 / 2 + 1000);
	log_write_end(sample.writer);

	log = scratch_open(&sample.file);
	reading = read_all(&sample, log);
	cr_assert_eq(reading.count, 4);
	log_close(log);
	sample_free(&sample);
}

Test(log, a_follower_stops_short_of_a_limit)
{
	struct sample sample = sample_begin(true);
	struct run_builder builder = {};
	struct log *log;
	struct run run;

	write_rounds(&sample, 2, 10);
	log = scratch_open(&sample.file);
	log_refresh(log);
	while (builder.bytes.count < RUN_SIZE_LIMIT - UINT16_MAX)
		run_add_tail(&builder, EV_MARK, START + sample.now,
			     (char[UINT16_MAX / 2]){}, UINT16_MAX / 2);
	run = run_built(&builder);
	for (int i = 0; i < 300; i++)
		log_write_run(sample.writer,
			      &(struct origin){ ORIGIN_USER, .cpu = NO_CPU },
			      &run);
	sync_at(sample.writer, 0, sample.now + ROUND_NS, 0);
	log_refresh(log);
	cr_assert_eq(log_status(log).damaged_chunks, 1);
	cr_assert_eq(read_all(&sample, log).count, sample.events.count);
	sync_at(sample.writer, 0, sample.now + 2 * ROUND_NS, 0);
	cr_assert_not(log_refresh(log));
	run_free(&builder);
	log_close(log);
	sample_free(&sample);
}

Test(log, times_stay_monotonic_across_a_suspend)
{
	suspend(7200 * NSEC_PER_SEC, 3600 * NSEC_PER_SEC);
	suspend(5000, 3600 * NSEC_PER_SEC);
}

Test(log, a_suspend_that_boottime_missed_stretches_nothing)
{
	suspend(4 * NSEC_PER_SEC, 0);
	suspend(5000, 0);
}

static void expect_refusal(const struct scratch *file, const char *words)
{
	struct error err;
	struct log *log;

	cr_assert_lt(log_open(file->path, &log, &err), 0);
	cr_assert(strstr(err.text, file->path) && strstr(err.text, words), "%s",
		  err.text);
}

Test(log, other_files_are_refused_by_name)
{
	static const char *const files[][2] = {
		{ "", "empty" },
		{ "hello\n", "not an rtmon log" },
		{ "\x1f\x8b\x08", "gunzip" },
		{ "\x89RTM\n\x1a\n\4\3\2\1", "text mode" },
		{ "\x89RTM\r\n\x1a\n\1\2\3\4", "big-endian" },
		{ "\x89RTM\r\n\x1a\n\4\3\2\1\2", "format version 2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct scratch file = scratch_new();

		dprintf(file.fd, "%s", files[i][0]);
		expect_refusal(&file, files[i][1]);
	}
}

Test(log, an_unknown_required_feature_is_refused_by_name)
{
	const struct log_fact facts[] = { { "requires", "teleport" }, {} };
	struct scratch file = scratch_new();

	log_writer_free(log_writer_new(file.fd, facts, false));
	expect_refusal(&file, "teleport");
}

Test(log, a_later_versions_event_is_decoded_from_the_log_itself)
{
	const struct log_fact facts[] = {
		{ "record",
		  "250\tevent\tTSTAMP_EV_NEW\ttask\t-1\tsaw {n}\tu16 n DEC 1" },
		{}
	};
	/* The new event at time 5; then one that nothing defines. */
	const u8 records[] = { 250, 5, 0, 0, 0x34, 0x12, 251, 6, 0, 0 };
	struct run run = { records, sizeof(records),
			   record_epoch(START) + BIT(24), UINT32_MAX + START };
	struct scratch file = scratch_new();
	struct log_writer *writer = log_writer_new(file.fd, facts, false);
	const struct record_def *def;
	struct log_cursor *cursor;
	struct log_record got[4];
	struct log *log;

	sync_at(writer, 0, 0, 0);
	log_write_run(writer, &(struct origin){ ORIGIN_CPU, 0, 0, NO_TID, 1 },
		      &run);
	log_write_end(writer);
	log = scratch_open(&file);
	cursor = log_cursor_new(log);
	def = &log_dictionary(log)->records[250];

	cr_assert_eq(log_read(cursor, got, ARRAY_SIZE(got)), 3);
	cr_assert_str_eq(def->name, "TSTAMP_EV_NEW");
	cr_assert_eq(field_number(&def->fields[0], got[0].data, 0), 0x1234);
	cr_assert_eq(got[1].id, EV_UNKNOWN);
	cr_assert_eq(got[2].id, EV_GAP);
	log_cursor_free(cursor);
	log_close(log);
	log_writer_free(writer);
}

Test(log, the_first_failure_to_write_is_kept)
{
	struct log_writer *writer =
		log_writer_new(open("/dev/full", O_WRONLY), NULL, false);

	log_write_end(writer);
	cr_assert_eq(log_writer_error(writer), -ENOSPC);
	cr_assert_eq(log_writer_bytes(writer), 0);
	log_writer_free(writer);
}

Test(log, brief_records_are_read_as_their_events)
{
	enum { CALLS = 300 };
	static struct log_record records[2 * CALLS + 1];
	struct sample sample = sample_begin(true);
	struct run_builder builder = {};
	struct log_cursor *cursor;
	struct log *log;

	for (int i = 0; i < CALLS; i++) {
		struct rec_brief_begin *begin =
			run_add(&builder, EV_BRIEF_BEGIN, START + i);
		struct rec_brief_end *end;

		begin->call = i + ABI_AARCH64 * BRIEF_NR_LIMIT;
		begin->args[1] = ~(u64)i;
		end = run_add(&builder, EV_BRIEF_END, START + i);
		end->call = i + ABI_AARCH64 * BRIEF_NR_LIMIT;
		end->ret = -i;
	}
	write_built(sample.writer, 0, RTMON_CLOCK_MONOTONIC, &builder);
	sync_at(sample.writer, 0, ROUND_NS, 0);
	log_write_end(sample.writer);

	log = scratch_open(&sample.file);
	cursor = log_cursor_new(log);
	cr_assert_eq(log_read(cursor, records, ARRAY_SIZE(records)), 2 * CALLS);
	for (size_t i = 0; i < CALLS; i++) {
		const struct rec_syscall_begin *begin = records[2 * i].data;
		const struct rec_syscall_end *end = records[2 * i + 1].data;

		check(records[2 * i].id == EV_SYSCALL_BEGIN &&
			      records[2 * i].ns == i && begin->nr == i &&
			      begin->abi == ABI_AARCH64 &&
			      begin->args_size == 16 && begin->args[1] == ~i,
		      "begin %zu", i);
		check(records[2 * i + 1].id == EV_SYSCALL_END && end->nr == i &&
			      end->abi == ABI_AARCH64 && end->ret == -(s64)i,
		      "end %zu", i);
	}
	log_cursor_free(cursor);
	log_close(log);
	sample_free(&sample);
}
