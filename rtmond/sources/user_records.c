// SPDX-License-Identifier: MIT
/*
 * Checks a program's records and puts them in the log.  Every event has a number
 * in its lane, and whatever numbers are not kept, for any reason, become K15.
 */
#include <sys/rtmon.h>

#include "rtmond/sources/user_pool.h"

/* Ticks by which an unserialized read of the clock may seem to be ahead. */
#define CLOCK_SLACK (1 << 20)

/* No machine logs more events in a nanosecond. */
#define EVENTS_PER_NS_LIMIT 64

#define TID_LIMIT (1 << 22) /* the kernel's PID_MAX_LIMIT */

void pool_write_loss(struct pool *pool, u64 count, enum rtmon_clock clock,
		     u64 from, u64 to)
{
	struct recording *recording = pool->source->recording;
	u64 elapsed = pool->now.on[RTMON_CLOCK_MONOTONIC] -
		      recording->start[RTMON_CLOCK_MONOTONIC];
	struct origin origin = { ORIGIN_USER, clock, NO_CPU, pool->pid,
				 NO_TID };

	if (pool->corrupt)
		return;
	if (count > elapsed * EVENTS_PER_NS_LIMIT - pool->lost) {
		pool->corrupt = "its pool is corrupt: a count is impossible";
		return;
	}
	pool->lost += count;
	pool->source->dropped += count;
	recording_write_loss(recording, &origin, count, MIN(from, to), to);
}

void lane_write_run(struct pool *pool, struct lane_cursor *lane)
{
	struct recording *recording = pool->source->recording;
	struct run run = run_built(&lane->run);

	if (!run.size)
		return;
	/* Names go first, so that a log cut anywhere has those that it needs. */
	recording_write_notes(recording, RTMON_CLOCK_MONOTONIC, &pool->notes);
	recording_write_notes(recording, lane->origin.clock, &lane->name);
	run_free(&lane->name);
	recording_write(recording, &lane->origin, &run);
	run_clear(&lane->run);
}

/* Some machines restart the counter when they resume from a suspend. */
static void restart_counter(struct pool *pool)
{
	pool->earliest.on[RTMON_CLOCK_COUNTER] = 0;
	pool->drained.on[RTMON_CLOCK_COUNTER] =
		pool->now.on[RTMON_CLOCK_COUNTER];
	array_for_each(lane, &pool->lanes) {
		lane_write_run(pool, lane);
		lane->last_kept = lane->last_stamp = 0;
	}
}

void pool_read_clocks(struct pool *pool)
{
	u64 before = pool->now.on[RTMON_CLOCK_COUNTER];

	pool->now.on[RTMON_CLOCK_MONOTONIC] = clock_now(RTMON_CLOCK_MONOTONIC);
	pool->now.on[RTMON_CLOCK_COUNTER] = clock_now(RTMON_CLOCK_COUNTER);
	if (pool->now.on[RTMON_CLOCK_COUNTER] + CLOCK_SLACK < before)
		restart_counter(pool);
	/* The kernel may have left the counter since the pool was enabled. */
	if (pool->source->recording->clock == RTMON_CLOCK_MONOTONIC)
		store_relaxed(&pool->shared->clock, RTMON_CLOCK_MONOTONIC);
}

static void lose_up_to(struct pool *pool, struct lane_cursor *lane, u64 number,
		       enum rtmon_clock clock, u64 until)
{
	u64 from = pool->drained.on[clock];

	if (number <= lane->accounted)
		return;
	if (lane->origin.clock == clock)
		from = MAX(from, lane->last_kept);
	lane_write_run(pool, lane);
	pool_write_loss(pool, number - lane->accounted, clock, from, until);
	lane->accounted = number;
}

void lane_account_up_to(struct pool *pool, struct lane_cursor *lane, u64 number,
			enum rtmon_clock clock, u64 until)
{
	if (number <= lane->accounted)
		return;
	lane_restore_triggers(pool, lane, number);
	lose_up_to(pool, lane, number, clock, until);
}

#define NAME_FITS(type, record) \
	(((const type *)(record))->name_size <= RTMON_NAME_MAX)
#define ADDRESS_IN(type, record) (((const type *)(record))->address)

