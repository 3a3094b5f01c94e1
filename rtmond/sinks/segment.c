// SPDX-License-Identifier: MIT
#include "rtmond/sinks/segment.h"

#include "rtmond/core/config.h"

#define NEVER UINT64_MAX

void segment_begin(struct segment *segment, struct log_output *output,
		   int which, const char *trigger,
		   const struct note_store *store, const struct rec_sync *start)
{
	*segment = (struct segment){ .store = store,
				     .from = moment_of(start),
				     .to = { { NEVER, NEVER } },
				     .era = store->era,
				     .due = NEVER };
	outgoing_log_begin(&segment->log, output, which, trigger);
	log_write_sync(segment->log.writer, start);
	note_store_write(store, segment->log.writer);
}

void segment_end_if_due(struct segment *segment, const struct rec_sync *sync)
{
	if (segment->to.on[RTMON_CLOCK_MONOTONIC] == NEVER &&
	    sync->monotonic >= segment->due)
		segment->to.on[RTMON_CLOCK_MONOTONIC] = sync->monotonic;
}

/* Each of the log's ends bounds the counter only in the era that it lies in. */
void segment_sync(struct segment *segment, const struct rec_sync *sync, u32 era)
{
	u64 end = segment->to.on[RTMON_CLOCK_MONOTONIC];
	bool restarted = era != segment->era;

	segment->era = era;
	if (restarted)
		segment->from.on[RTMON_CLOCK_COUNTER] = 0;
	if (sync->monotonic > end) {
		if (restarted)
			segment->to.on[RTMON_CLOCK_COUNTER] = 0;
		return;
	}
	log_write_sync(segment->log.writer, sync);
	if (restarted)
		note_store_write_era(segment->store, segment->log.writer, era);
	if (sync->monotonic == end)
		segment->to = moment_of(sync);
}

/* Says which task a CPU began with, as the module does at a recording's start. */
static void write_first_context(struct segment *segment, int cpu, u32 tid)
{
	struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_MONOTONIC, cpu, NO_TID,
				 tid };
	u64 start = segment->from.on[RTMON_CLOCK_MONOTONIC];
	struct rec_context context = {};
	bool done = CPU_ISSET(cpu, &segment->has_context);

	CPU_SET(cpu, &segment->has_context);
	if (done || tid == NO_TID ||
	    !(segment->log.output->config->classes & BIT(CLASS_TASK)))
		return;
	record_stamp(&context, EV_CONTEXT, start);
	live_tasks_describe(&segment->store->live_tasks, tid, &context);
	log_write_run(segment->log.writer, &origin,
		      &(struct run){ &context, sizeof(context), start, start });
}

/* Totals are left out, since they count the whole recording and not a segment. */
static void write_notes(struct segment *segment, const struct origin *origin,
			const struct run *run)
{
	struct run_builder notes = {};

	for_each_record(place, origin, run) {
		u8 id = record_id(place.record);

		if (id != EV_TIME && id != EV_TOTAL && id != EV_SAMPLER_TOTAL)
			run_add_copy(&notes, place.record, place.size,
				     place.walker.clock);
	}
	log_write_notes(segment->log.writer, origin->clock, &notes, 0);
	run_free(&notes);
}

/* A loss cannot be divided, so one that overlaps the segment is counted whole. */
static void write_loss(struct segment *segment, const struct origin *origin,
		       const struct run *run)
{
	struct rec_dropped loss = *(const struct rec_dropped *)run->records;
	u64 from = MAX(run->first, segment->from.on[origin->clock]);
	u64 to = segment->to.on[origin->clock];

	if (loss.to_ns <= segment->from.on[origin->clock] || from >= to)
		return;
	if (origin->kind == ORIGIN_CPU)
		write_first_context(segment, origin->cpu, NO_TID);
	loss.to_ns = MIN(loss.to_ns, to);
	record_stamp(&loss, EV_DROPPED, from);
	log_write_run(segment->log.writer, origin,
		      &(struct run){ &loss, sizeof(loss), from, from });
}

static struct run trim(const struct segment *segment, struct origin *origin,
		       const struct run *run)
{
	u64 from = segment->from.on[origin->clock],
	    to = segment->to.on[origin->clock];
	struct run part = {};

	if (run->first >= from && run->last < to)
		return *run;
	for_each_record(place, origin, run) {
		/* A clock may step back inside the part, which must stay whole. */
		if (!part.records && place.walker.clock < from)
			continue;
		if (!part.records) {
			part = (struct run){ place.record, 0,
					     place.walker.clock };
			origin->tid = place.tid;
		}
		if (place.walker.clock >= to)
			break;
		part.size += place.size;
		part.last = place.walker.clock;
	}
	return part;
}

void segment_run(struct segment *segment, const struct origin *origin,
		 const struct run *run)
{
	struct origin trimmed = *origin;
	struct run part;

	if (origin->kind == ORIGIN_NOTES) {
		write_notes(segment, origin, run);
	} else if (record_id(run->records) == EV_DROPPED) {
		write_loss(segment, origin, run);
	} else if (run->last >= segment->from.on[origin->clock]) {
		part = trim(segment, &trimmed, run);
		if (origin->kind == ORIGIN_CPU)
			write_first_context(segment, origin->cpu, trimmed.tid);
		log_write_run(segment->log.writer, &trimmed, &part);
	}
}

void segment_end(struct segment *segment)
{
	const struct recording_config *config = segment->log.output->config;

	for_each_cpu(cpu, &config->cpus)
		write_first_context(segment, cpu, segment->store->running[cpu]);
	outgoing_log_end(&segment->log);
}
