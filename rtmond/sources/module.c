// SPDX-License-Identifier: MIT
/* The kernel's events, from rtmon.ko. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/log/facts.h"
#include "rtmond/sources/module_device.h"
#include "rtmond/sources/module_notes.h"
#include "rtmond/sources/module_ring.h"
#include "rtmond/sources/pacing.h"
#include "rtmond/sources/source.h"

/* The kernel lets go of one call's pages and their tables with no reschedule. */
#define UNMAP_STEP (1UL << 20)

struct module_source {
	struct source source;
	int device;
	void *rings;
	size_t rings_size;
	int count;
	struct rtmon_ring_state *states;
	struct ring_reader *readers;
	struct module_notes notes;
	u32 labels; /* the module's count at the last poll */
	u32 labels_written;
	u64 snapshot_at; /* on CLOCK_MONOTONIC */
	u64 snapshot_dropped;
	unsigned int task_era; /* the sink's, at the last snapshot */
	u64 polled_at; /* on the recording's clock */
	/* On CLOCK_MONOTONIC: the last poll that settled, and as of the last drain. */
	u64 settled_at;
	u64 drained_until;
	u64 stopped_at; /* on the recording's clock, or 0 */
};

static struct module_source *module_of(struct source *source)
{
	return container_of(source, struct module_source, source);
}

/* Returns whether every ring was caught between events. */
static bool poll_rings(struct module_source *module)
{
	struct rtmon_poll poll = { (uintptr_t)module->states, module->count,
				   0 };
	struct source *source = &module->source;
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC);
	bool settled = true;

	ioctl(module->device, RTMON_IOC_POLL, &poll);
	module->polled_at = clock_now(source->recording->clock);
	module->labels = poll.labels;
	source->fill = source->events = source->dropped = 0;
	for (int i = 0; i < module->count; i++) {
		const struct rtmon_ring_state *state = &module->states[i];
		u64 used = state->head - state->tail;

		source->fill =
			MAX(source->fill, used * 100 / module->readers[i].size);
		source->events += state->produced - state->dropped;
		source->dropped += state->dropped;
		settled &= state->settled;
	}
	if (settled)
		module->settled_at = now;
	return settled;
}

static void module_poll(struct source *source)
{
	poll_rings(module_of(source));
}

static void write_snapshot(struct module_source *module)
{
	module->snapshot_at = clock_now(RTMON_CLOCK_MONOTONIC);
	module->snapshot_dropped = module->source.dropped;
	module->task_era = module->source.recording->sink->task_era;
	module_notes_write_tasks(&module->notes, module->device,
				 module->source.recording);
}

static int module_start(struct source *source, struct error *err)
{
	struct module_source *module = module_of(source);
	struct recording *recording = source->recording;
	int ret = module_device_add_targets(module->device,
					    &recording->config->targets, err);

	if (ret < 0)
		return ret;
	if (ioctl(module->device, RTMON_IOC_START) < 0)
		return error_set(err, -errno, "the module cannot start: %m");
	write_snapshot(module);
	return 0;
}

static void write_totals(struct module_source *module)
{
	struct recording *recording = module->source.recording;
	struct run_builder notes = {};

	for (int i = 0; i < module->count; i++) {
		const struct rtmon_ring_state *state = &module->states[i];
		struct rec_total *total =
			run_add(&notes, EV_TOTAL, module->stopped_at);

		module_ring_report_loss(&module->readers[i], (int)state->cpu,
					state->dropped, module->stopped_at,
					recording);
		total->cpu = state->cpu;
		total->produced = state->produced;
		total->dropped = state->dropped;
	}
	recording_write_notes(recording, recording->clock, &notes);
	run_free(&notes);
}

/*
 * Returns the CLOCK_MONOTONIC up to which the ring's events are in the log or in
 * a K15, or 0 if that is the last poll.
 */
static u64 drain_ring(struct module_source *module, int index)
{
	struct recording *recording = module->source.recording;
	struct rtmon_ring_state *state = &module->states[index], freed;
	struct ring_reader *reader = &module->readers[index];

	if (state->tail == state->head) {
		if (!state->settled)
			return recording->horizon;
		/*
		 * The ring has had room since any loss, but no event to end the
		 * loss.
		 */
		module_ring_report_loss(reader, (int)state->cpu, state->dropped,
					module->polled_at, recording);
		return 0;
	}
	module_ring_drain(reader, state, recording);
	/*
	 * The room is given back at once, since the other rings may take long
	 * to write.
	 */
	freed = *state;
	ioctl(module->device, RTMON_IOC_POLL,
	      &(struct rtmon_poll){ (uintptr_t)&freed, 1, 0 });
	if (state->settled && state->dropped == reader->dropped)
		return 0;
	/* What is left came after these records, and they after the last drain's. */
	return MAX(module->drained_until, recording->horizon);
}

