// SPDX-License-Identifier: MIT
/* rtmond's reading of a pool that the library's own allocator fills. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/log/reader.h"
#include "libtstamp/lanes.c"
#include "libtstamp/triggers.c"
#include "rtmond/sources/user_pool.h"
#include "tests/unit/plain_sink.h"

#define CHUNKS 32
#define LANES 8
#define TRIGGERS 64
#define TRIGGERS_OFFSET (4096 + CHUNKS * CHUNK_SIZE)
#define EVENTS_PER_CHUNK (CHUNK_ROOM / sizeof(struct rec_user))

__thread struct thread rtmon_thread;

static struct producer producer;
static struct recording_config config = { .classes = BIT(CLASS_USER) };
static struct recording recording = { .config = &config };
static struct source source = { .recording = &recording };
static struct chunk_copies copies;
static struct pool *pool;
static int log_fd;

static struct {
	u64 kept, lost, losses, triggers, steps_back;
	u32 last_tid;
} found;

static void make_pool(void)
{
	int fd = memfd_create("test", MFD_ALLOW_SEALING);
	struct pool_header *header;

	cr_assert(!ftruncate(fd, POOL_SIZE_MIN));
	cr_assert(!fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK));
	header = mmap(NULL, POOL_SIZE_MIN, PROT_WRITE, MAP_SHARED, fd, 0);
	*header = (struct pool_header){
		.magic = POOL_MAGIC,
		.version = POOL_VERSION,
		.lanes_offset = 1024,
		.lane_count = LANES,
		.notes_offset = 2048,
		.notes_size = 2048,
		.chunks_offset = 4096,
		.chunk_count = CHUNKS,
		.chunk_size = CHUNK_SIZE,
		.pid = getpid(),
		.triggers_offset = TRIGGERS_OFFSET,
		.trigger_count = TRIGGERS,
	};
	producer = (struct producer){
		.pool = header,
		.fd = fd,
		.pid = getpid(),
		.lanes = (void *)header + header->lanes_offset,
		.lane_count = LANES,
		.notes = (void *)header + header->notes_offset,
		.chunks = (void *)header + header->chunks_offset,
		.triggers = (void *)header + TRIGGERS_OFFSET,
		.trigger_count = TRIGGERS,
		.chunk_count = CHUNKS,
	};
	rtmon_thread =
		(struct thread){ .producer = &producer, .tid = getpid() };
}

static int open_pool(struct pool **opened)
{
	struct pool_offer offer = { .fd = dup(producer.fd), .pid = getpid() };
	struct error err;

	return pool_open(&source, &offer, opened, &err);
}

static void begin(void)
{
	memset(&config.cpus, 0xff, sizeof(config.cpus));
	log_fd = memfd_create("log", 0);
	recording_begin(&recording, plain_sink(log_fd));
	source.events = source.dropped = 0;
	make_pool();
	cr_assert(!open_pool(&pool));
}

static void count(const struct log_record *record)
{
	const struct rec_dropped *loss = record->data;

	if (record->id == EV_CLOCK_ANOMALY) {
		const struct rec_clock_anomaly *note = record->data;

		if (note->cause == ANOMALY_STEP_BACK)
			found.steps_back += note->count;
		return;
	}
	cr_assert_eq(record->pid, getpid());
	cr_assert(record->id == EV_DROPPED ||
		  dictionary_builtin()->records[record->id].class ==
			  CLASS_USER);
	if (record->id == EV_DROPPED) {
		found.lost += loss->count;
		found.losses++;
	} else {
		found.kept++;
		found.triggers += record->id == EV_USER_TRIGGER;
		found.last_tid = record->tid;
	}
}

/* Whatever the pool held, the log is sound and agrees with the source. */
static void read_back(void)
{
	struct log_cursor *cursor;
	struct log_record record;
	struct error err;
	struct log *log;
	char path[32];

	memset(&found, 0, sizeof(found));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", log_fd);
	cr_assert(!log_open(path, &log, &err), "%s", err.text);
	cursor = log_cursor_new(log);
	while (log_read(cursor, &record, 1))
		count(&record);
	cr_assert_eq(log_status(log).damaged_chunks, 0);
	cr_assert_eq(found.kept, source.events);
	cr_assert_eq(found.lost, source.dropped);
	log_cursor_free(cursor);
	log_close(log);
}

