// SPDX-License-Identifier: MIT
#include "rtmond/sinks/cutout.h"

#include "rtmond/config.h"

#define NEVER UINT64_MAX

void cutout_begin(struct cutout *cutout, struct outlet *outlet, int which,
		  const char *trigger, const struct ledger *ledger,
		  const struct rec_sync *start)
{
	*cutout = (struct cutout){ .ledger = ledger,
				   .from = moment_of(start),
				   .to = { { NEVER, NEVER } },
				   .era = ledger->era,
				   .due = NEVER };
	outgoing_begin(&cutout->log, outlet, which, trigger);
	log_write_sync(cutout->log.writer, start);
	ledger_write(ledger, cutout->log.writer);
}

void cutout_end_if_due(struct cutout *cutout, const struct rec_sync *sync)
{
	if (cutout->to.on[RTMON_CLOCK_MONOTONIC] == NEVER &&
	    sync->monotonic >= cutout->due)
		cutout->to.on[RTMON_CLOCK_MONOTONIC] = sync->monotonic;
}

/* Each of the log's ends bounds the counter only in the era that it lies in. */
void cutout_sync(struct cutout *cutout, const struct rec_sync *sync, u32 era)
{
	u64 end = cutout->to.on[RTMON_CLOCK_MONOTONIC];
	bool restarted = era != cutout->era;

	cutout->era = era;
	if (restarted)
		cutout->from.on[RTMON_CLOCK_COUNTER] = 0;
	if (sync->monotonic > end) {
		if (restarted)
			cutout->to.on[RTMON_CLOCK_COUNTER] = 0;
		return;
	}
	log_write_sync(cutout->log.writer, sync);
	if (restarted)
		ledger_write_era(cutout->ledger, cutout->log.writer, era);
	if (sync->monotonic == end)
		cutout->to = moment_of(sync);
}

/* Says which task a CPU began with, as the module does at a recording's start. */
static void introduce(struct cutout *cutout, int cpu, u32 tid)
{
	struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_MONOTONIC, cpu, NO_TID,
				 tid };
	u64 start = cutout->from.on[RTMON_CLOCK_MONOTONIC];
	struct rec_context context = {};
	bool done = CPU_ISSET(cpu, &cutout->introduced);

	CPU_SET(cpu, &cutout->introduced);
	if (done || tid == NO_TID ||
	    !(cutout->log.outlet->config->classes & BIT(CLASS_TASK)))
		return;
	record_stamp(&context, EV_CONTEXT, start);
	live_tasks_describe(&cutout->ledger->live_tasks, tid, &context);
	log_write_run(cutout->log.writer, &origin,
		      &(struct run){ &context, sizeof(context), start, start });
}

/* The totals are of the whole recording, so no part of it can have them. */
static void write_notes(struct cutout *cutout, const struct origin *origin,
			const struct run *run)
{
	struct run_builder notes = {};

	for_each_record(place, origin, run) {
		u8 id = record_id(place.record);

		if (id != EV_TIME && id != EV_TOTAL && id != EV_SAMPLER_TOTAL)
			run_add_copy(&notes, place.record, place.size,
				     place.walker.clock);
	}
	log_write_notes(cutout->log.writer, origin->clock, &notes, 0);
	run_free(&notes);
}

/* Nobody knows how a loss divides, so one that overlaps is counted whole. */
static void write_loss(struct cutout *cutout, const struct origin *origin,
		       const struct run *run)
{
	struct rec_dropped loss = *(const struct rec_dropped *)run->records;
	u64 from = MAX(run->first, cutout->from.on[origin->clock]);
	u64 to = cutout->to.on[origin->clock];

	if (loss.to_ns <= cutout->from.on[origin->clock] || from >= to)
		return;
	if (origin->kind == ORIGIN_CPU)
		introduce(cutout, origin->cpu, NO_TID);
	loss.to_ns = MIN(loss.to_ns, to);
	record_stamp(&loss, EV_DROPPED, from);
	log_write_run(cutout->log.writer, origin,
		      &(struct run){ &loss, sizeof(loss), from, from });
}

static struct run trim(const struct cutout *cutout, struct origin *origin,
		       const struct run *run)
{
	u64 from = cutout->from.on[origin->clock],
	    to = cutout->to.on[origin->clock];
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

void cutout_run(struct cutout *cutout, const struct origin *origin,
		const struct run *run)
{
	struct origin trimmed = *origin;
	struct run part;

	if (origin->kind == ORIGIN_NOTES) {
		write_notes(cutout, origin, run);
	} else if (record_id(run->records) == EV_DROPPED) {
		write_loss(cutout, origin, run);
	} else if (run->last >= cutout->from.on[origin->clock]) {
		part = trim(cutout, &trimmed, run);
		if (origin->kind == ORIGIN_CPU)
			introduce(cutout, origin->cpu, trimmed.tid);
		log_write_run(cutout->log.writer, &trimmed, &part);
	}
}

void cutout_end(struct cutout *cutout)
{
	const struct recording_config *config = cutout->log.outlet->config;

	for_each_cpu(cpu, &config->cpus)
		introduce(cutout, cpu, cutout->ledger->running[cpu]);
	outgoing_end(&cutout->log);
}