/* Returns whether a program may log @record, and gives its code address. */
static bool is_user_event(const void *record, u64 *address)
{
	const struct rec_user *numbered = record;

	switch (*(const u8 *)record) {
	case EV_USER:
		*address = numbered->address;
		return numbered->id <= RTMON_EVENT_MAX;
	case EV_UNDEFINED_DAEMON:
		*address = numbered->address;
		return numbered->id > RTMON_EVENT_MAX;
	case EV_MARK:
		*address = ADDRESS_IN(struct rec_mark, record);
		return NAME_FITS(struct rec_mark, record);
	case EV_SPAN_BEGIN:
		*address = ADDRESS_IN(struct rec_span_begin, record);
		return NAME_FITS(struct rec_span_begin, record);
	case EV_USER_TRIGGER:
		*address = ADDRESS_IN(struct rec_user_trigger, record);
		return true;
	case EV_COUNTER:
		return NAME_FITS(struct rec_counter, record);
	case EV_SPAN_END:
		return true;
	default:
		return false;
	}
}

static bool suits_lane(const struct lane_cursor *lane, const void *record,
		       u64 *address)
{
	const struct record_def *def;

	if (lane->class == CLASS_USER)
		return is_user_event(record, address);
	def = &dictionary_builtin()->records[record_id(record)];
	return def->is_event && def->class == lane->class;
}

/* Each event starts with its CPU.  A trigger, or an unknown CPU, is always wanted. */
static bool is_on_wanted_cpu(const struct pool *pool, const void *record)
{
	u16 cpu = ((const struct rec_user *)record)->cpu;

	return cpu >= MAX_CPUS ||
	       CPU_ISSET(cpu, &pool->source->recording->config->cpus) ||
	       record_id(record) == EV_USER_TRIGGER;
}

/* Starts another run if the thread or the clock has changed, or it is full. */
static void ready_run(struct pool *pool, struct lane_cursor *lane,
		      enum rtmon_clock clock)
{
	if (likely(lane->claimed_tid == lane->walker.tid &&
		   lane->origin.clock == clock &&
		   lane->run.bytes.count < RUN_SIZE_TARGET))
		return;
	lane_write_run(pool, lane);
	if (lane->origin.clock != clock)
		lane->last_kept = 0;
	if (lane->origin.clock != clock ||
	    lane->claimed_tid != lane->walker.tid)
		lane->last_stamp = 0;
	lane->origin.clock = clock;
	if (lane->claimed_tid != lane->walker.tid) {
		lane->claimed_tid = lane->walker.tid;
		pool_identify_thread(pool, lane);
	}
}

/* A frame event names its activity as the program knows it. */
static void translate_target(struct pool *pool, void *record)
{
	const struct record_def *def =
		&dictionary_builtin()->records[record_id(record)];

	for (unsigned int i = 0; i < def->field_count; i++) {
		void *field = record + def->fields[i].offset;
		u32 tid;

		if (def->fields[i].meaning != MEANS_TID)
			continue;
		memcpy(&tid, field, sizeof(tid));
		tid = pool_translate_tid(pool, tid);
		memcpy(field, &tid, sizeof(tid));
	}
}

/* The log hides a step back, by holding the event or by counting it as lost. */
static void count_step_back(struct pool *pool, struct lane_cursor *lane)
{
	if (unlikely(lane->walker.clock < lane->last_stamp))
		clock_watch_step_back(pool->source->recording, pool->pid,
				      lane->origin.clock,
				      lane->last_stamp - lane->walker.clock);
	lane->last_stamp = lane->walker.clock;
}

static void keep(struct pool *pool, struct lane_cursor *lane,
		 const void *record, size_t size)
{
	u64 clock = MAX(lane->walker.clock, lane->last_kept);

	count_step_back(pool, lane);
	run_add_copy(&lane->run, record, size, clock);
	if (unlikely(pool->in_namespace) && lane->class == CLASS_FRAMESCHED)
		translate_target(pool, lane->run.bytes.at +
					       lane->run.bytes.count - size);
	lane->last_kept = clock;
	pool->source->events++;
}

static void read_event(struct pool *pool, struct lane_cursor *lane,
		       const void *record, size_t size, u64 number,
		       enum rtmon_clock clock)
{
	u64 time = lane->walker.clock, address = 0;
	bool straddles = lane->may_straddle;

