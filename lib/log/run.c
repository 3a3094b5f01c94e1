// SPDX-License-Identifier: MIT
#include "lib/log/run.h"

static void *append(struct run_builder *builder, u8 id, u64 clock, size_t size)
{
	void *record;

	array_reserve(&builder->bytes, size);
	record = memset(builder->bytes.at + builder->bytes.count, 0, size);
	builder->bytes.count += size;
	record_stamp(record, id, clock);
	return record;
}

static inline void advance(struct run_builder *builder, u64 clock)
{
	struct rec_time *time;

	if (!builder->bytes.count) {
		builder->first = clock;
	} else if (record_epoch(clock) != record_epoch(builder->last)) {
		time = append(builder, EV_TIME, clock, sizeof(*time));
		time->clock = clock;
	}
	builder->last = clock;
}

void run_add_copy(struct run_builder *builder, const void *record, size_t size,
		  u64 clock)
{
	void *copy;

	advance(builder, clock);
	array_reserve(&builder->bytes, size);
	copy = memcpy(builder->bytes.at + builder->bytes.count, record, size);
	builder->bytes.count += size;
	record_stamp(copy, *(const u8 *)record, clock);
}

void *run_add_tail(struct run_builder *builder, u8 id, u64 clock,
		   const void *tail, size_t tail_size)
{
	struct record_shape shape = dictionary_builtin()->shapes[id];
	u16 kept = MIN(tail_size, UINT16_MAX);
	void *record;

	advance(builder, clock);

	record = append(builder, id, clock, shape.size + kept);
	if (kept) {
		memcpy(record + shape.size - sizeof(kept), &kept, sizeof(kept));
		memcpy(record + shape.size, tail, kept);
	}
	return record;
}

void *run_add(struct run_builder *builder, u8 id, u64 clock)
{
	return run_add_tail(builder, id, clock, NULL, 0);
}

struct run run_built(const struct run_builder *builder)
{
	return (struct run){ builder->bytes.at, builder->bytes.count,
			     builder->first, builder->last };
}

void run_clear(struct run_builder *builder)
{
	builder->bytes.count = 0;
}

void run_free(struct run_builder *builder)
{
	free(builder->bytes.at);
	*builder = (struct run_builder){};
}
