// SPDX-License-Identifier: MIT
/* A program's pool: the input's first half, and then its second in that place. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/log/reader.h"
#include "rtmond/sources/user_pool.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/plain_sink.h"

#define SEED_CHUNK_SIZE 512

struct seed {
	struct pool_header header;
	struct pool_lane lane;
	u8 notes[128];
	struct pool_trigger triggers[POOL_TRIGGER_RINGS];
	union {
		struct pool_chunk chunk;
		u8 bytes[SEED_CHUNK_SIZE];
	} chunks[3];
};

static void fill_chunk(struct pool_chunk *chunk, u64 ticket)
{
	static const u8 ids[] = { EV_USER,     EV_MARK,	   EV_SPAN_BEGIN,
				  EV_SPAN_END, EV_COUNTER, EV_USER_TRIGGER };
	struct run_builder run = {};

	((struct rec_time *)run_add(&run, EV_TIME, ticket))->clock = ticket;
	((struct rec_context *)run_add(&run, EV_CONTEXT, ticket))->tid = 1;
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		run_add(&run, ids[i], ticket);
	*chunk = (struct pool_chunk){
		.ticket = ticket,
		.previous = ticket - 1,
		.before = (ticket - 1) * ARRAY_SIZE(ids),
		.fill = ARRAY_SIZE(ids) * POOL_FILL_EVENT + run.bytes.count,
	};
	memcpy(chunk->records, run.bytes.at, run.bytes.count);
	run_free(&run);
}

/* The seed goes into the corpus, which is the last argument. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	char *path = new_string("%s/seed", (*argv)[*argc - 1]);
	FILE *file = fopen(path, "we");
	struct seed seed = {
		.header = { POOL_MAGIC, POOL_VERSION, BIT(CLASS_USER),
			    offsetof(struct seed, lane), 1,
			    offsetof(struct seed, notes), sizeof(seed.notes),
			    offsetof(struct seed, chunks),
			    ARRAY_SIZE(seed.chunks), SEED_CHUNK_SIZE,
			    .triggers_offset = offsetof(struct seed, triggers),
			    .trigger_count = 1, .lanes_used = 1,
			    .trigger_tickets = { 1, 1 },
			    .dropped[CLASS_USER] = 1 },
		.lane.class = CLASS_USER,
		.triggers = { { 1, 1, 0, POOL_NO_LANE, 1, .class = CLASS_USER,
				.record = { EV_USER_TRIGGER } },
			      { 1, 1, 5, 0, 1, .class = CLASS_USER,
				.record = { EV_USER_TRIGGER } } },
	};

	for (u64 ticket = 1; file && ticket <= 2; ticket++) {
		seed.header.tickets = seed.lane.ticket = ticket;
		fill_chunk(&seed.chunks[ticket].chunk, ticket);
		fwrite(&seed, sizeof(seed), 1, file);
	}
	free(path);
	return file ? fclose(file) : 0;
}

/* Whatever the pool held, the log is sound and has the events that were counted. */
static void check_log(int fd, const struct source *source)
{
	struct log_cursor *cursor;
	struct log_record record;
	struct error err;
	struct log *log;
	char path[32];
	u64 kept = 0;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (log_open(path, &log, &err) < 0)
		abort();
	cursor = log_cursor_new(log);
	while (log_read(cursor, &record, 1))
		kept += record.id != EV_DROPPED &&
			record.id != EV_CLOCK_ANOMALY;
	if (log_status(log).damaged_chunks || kept != source->events)
		abort();
	log_cursor_free(cursor);
	log_close(log);
}

static void read_pool(struct source *source, const u8 *data, size_t half)
{
	static struct chunk_copies copies;
	int fd = memfd_create("pool", MFD_ALLOW_SEALING);
	struct pool_offer offer = { .fd = dup(fd), .pid = getpid() };
	struct error err;
	struct pool *pool;

	if (ftruncate(fd, POOL_SIZE_MIN) || pwrite(fd, data, half, 0) < 0 ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))
		abort();
	if (!pool_open(source, &offer, &pool, &err)) {
		pool_drain(pool, &copies);
		if (pwrite(fd, data + half, half, 0) < 0)
			abort();
		pool_drain(pool, &copies);
		pool_flush(pool);
		pool_close(pool);
	}
	close(fd);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct recording_config config = { .classes = CLASSES_OF_PROGRAMS };
	struct recording recording = { .config = &config };
	struct source source = { .recording = &recording };
	int log = memfd_create("log", 0);

	memset(&config.cpus, 0xff, sizeof(config.cpus));
	recording_begin(&recording, plain_sink(log));
	/* An input cannot know the time. */
	memset(recording.start, 0, sizeof(recording.start));
	read_pool(&source, data, MIN(size / 2, POOL_SIZE_MIN));
	recording_sync(&recording);
	recording.sink->ops->finish(recording.sink);
	check_log(log, &source);
	return close(log);
}