	if (number < lane->accounted)
		return;
	lane->may_straddle = false;
	if (unlikely(time < pool->earliest.on[clock])) {
		/*
		 * The event was under way, for another recording, as this one
		 * began.
		 */
		if (straddles && number == lane->accounted)
			lane->accounted++;
		if (lane->origin.clock == clock &&
		    lane->claimed_tid == lane->walker.tid)
			count_step_back(pool, lane);
		return;
	}
	if (time > pool->now.on[clock] + CLOCK_SLACK ||
	    lane->walker.tid == NO_TID || !suits_lane(lane, record, &address))
		return;
	if (unlikely(number != lane->accounted))
		lane_account_up_to(pool, lane, number, clock, time);
	lane->accounted++;
	if (unlikely(pool->corrupt) || !is_on_wanted_cpu(pool, record))
		return;
	if (address)
		pool_see_address(pool, address);
	ready_run(pool, lane, clock);
	keep(pool, lane, record, size);
}

/* Returns the size of the record in @trigger, or 0 if it may not be kept. */
static size_t check_trigger(const struct pool *pool,
			    const struct lane_cursor *lane,
			    const struct pool_trigger *trigger, u64 *address)
{
	u8 id = record_id(trigger->record);

	if ((id != EV_USER_TRIGGER && id != EV_OVERRUN) ||
	    !suits_lane(lane, trigger->record, address) || !trigger->tid ||
	    trigger->tid > TID_LIMIT || trigger->clock > RTMON_CLOCK_COUNTER ||
	    trigger->time < pool->earliest.on[trigger->clock] ||
	    trigger->time > pool->now.on[trigger->clock] + CLOCK_SLACK)
		return 0;
	return record_size(dictionary_builtin(), trigger->record,
			   sizeof(trigger->record));
}

/* The lane may be in the middle of a chunk, whose thread and time must be kept. */
bool lane_restore_trigger(struct pool *pool, struct lane_cursor *lane,
			  const struct pool_trigger *trigger)
{
	struct run_walker walker = lane->walker;
	char comm[RECORD_COMM_SIZE];
	u64 address = 0;
	size_t size = check_trigger(pool, lane, trigger, &address);

	if (!size)
		return false;
	lose_up_to(pool, lane, trigger->number, trigger->clock, trigger->time);
	lane->accounted++;
	if (pool->corrupt || !is_on_wanted_cpu(pool, trigger->record))
		return true;
	if (address)
		pool_see_address(pool, address);
	memcpy(comm, lane->comm, sizeof(comm));
	memcpy(lane->comm, trigger->comm, sizeof(comm));
	lane->walker = (struct run_walker){ trigger->time, trigger->tid };
	ready_run(pool, lane, trigger->clock);
	keep(pool, lane, trigger->record, size);
	lane->walker = walker;
	memcpy(lane->comm, comm, sizeof(comm));
	return true;
}

static void read_context(struct lane_cursor *lane,
			 const struct rec_context *context)
{
	if (!context->tid || context->tid > TID_LIMIT)
		lane->walker.tid = NO_TID;
	memcpy(lane->comm, context->comm, sizeof(lane->comm));
}

/* Returns false at a record that cannot be stepped over. */
static bool read_records(struct pool *pool, struct lane_cursor *lane,
			 const struct pool_chunk *chunk)
{
	const struct dictionary *dictionary = dictionary_builtin();
	const u8 *at = chunk->records + POOL_FILL_BYTES(lane->fill);
	const u8 *end = chunk->records + POOL_FILL_BYTES(chunk->fill);
	u64 number = chunk->before + POOL_FILL_EVENTS(lane->fill);
	s64 offset = pool_clock_offset(pool, chunk->clock);
	u64 limit = chunk->before + POOL_FILL_EVENTS(chunk->fill);

	for (size_t size; at < end; at += size) {
		size = record_size(dictionary, at, end - at);
		if (!size || *at == EV_PADDING || *at == EV_SWITCH)
			return false;
		run_step(&lane->walker, at);
		if (*at == EV_CONTEXT)
			read_context(lane, (const void *)at);
		if (*at == EV_CONTEXT || *at == EV_TIME || number >= limit)
			continue;
		/* The next record's time builds on the program's own. */
		lane->walker.clock -= offset;
		read_event(pool, lane, at, size, number++, chunk->clock);
		lane->walker.clock += offset;
	}
	return true;
}

void lane_read_chunk(struct pool *pool, struct lane_cursor *lane,
		     const struct pool_chunk *chunk)
{
	if (chunk->ticket != lane->ticket) {
		lane->ticket = chunk->ticket;
		lane->fill = 0;
		lane->readable = true;
		lane->walker = (struct run_walker){ .tid = NO_TID };
	}
	lane->readable = lane->readable &&
			 chunk->clock <= RTMON_CLOCK_COUNTER &&
			 read_records(pool, lane, chunk);
	lane->fill = chunk->fill;
}