static void end(void)
{
	pool_drain(pool, &copies);
	pool_flush(pool);
	pool_close(pool);
	recording_sync(&recording);
	recording.sink->ops->finish(recording.sink);
	read_back();
	close(log_fd);
	munmap(producer.pool, POOL_SIZE_MIN);
	close(producer.fd);
}

static struct rec_user *add_at(struct writer *writer, u64 now)
{
	struct rec_user *record;

	if (writer->epoch != record_epoch(now) || !writer->chunk ||
	    POOL_FILL_BYTES(writer->chunk->fill) + sizeof(*record) > CHUNK_ROOM)
		cr_assert(rtmon_writer_prepare(writer, CLASS_USER,
					       RTMON_CLOCK_MONOTONIC, now,
					       sizeof(*record)));
	record = (void *)writer->chunk->records +
		 POOL_FILL_BYTES(writer->chunk->fill);
	memset(record, 0, sizeof(*record));
	record_stamp(record, EV_USER, now);
	writer->chunk->fill += POOL_FILL_EVENT + sizeof(*record);
	return record;
}

static struct rec_user *add(struct writer *writer, unsigned int count)
{
	struct rec_user *last = NULL;

	while (count--)
		last = add_at(writer, clock_now(RTMON_CLOCK_MONOTONIC));
	return last;
}

/* With no @writer, it is one that has found no lane. */
static void add_trigger(struct writer *writer)
{
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC), number = 0;
	struct rec_user_trigger trigger = {};

	record_stamp(&trigger, EV_USER_TRIGGER, now);
	if (writer) {
		memcpy(add_at(writer, now), &trigger, sizeof(trigger));
		writer->chunk->fill -=
			sizeof(struct rec_user) - sizeof(trigger);
		number = writer->chunk->before +
			 POOL_FILL_EVENTS(writer->chunk->fill) - 1;
	}
	rtmon_copy_trigger(CLASS_USER, writer ? writer->lane : NULL, number,
			   RTMON_CLOCK_MONOTONIC, now, &trigger,
			   sizeof(trigger));
	producer.pool->dropped[CLASS_USER] += !writer;
}

static void end_with(u64 kept, u64 lost)
{
	end();
	cr_assert(found.kept == kept && found.lost == lost,
		  "kept %" PRIu64 ", lost %" PRIu64, found.kept, found.lost);
}

Test(user_pool, any_pattern_of_writes_and_drains_adds_up)
{
	for (unsigned int seed = 0; seed < 50; seed++) {
		struct writer writers[LANES] = {};
		unsigned int produced = 0;

		srandom(seed);
		begin();
		for (int step = 0; step < 40; step++) {
			unsigned int burst = random() % (2 << random() % 11);

			add(&writers[random() % LANES], burst);
			produced += burst;
			if (random() % 4 == 0)
				pool_drain(pool, &copies);
		}
		end();
		cr_assert_eq(found.kept + found.lost, produced, "seed %u",
			     seed);
	}
}

Test(user_pool, any_pattern_keeps_each_trigger_once)
{
	for (unsigned int seed = 0; seed < 50; seed++) {
		struct writer writers[LANES] = {};
		unsigned int produced = TRIGGERS;

		srandom(seed);
		begin();
		for (int step = 0; step < TRIGGERS; step++) {
			unsigned int burst = random() % (2 << random() % 11);

			add_trigger(random() % 4 ? &writers[random() % LANES] :
						   NULL);
			add(&writers[random() % LANES], burst);
			produced += burst;
			if (random() % 16 == 0)
				pool_drain(pool, &copies);
		}
		end();
		cr_assert_eq(found.triggers, TRIGGERS, "seed %u", seed);
		cr_assert_eq(found.kept + found.lost, produced, "seed %u",
			     seed);
	}
}

Test(user_pool, a_quiet_threads_chunk_is_not_reused_as_soon_as_it_fills)
{
	for (unsigned int phase = 0; phase < CHUNKS; phase++) {
		struct writer quiet = {}, busy = {};

		begin();
		add(&quiet, 1);
		for (unsigned int i = 0; i < CHUNKS + phase; i++) {
			add(&busy, EVENTS_PER_CHUNK);
			pool_drain(pool, &copies);
		}
		add(&quiet, EVENTS_PER_CHUNK);
		add(&busy, CHUNKS / 4 * EVENTS_PER_CHUNK);
		end();
		cr_assert_eq(found.lost, 0, "phase %u", phase);
	}
}

