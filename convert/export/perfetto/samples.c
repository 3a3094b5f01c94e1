// SPDX-License-Identifier: MIT
/*
 * Writes profile samples for Perfetto's flame graphs, with their stacks
 * symbolized.
 */
#include <xxhash.h>

#include "convert/export/perfetto/perfetto.h"

/* Past this many interned ids, all are forgotten, so that memory stays bounded. */
#define INTERNED_LIMIT 200000

struct perfetto_sampler {
	char *counter;
	u64 period;
	u8 number;
	struct map interned; /* ids by hash; each is written once */
	ARRAY(u64) counts; /* so far, by CPU */
};

static void take_note(const struct log_record *record, void *arg)
{
	const struct rec_sampler *note = record->data;
	struct perfetto_sampler *sampler = arg;

	if (record->id != EV_SAMPLER || note->sampler != sampler->number ||
	    sampler->counter)
		return;
	sampler->period = note->period;
	sampler->counter = must(strndup(note->counters, note->counters_size));
	*strchrnul(sampler->counter, '+') = '\0';
}

static size_t sampler_packet_open(struct perfetto *trace,
				  const struct perfetto_sampler *sampler,
				  u32 flags)
{
	size_t packet = perfetto_packet_open(trace, FIRST_SAMPLER_SEQUENCE +
							    sampler->number);

	pb_number(&trace->walk.out, PACKET_FLAGS, flags);
	return packet;
}

static void reset_sequence(struct perfetto *trace,
			   struct perfetto_sampler *sampler)
{
	struct text *out = &trace->walk.out;
	size_t packet = sampler_packet_open(trace, sampler, SEQUENCE_CLEARED);
	size_t defaults = pb_open(out, PACKET_DEFAULTS);
	size_t sample = pb_open(out, DEFAULTS_SAMPLE);
	size_t timebase = pb_open(out, SAMPLE_DEFAULTS_TIMEBASE);

	pb_number(out, TIMEBASE_PERIOD, sampler->period);
	pb_string(out, TIMEBASE_NAME, sampler->counter ?: "samples");
	pb_close(out, timebase);
	pb_close(out, sample);
	pb_close(out, defaults);
	pb_close(out, packet);
	map_clear(&sampler->interned);
}

static struct perfetto_sampler *sampler_of(struct perfetto *trace, u8 number)
{
	struct perfetto_sampler *sampler = trace->samplers[number];

	if (!sampler) {
		sampler = new_zeroed(struct perfetto_sampler, 1);
		sampler->number = number;
		sampler->period = 1;
		log_for_each_note(model_log(trace->walk.model), 0, take_note,
				  sampler);
		trace->samplers[number] = sampler;
	}
	if (!sampler->interned.count ||
	    sampler->interned.count > INTERNED_LIMIT)
		reset_sequence(trace, sampler);
	return sampler;
}

/* Returns the id of the message of @kind that has these @fields. */
static u32 intern(struct text *out, struct perfetto_sampler *sampler, u32 kind,
		  struct text *fields)
{
	u64 hash = XXH3_64bits_withSeed(fields->at, fields->count, kind);
	u32 id = map_get(&sampler->interned, hash);
	size_t message;

	if (id == MAP_NONE) {
		id = sampler->interned.count + 1;
		map_put(&sampler->interned, hash, id);
		message = pb_open(out, kind);
		pb_number(out, INTERNED_ID, id);
		text_bytes(out, fields->at, fields->count);
		pb_close(out, message);
	}
	text_clear(fields);
	return id;
}

/* Perfetto puts a slash before each part of a path. */
static u32 intern_mapping(struct perfetto *trace,
			  struct perfetto_sampler *sampler, const char *path)
{
	struct text *out = &trace->walk.out, *fields = &trace->scratch;
	u32 id;

	pb_string(fields, INTERNED_STRING, path + (*path == '/'));
	id = intern(out, sampler, INTERNED_PATH, fields);
	pb_number(fields, MAPPING_PATH, id);
	return intern(out, sampler, INTERNED_MAPPING, fields);
}

static u32 intern_stack_frame(struct perfetto *trace,
			      struct perfetto_sampler *sampler,
			      const struct location *frame)
{
	struct text *out = &trace->walk.out, *fields = &trace->scratch;
	u32 mapping =
		intern_mapping(trace, sampler, frame->object ?: "[unknown]");
	u32 function;

	text_clear(&trace->name);
	text_hex(&trace->name, frame->address);
	pb_string(fields, INTERNED_STRING,
		  frame->function ?: text_string(&trace->name));
	function = intern(out, sampler, INTERNED_FUNCTION, fields);
	pb_number(fields, FRAME_FUNCTION, function);
	pb_number(fields, FRAME_MAPPING, mapping);
	pb_number(fields, FRAME_ADDRESS, frame->address);
	return intern(out, sampler, INTERNED_FRAME, fields);
}

static u32 intern_stack(struct perfetto *trace,
			struct perfetto_sampler *sampler,
			const struct event *event)
{
	struct location frames[MAX_STACK_FRAMES];
	size_t count =
		symbols_stack(trace->walk.symbols, &event->record, 0, frames);
	size_t interned = pb_open(&trace->walk.out, PACKET_INTERNED);
	u32 ids[MAX_STACK_FRAMES], stack;

	text_clear(&trace->scratch);
	for (size_t i = 0; i < count; i++)
		ids[i] = intern_stack_frame(trace, sampler, &frames[i]);
	while (count)
		pb_number(&trace->scratch, STACK_FRAME, ids[--count]);
	stack = intern(&trace->walk.out, sampler, INTERNED_STACK,
		       &trace->scratch);
	pb_close(&trace->walk.out, interned);
	return stack;
}

static void put_sample(struct text *out, struct perfetto_sampler *sampler,
		       const struct log_record *record, u32 stack)
{
	size_t sample = pb_open(out, PACKET_SAMPLE);

	while (sampler->counts.count <= record->cpu)
		*array_push(&sampler->counts) = 0;
	sampler->counts.at[record->cpu] += sampler->period;
	pb_number(out, SAMPLE_CPU, record->cpu);
	pb_number(out, SAMPLE_PID, record->pid);
	pb_number(out, SAMPLE_TID, record->tid);
	pb_number(out, SAMPLE_STACK, stack);
	pb_number(out, SAMPLE_MODE,
		  record->id == EV_SAMPLE_KERNEL ? MODE_KERNEL : MODE_USER);
	pb_number(out, SAMPLE_COUNT, sampler->counts.at[record->cpu]);
	pb_close(out, sample);
}

bool perfetto_sample(struct perfetto *trace, const struct event *event)
{
	const struct log_record *record = &event->record;
	const struct rec_sample_user *sample = record->data;
	struct perfetto_sampler *sampler;
	size_t packet;

	if (!record_is_sample(record->id) || record->cpu == NO_CPU ||
	    record->tid == NO_TID || record->pid == NO_TID ||
	    trace->walk.redacted)
		return false;
	sampler = sampler_of(trace, sample->sampler);
	packet = sampler_packet_open(trace, sampler, SEQUENCE_NEEDS_STATE);
	put_sample(&trace->walk.out, sampler, record,
		   intern_stack(trace, sampler, event));
	pb_close(&trace->walk.out, packet);
	return true;
}

void perfetto_samples_finish(struct perfetto *trace)
{
	for (size_t i = 0; i < ARRAY_SIZE(trace->samplers); i++) {
		struct perfetto_sampler *sampler = trace->samplers[i];

		if (!sampler)
			continue;
		map_free(&sampler->interned);
		free(sampler->counts.at);
		free(sampler->counter);
		free(sampler);
	}
}
