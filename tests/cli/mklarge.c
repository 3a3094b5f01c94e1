// SPDX-License-Identifier: MIT
/* mklarge KIND COUNT LOG: a small file that has COUNT of something.  See kinds[]. */
#include <err.h>
#include <fcntl.h>

#include "lib/base/io.h"
#include "lib/log/format.h"
#include "lib/log/writer.h"

#define START NSEC_PER_SEC
#define END (2 * NSEC_PER_SEC)
#define LONG_RECORD 65536
#define PID 10

static const struct origin of_program = { ORIGIN_USER, RTMON_CLOCK_MONOTONIC,
					  NO_CPU, PID, PID };
static const struct origin of_notes = { ORIGIN_NOTES, RTMON_CLOCK_MONOTONIC,
					NO_CPU, NO_TID, NO_TID };
static const char zeros[LONG_RECORD];

static struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_MONOTONIC, 0, NO_TID,
				PID };
static struct run_builder builder;
static struct log_writer *writer;

static void flush(void)
{
	struct run run = run_built(&builder);

	log_write_run(writer, &origin, &run);
	run_clear(&builder);
}

static void fill_chunk(u8 id)
{
	size_t tail = LONG_RECORD - dictionary_builtin()->shapes[id].size;

	while (builder.bytes.count < RUN_SIZE_LIMIT)
		run_add_tail(&builder, id, START, zeros, tail);
}

static void add_overlapping_chunk(u64 number)
{
	origin = of_program;
	fill_chunk(EV_MARK);
}

/* With one event in each, a batch of events takes many. */
static void add_successive_chunk(u64 number)
{
	u64 clock = START + number;

	origin = of_program;
	run_add(&builder, EV_USER, clock);
	while (builder.bytes.count < RUN_SIZE_LIMIT - sizeof(struct rec_time))
		((struct rec_time *)run_add(&builder, EV_TIME, clock))->clock =
			clock;
}

static void add_chunk_of_notes(u64 number)
{
	origin = of_notes;
	fill_chunk(EV_LABEL);
}

static void add_task(u64 number)
{
	struct rec_fork *fork = run_add(&builder, EV_FORK, START + number);

	fork->child = PID + 1;
	fork->birth = UNKNOWN_32;
}

static void add_name(u64 number)
{
	struct rec_rename *rename =
		run_add(&builder, EV_RENAME, START + number);

	rename->target = PID;
	rename->comm[0] = "ab"[number % 2];
}

static void add_track(u64 number)
{
	struct rec_intrentry *entry;

	if (number / UNKNOWN_16 != origin.cpu) {
		flush();
		origin.cpu++;
		origin.tid = 0;
	}
	entry = run_add(&builder, EV_INTRENTRY, START + number);
	entry->name = number % UNKNOWN_16;
}

static void add_loss(u64 number)
{
	struct rec_dropped *dropped =
		run_add(&builder, EV_DROPPED, START + number);

	dropped->count = 1;
	dropped->to_ns = END;
}

/* Each is the child of a process that has 1 MiB of mappings. */
static void add_heir(u64 number)
{
	struct rec_space *space;

	origin = of_notes;
	if (!number) {
		fill_chunk(EV_MAPPING);
		for (size_t at = 0; at < RUN_SIZE_LIMIT; at += LONG_RECORD)
			((struct rec_mapping *)(builder.bytes.at + at))->start =
				at;
		flush();
	}
	space = run_add(&builder, EV_SPACE, START + 1);
	space->pid = PID + number;
}

static const struct {
	const char *name;
	void (*add)(u64 number);
} kinds[] = {
	{ "overlapping", add_overlapping_chunk },
	{ "successive", add_successive_chunk },
	{ "notes", add_chunk_of_notes },
	{ "tasks", add_task },
	{ "names", add_name },
	{ "tracks", add_track },
	{ "losses", add_loss },
	{ "heirs", add_heir },
};

static void write_records(const char *kind, u64 count)
{
	size_t place = 0;

	while (strcmp(kinds[place].name, kind) != 0)
		if (++place == ARRAY_SIZE(kinds))
			errx(EXIT_USAGE, "there is no kind '%s'", kind);
	for (u64 number = 0; number < count; number++) {
		kinds[place].add(number);
		if (builder.bytes.count >= RUN_SIZE_TARGET)
			flush();
	}
	flush();
}

/* The kind "bytes" is one chunk of padding.  The writer would refuse a long one. */
static void write_padding(int fd, size_t size)
{
	char *padding = new_zeroed(char, size);
	struct chunk_header header = { CHUNK_MAGIC, CHUNK_RECORDS,
				       .origin = ORIGIN_DAEMON, .size = size,
				       .raw_size = size };

	header.payload_sum = chunk_checksum(padding, size);
	header.header_sum = chunk_header_checksum(&header);
	if (io_write_both(fd, (struct iovec[]){ { &header, sizeof(header) },
						{ padding, size } }) < 0)
		errx(1, "cannot write the chunk");
	free(padding);
}

static void write_sync(u64 clock)
{
	log_write_sync(writer, &(struct rec_sync){ .monotonic = clock,
						   .boottime = clock,
						   .horizon = clock });
}

int main(int argc, char **argv)
{
	u64 count;
	int fd;

	if (argc != 4)
		errx(EXIT_USAGE, "usage: mklarge KIND COUNT LOG");
	count = strtoull(argv[2], NULL, 10);
	fd = open(argv[3], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0)
		err(1, "%s", argv[3]);
	writer = log_writer_new(fd, NULL, true);
	write_sync(START);
	write_sync(END);
	if (!strcmp(argv[1], "bytes"))
		write_padding(fd, count);
	else
		write_records(argv[1], count);
	log_write_end(writer);
	if (log_writer_error(writer))
		errx(1, "cannot write the log");
	return 0;
}