Test(user_pool, a_record_that_is_not_a_programs_to_log_is_lost)
{
	struct writer writer = {};

	begin();
	add(&writer, 1)->id = 20000;
	add(&writer, 1)->head.id = EV_UNDEFINED_DAEMON;
	add(&writer, 1);
	add(&writer, 1)->head.id = EV_SWITCH;
	end_with(1, 3);
}

Test(user_pool, an_unknown_record_costs_only_the_rest_of_its_chunk)
{
	struct writer writer = {};
	u64 kept_after;

	begin();
	add(&writer, 3)->head.id = RECORD_IDS - 1;
	add(&writer, 100);
	kept_after = 103 - chunk_of(&producer, 2)->before;
	end_with(2 + kept_after, 101 - kept_after);
	cr_assert_eq(found.losses, 1);
}

Test(user_pool, a_time_outside_the_recording_is_lost)
{
	struct writer writer = {};

	begin();
	add_at(&writer, recording.start[RTMON_CLOCK_MONOTONIC] - 1);
	add_at(&writer, clock_now(RTMON_CLOCK_MONOTONIC) + 3600 * NSEC_PER_SEC);
	add(&writer, 1);
	end_with(1, 2);
}

/* The first step is held, and the second goes back to before the recording. */
Test(user_pool, a_time_that_steps_back_is_counted)
{
	struct writer writer = {};
	u64 start;

	begin();
	start = recording.start[RTMON_CLOCK_MONOTONIC];
	usleep(1000);
	add_at(&writer, start + 900 * NSEC_PER_USEC);
	add_at(&writer, start + 500 * NSEC_PER_USEC);
	add_at(&writer, start + 600 * NSEC_PER_USEC);
	add_at(&writer, start - NSEC_PER_MSEC);
	add(&writer, 1);
	end_with(4, 1);
	cr_assert_eq(found.steps_back, 2);
}

Test(user_pool, an_event_under_way_at_the_start_is_no_loss)
{
	struct writer writer = {};

	begin();
	add(&writer, 100);
	pool_skip_history(pool, &copies);
	add_at(&writer, recording.start[RTMON_CLOCK_MONOTONIC] - 1);
	add(&writer, 5);
	end_with(5, 0);
}

Test(user_pool, events_are_kept_after_a_resume_restarts_the_counter)
{
	struct writer writer = {};
	u64 now;

	recording.clock = RTMON_CLOCK_COUNTER;
	begin();
	pool->earliest.on[RTMON_CLOCK_COUNTER] += 1ULL << 50;
	pool->now = pool->drained = pool->earliest;
	now = clock_now(RTMON_CLOCK_COUNTER);
	rtmon_writer_prepare(&writer, CLASS_USER, RTMON_CLOCK_COUNTER, now, 0);
	writer.epoch = record_epoch(now);
	add_at(&writer, now);
	end_with(1, 0);
}

/* As it does during the boot, between rtmond's look at it and the program's. */
Test(user_pool, the_clocksource_may_become_the_counter)
{
	struct writer writer = {};
	u64 now;

	begin();
	now = clock_now(RTMON_CLOCK_COUNTER);
	rtmon_writer_prepare(&writer, CLASS_USER, RTMON_CLOCK_COUNTER, now, 0);
	writer.epoch = record_epoch(now);
	add_at(&writer, now);
	end_with(1, 0);
}

Test(user_pool, another_processs_tid_is_not_believed)
{
	struct writer writer = {};

	begin();
	rtmon_thread.tid = 1;
	add(&writer, 1);
	end_with(1, 0);
	cr_assert_eq(found.last_tid, NO_TID);
}

Test(user_pool, a_lane_of_another_class_is_neither_kept_nor_lost)
{
	struct writer ours = {}, other = {};

	begin();
	add(&ours, 2);
	add(&other, 100);
	other.lane->class = CLASS_FRAMESCHED;
	end_with(2, 0);
}

Test(user_pool, a_user_event_in_a_frame_lane_is_counted_lost)
{
	struct writer ours = {}, forged = {};

	config.classes |= BIT(CLASS_FRAMESCHED);
	begin();
	add(&ours, 2);
	add(&forged, 100);
	forged.lane->class = CLASS_FRAMESCHED;
	end_with(2, 100);
}

