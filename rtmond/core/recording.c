// SPDX-License-Identifier: MIT
#include "rtmond/core/recording.h"

#include <unistd.h>

#include "rtmond/core/classes.h"

void recording_sync(struct recording *recording)
{
	struct rec_sync sync = clock_read_all();

	sync.horizon = recording->horizon;
	recording->sink->ops->sync(recording->sink, &sync);
	recording->synced[RTMON_CLOCK_MONOTONIC] = sync.monotonic;
	recording->synced[RTMON_CLOCK_COUNTER] = sync.counter;
	clock_watch_sync(recording, &sync);
}

void recording_begin(struct recording *recording, struct sink *sink)
{
	recording->sink = sink;
	recording_sync(recording);
	memcpy(recording->start, recording->synced, sizeof(recording->start));
	recording->horizon = recording->start[RTMON_CLOCK_MONOTONIC];
}

/* Only here does rtmond look at the fields of the kernel's events. */
void recording_name_call_sites(struct recording *recording,
			       const struct run *run)
{
	struct run_builder notes = {};

	if (!recording->kallsyms ||
	    !(recording->config->classes & CLASSES_WITH_CALL_SITES))
		return;
	kallsyms_name_run(recording->kallsyms, run, &notes);
	recording_write_notes(recording, RTMON_CLOCK_MONOTONIC, &notes);
	run_free(&notes);
}

void recording_write(struct recording *recording, const struct origin *origin,
		     const struct run *run)
{
	u64 synced = recording->synced[origin->clock];

	if (!run->size)
		return;
	/* A suspend may have reset the counter, so that the run seems early. */
	if (run->last >= synced || clock_now(origin->clock) < synced)
		recording_sync(recording);
	if (origin->kind == ORIGIN_CPU && origin->clock == RTMON_CLOCK_COUNTER)
		clock_watch_run(recording, origin, run);
	recording->bytes += run->size;
	if (recording->inspect)
		recording->inspect(recording, origin, run);
	recording->sink->ops->run(recording->sink, origin, run);
}

static void write_built(struct recording *recording,
			const struct origin *origin,
			struct run_builder *builder)
{
	struct run run = run_built(builder);

	recording_write(recording, origin, &run);
	run_clear(builder);
}

void recording_write_notes(struct recording *recording, enum rtmon_clock clock,
			   struct run_builder *notes)
{
	struct origin origin = { ORIGIN_NOTES, clock, NO_CPU, NO_TID, NO_TID };

	write_built(recording, &origin, notes);
}

static void write_own_event(struct recording *recording,
			    const struct origin *origin,
			    struct run_builder *builder)
{
	write_built(recording, origin, builder);
	run_free(builder);
	recording->own_events++;
}

static u8 loss_source(enum origin_kind kind)
{
	if (kind == ORIGIN_CPU)
		return LOSS_CPU;
	return kind == ORIGIN_SAMPLER ? LOSS_SAMPLER : LOSS_PROCESS;
}

void recording_write_loss(struct recording *recording,
			  const struct origin *origin, u64 count, u64 from,
			  u64 to)
{
	struct run_builder builder = {};
	struct rec_dropped *event = run_add(&builder, EV_DROPPED, from);

	event->count = count;
	event->to_ns = to;
	event->source = loss_source(origin->kind);
	/* The span's end needs a later sync as much as any record does. */
	if (to >= recording->synced[origin->clock])
		recording_sync(recording);
	write_own_event(recording, origin, &builder);
}

void recording_write_flush(struct recording *recording, u64 duration_ns,
			   u64 bytes)
{
	pid_t pid = getpid();
	struct origin origin = { ORIGIN_DAEMON, recording->clock, NO_CPU, pid,
				 pid };
	struct run_builder builder = {};
	struct rec_flush *event =
		run_add(&builder, EV_FLUSH, clock_now(recording->clock));

	event->cpu = sched_getcpu();
	event->duration_ns = duration_ns;
	event->bytes = bytes;
	write_own_event(recording, &origin, &builder);
}