static void drain_rings(struct module_source *module)
{
	u64 *complete = &module->source.complete_until;

	*complete = 0;
	for (int i = 0; i < module->count; i++) {
		u64 until = drain_ring(module, i);

		if (until && (!*complete || until < *complete))
			*complete = until;
	}
	module->drained_until = module->settled_at;
}

static void module_flush(struct source *source)
{
	struct module_source *module = module_of(source);
	struct recording *recording = source->recording;
	bool last = module->stopped_at;

	/*
	 * Labels go before their events for a cut log, and at the end for a
	 * damaged one.
	 */
	if (last || module->labels != module->labels_written)
		module_notes_write_labels(&module->notes, module->device, last,
					  recording);
	module->labels_written = module->labels;
	if (module->task_era != recording->sink->task_era)
		write_snapshot(module);
	drain_rings(module);

	/* A loss may have taken forks and names with it. */
	if (source->dropped != module->snapshot_dropped &&
	    (last || clock_now(RTMON_CLOCK_MONOTONIC) - module->snapshot_at >=
			     SNAPSHOT_PERIOD_NS))
		write_snapshot(module);
	if (last)
		write_totals(module);
}

static void module_stop(struct source *source)
{
	struct module_source *module = module_of(source);

	ioctl(module->device, RTMON_IOC_STOP);
	/* A probe cannot be preempted, but its virtual CPU can. */
	while (!poll_rings(module))
		usleep(SHORTEST_POLL_NS / NSEC_PER_USEC);
	module->stopped_at = clock_now(source->recording->clock);
}

static void module_close(struct source *source)
{
	struct module_source *module = module_of(source);

	if (module->rings != MAP_FAILED)
		for (size_t at = 0; at < module->rings_size; at += UNMAP_STEP)
			munmap(module->rings + at,
			       MIN(UNMAP_STEP, module->rings_size - at));
	processes_use_module(-1);
	close(module->device);
	module_notes_free(&module->notes);
	free(module->states);
	free(module->readers);
	free(source->missing);
	free(module);
	/* The exit frees what is left with no reschedule, so little should be. */
	malloc_trim(0);
}

static const struct source_ops module_ops = {
	.start = module_start,
	.poll = module_poll,
	.flush = module_flush,
	.stop = module_stop,
	.close = module_close,
	.poll_urgent = module_poll,
};

static int map_rings(struct module_source *module,
		     const struct recording_config *config, struct error *err)
{
	int i = 0;

	module->count = CPU_COUNT(&config->cpus);
	module->rings_size = module->count * config->buffer_size;
	module->rings = mmap(NULL, module->rings_size, PROT_READ, MAP_SHARED,
			     module->device, 0);
	if (module->rings == MAP_FAILED)
		return error_set(err, -errno, "cannot map the buffers: %m");
	/* A fork would otherwise copy the rings' page tables. */
	madvise(module->rings, module->rings_size, MADV_DONTFORK);

	module->states = new_zeroed(struct rtmon_ring_state, module->count);
	module->readers = new_zeroed(struct ring_reader, module->count);
	for_each_cpu(cpu, &config->cpus) {
		module->states[i].cpu = cpu;
		module->readers[i] = (struct ring_reader){
			.data = module->rings + i * config->buffer_size,
			.size = config->buffer_size,
			.walker.tid = NO_TID,
		};
		i++;
	}
	return 0;
}

/* The module misses hrtimer_start_expired only in a kernel that should have it. */
static void note_promises(struct recording *recording, const char *missing)
{
	u32 classes = recording->config->classes;

	recording->has_woken = classes & BIT(CLASS_TASK) &&
			       !fact_has_word(missing, "sched_wakeup");
	recording->has_past_timers =
		classes & BIT(CLASS_TIMER) &&
		!fact_has_word(missing, "hrtimer_expire_entry") &&
		!fact_has_word(missing, "hrtimer_start_expired");
}

int module_source_open(struct recording *recording, struct source **source,
		       struct error *err)
{
	struct module_source *module;
	struct rtmon_setup setup;
	int device, ret;

	device = module_device_open(recording, &setup, err);
	if (device < 0)
		return device;
	module = new_zeroed(struct module_source, 1);
	module->device = device;
	processes_use_module(device);
	module->source = (struct source){
		.ops = &module_ops,
		.recording = recording,
		.fd = -1,
		.poll_ns = ring_poll_ns(recording->config->buffer_size),
	};
	note_promises(recording, setup.missing);
	if (setup.missing[0])
		module->source.missing =
			new_string("this kernel lacks %s; the rest is recorded",
				   setup.missing);

	ret = map_rings(module, recording->config, err);
	if (ret < 0)
		module_close(&module->source);
	else
		*source = &module->source;
	return ret;
}