Test(user_pool, a_dead_threads_lane_keeps_its_class)
{
	struct writer dead = {}, frames = {}, heir = {};

	begin();
	add(&dead, 2);
	dead.lane->owner = 0;
	cr_assert(rtmon_writer_prepare(&frames, CLASS_FRAMESCHED,
				       RTMON_CLOCK_MONOTONIC, 0, 0));
	cr_assert_neq(frames.lane, dead.lane);
	add(&heir, 3);
	cr_assert_eq(heir.lane, dead.lane);
	end_with(5, 0);
}

Test(user_pool, an_impossible_count_is_not_logged)
{
	struct writer writer = {};

	begin();
	add(&writer, 2);
	producer.pool->dropped[CLASS_USER] = 1ULL << 62;
	pool_drain(pool, &copies);
	cr_assert_not_null(pool->corrupt);
	end_with(2, 0);
}

Test(user_pool, a_chain_that_loops_ends)
{
	struct writer writer = {};
	u64 before;

	begin();
	add(&writer, 100);
	writer.chunk->previous = writer.chunk->ticket;
	before = writer.chunk->before;
	end_with(100 - before, before);
}

Test(user_pool, readers_have_a_bit_each_up_to_the_limit)
{
	struct pool *readers[POOL_READERS];
	struct error err;

	begin();
	for (int i = 0; i < POOL_READERS; i++)
		cr_assert(!open_pool(&readers[i]) &&
			  !pool_enable(readers[i], &err));
	cr_assert_eq(pool_enable(pool, &err), -EUSERS);
	for (int i = 0; i < POOL_READERS; i++) {
		cr_assert_eq(producer.pool->readers[CLASS_USER],
			     POOL_OFFER - (1ULL << i));
		pool_close(readers[i]);
	}
	cr_assert_eq(producer.pool->readers[CLASS_USER], 0);
	end();
}

/* Mostly where the structure is, and with the small numbers that get through. */
static void scribble(unsigned int *seed)
{
	u8 *chunk = producer.chunks + rand_r(seed) % CHUNKS * CHUNK_SIZE;
	u8 *places[] = {
		(u8 *)&producer.pool->lanes_used + rand_r(seed) % 8,
		(u8 *)producer.lanes + rand_r(seed) % (LANES * 16),
		producer.notes + rand_r(seed) % 128,
		(u8 *)producer.triggers + rand_r(seed) % (2 * TRIGGERS * 128),
		chunk + rand_r(seed) % 96,
		chunk + rand_r(seed) % CHUNK_SIZE,
	};

	store_relaxed(places[rand_r(seed) % ARRAY_SIZE(places)],
		      rand_r(seed) % (rand_r(seed) % 2 ? 70 : 256));
}

static void begin_full(void)
{
	struct writer writers[LANES] = {};

	begin();
	for (int i = 0; i < 3 * LANES; i++) {
		add_trigger(i % 3 ? &writers[i % LANES] : NULL);
		add(&writers[i % LANES], EVENTS_PER_CHUNK);
	}
}

Test(user_pool, garbage_leaves_a_sound_log)
{
	for (unsigned int round = 0, seed = 1; round < 300; round++) {
		begin_full();
		for (int drains = 0; drains < 3; drains++) {
			for (unsigned int i = 0; i < round; i++)
				scribble(&seed);
			pool_drain(pool, &copies);
		}
		end();
	}
}

Test(user_pool, a_garbage_layout_is_refused_or_harmless)
{
	unsigned int seed = 1, refused = 0;

	for (int round = 0; round < 300; round++) {
		struct pool *other;

		begin_full();
		((u8 *)&producer.pool->lanes_offset)[round % 28] =
			rand_r(&seed);
		if (open_pool(&other)) {
			refused++;
		} else {
			pool_close(pool);
			pool = other;
		}
		end();
	}
	cr_assert(refused > 100 && refused < 300);
}

static void *scribble_until(void *done)
{
	unsigned int seed = 1;

	while (!load_relaxed((bool *)done))
		scribble(&seed);
	return NULL;
}

Test(user_pool, garbage_that_changes_as_it_is_read_leaves_a_sound_log)
{
	for (int round = 0; round < 20; round++) {
		pthread_t scribbler;
		bool done = false;

		begin_full();
		pthread_create(&scribbler, NULL, scribble_until, &done);
		for (int i = 0; i < 500; i++) {
			pool->corrupt = NULL;
			pool_drain(pool, &copies);
		}
		store_relaxed(&done, true);
		pthread_join(scribbler, NULL);
		end();
	}
}
