// SPDX-License-Identifier: MIT
/* Profile samples, from perf_event_open. */
#include <search.h>
#include <stdio.h>

#include "lib/base/sorted.h"
#include "rtmond/core/kallsyms.h"
#include "rtmond/sources/sampler_cost.h"
#include "rtmond/sources/sampler_names.h"
#include "rtmond/sources/sampler_plan.h"
#include "rtmond/sources/sampler_stacks.h"
#include "rtmond/sources/source.h"

struct lost_record {
	struct perf_event_header header;
	u64 id;
	u64 count;
};

/* One ring's samples on their way to the log. */
struct sampler_lane {
	struct run_builder run;
	u64 last; /* the last sample's time, or the start */
	u64 lost; /* as the ring has told us so far */
	u64 lost_written;
};

/* Counters run on; a sample has what they gained since the last. */
struct counter_totals {
	u64 id;
	u64 totals[MAX_FURTHER_COUNTERS];
};

struct sampler_source {
	struct source source;
	struct sampler_plan plan;
	struct sampler_lane *lanes; /* one for each of the plan's */
	size_t in_hand;
	struct stack_store stacks;
	void *streams;
	struct task_names names;
	struct sampler_cost cost;
	u64 throttled;
};

static struct sampler_source *sampler_of(struct source *source)
{
	return container_of(source, struct sampler_source, source);
}

static struct origin lane_origin(const struct sampler_source *sampler,
				 size_t index)
{
	return (struct origin){ ORIGIN_SAMPLER, RTMON_CLOCK_MONOTONIC,
				sampler->plan.perf.lanes.at[index].cpu, NO_TID,
				NO_TID };
}

static void write_lane(struct sampler_source *sampler, size_t index)
{
	struct recording *recording = sampler->source.recording;
	struct origin origin = lane_origin(sampler, index);
	struct run run = run_built(&sampler->lanes[index].run);

	recording_write_notes(recording, origin.clock, &sampler->stacks.notes);
	recording_write(recording, &origin, &run);
	run_clear(&sampler->lanes[index].run);
}

static void write_loss(struct sampler_source *sampler, size_t index, u64 until)
{
	struct origin origin = lane_origin(sampler, index);
	struct sampler_lane *lane = &sampler->lanes[index];

	if (lane->lost <= lane->lost_written)
		return;
	write_lane(sampler, index);
	recording_write_loss(sampler->source.recording, &origin,
			     lane->lost - lane->lost_written, lane->last,
			     until);
	sampler->source.dropped += lane->lost - lane->lost_written;
	lane->lost_written = lane->lost;
}

static int compare_streams(const void *a, const void *b)
{
	const struct counter_totals *left = a, *right = b;

	return COMPARE(left->id, right->id);
}

static void find_gains(struct sampler_source *sampler, u64 id,
		       const struct decoded_sample *sample, u64 *gains)
{
	struct counter_totals key = { .id = id }, **node;

	node = must(tsearch(&key, &sampler->streams, compare_streams));
	if (*node == &key) {
		*node = new_zeroed(struct counter_totals, 1);
		(*node)->id = id;
	}
	for (size_t i = 0; i < sample->total_count; i++) {
		gains[i] = sample->totals[i] - (*node)->totals[i];
		(*node)->totals[i] = sample->totals[i];
	}
}

static void name_kernel_code(struct sampler_source *sampler,
			     const struct sample_head *head, bool in_kernel,
			     const struct decoded_sample *sample)
{
	struct kallsyms *kallsyms = sampler->source.recording->kallsyms;

	if (!kallsyms || !in_kernel)
		return;
	kallsyms_name(kallsyms, head->ip, &sampler->stacks.notes);
	for (size_t i = 0; i < sample->kernel_frames; i++)
		kallsyms_name(kallsyms, sample->frames[i],
			      &sampler->stacks.notes);
}

static void add_sample(struct sampler_source *sampler,
		       const struct sample_head *head, size_t group,
		       struct sampler_lane *lane)
{
	const struct recording_config *config =
		sampler->source.recording->config;
	u16 mode = head->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode != PERF_RECORD_MISC_USER;
	u64 gains[MAX_FURTHER_COUNTERS];
	struct rec_sample_user *event; /* or its twin */
	struct decoded_sample sample;

	sample_decode(head, sampler->plan.perf.groups.at[group].attrs, &sample);
	if (sample.total_count)
		find_gains(sampler, head->stream * MAX_SAMPLERS + group,
			   &sample, gains);
	name_kernel_code(sampler, head, mode == PERF_RECORD_MISC_KERNEL,
			 &sample);

	if (!config->kernel || !(config->classes & BIT(CLASS_TASK)))
		task_names_check(&sampler->names, head, &sampler->stacks.notes);

	event = run_add_tail(&lane->run,
			     in_kernel ? EV_SAMPLE_KERNEL : EV_SAMPLE_USER,
			     lane->last, gains,
			     sample.total_count * sizeof(*gains));
	event->tid = head->tid;
	event->pid = head->pid;
	event->sampler = group;
	event->address = head->ip;
	event->stack = stack_store_add(&sampler->stacks, &sample, lane->last);
}

static void take_sample(struct sampler_source *sampler,
			const struct sample_head *head)
{
	size_t index = sampler->in_hand;
	struct sampler_lane *lane = &sampler->lanes[index];
	size_t group = sampler->plan.perf.lanes.at[index].group;
	u64 time = MAX(head->time, lane->last), began;

	write_loss(sampler, index, time);
	lane->last = time;
	began = clock_now(RTMON_CLOCK_MONOTONIC);
	add_sample(sampler, head, group, lane);
	sampler_cost_add(&sampler->cost,
			 clock_now(RTMON_CLOCK_MONOTONIC) - began);
	sampler->source.events++;
	if (lane->run.bytes.count >= RUN_SIZE_TARGET ||
	    sampler->stacks.notes.bytes.count >= RUN_SIZE_TARGET)
		write_lane(sampler, index);
}

static void take_record(const struct perf_event_header *record, void *arg)
{
	struct sampler_source *sampler = arg;

	if (record->type == PERF_RECORD_SAMPLE)
		take_sample(sampler, (const void *)record);
	else if (record->type == PERF_RECORD_THROTTLE)
		sampler->throttled++;
	else if (record->type == PERF_RECORD_LOST)
		sampler->lanes[sampler->in_hand].lost +=
			((const struct lost_record *)record)->count;
}

static void drain(struct sampler_source *sampler)
{
	struct perf_set *perf = &sampler->plan.perf;

	stack_store_set_era(&sampler->stacks,
			    sampler->source.recording->sink->stack_era);
	sampler->source.fill = 0;
	for (size_t i = 0; i < perf->lanes.count; i++) {
		size_t held;

		sampler->in_hand = i;
		held = perf_ring_drain(&perf->lanes.at[i].ring, take_record,
				       sampler);
		sampler->source.fill =
			MAX(sampler->source.fill, held * 100 / perf->ring_size);
	}
}

static void sampler_poll(struct source *source)
{
	struct sampler_source *sampler = sampler_of(source);

	if (source->summary)
		return;
	drain(sampler);
	perf_set_revive(&sampler->plan.perf);
}

static void sampler_flush(struct source *source)
{
	struct sampler_source *sampler = sampler_of(source);

	for (size_t i = 0; i < sampler->plan.perf.lanes.count; i++)
		write_lane(sampler, i);
}

/* A ring tells of a loss with its next sample; at the stop there is none. */
static void write_last_loss(struct sampler_source *sampler, size_t index,
			    u64 now)
{
	const struct perf_set *perf = &sampler->plan.perf;
	const struct perf_lane *from = &perf->lanes.at[index];
	const struct perf_group *group = &perf->groups.at[from->group];
	struct sampler_lane *lane = &sampler->lanes[index];
	u64 lost = 0;

	for (size_t i = 0; i < from->fds.count; i += group->count)
		lost += sample_read_lost(from->fds.at[i], group->attrs);
	lane->lost = MAX(lane->lost, lost);
	write_loss(sampler, index, now);
}

static char *summarize(const struct rec_sampler_total *total)
{
	char costs[128] = "", throttled[128] = "";

	if (total->taken)
		snprintf(
			costs, sizeof(costs),
			"; rtmond's time for one: mean %llu ns, median %llu, min %llu, max %llu",
			total->mean_ns, total->median_ns, total->min_ns,
			total->max_ns);
	if (total->throttled)
		snprintf(
			throttled, sizeof(throttled),
			"; the kernel paused sampling %llu times: use a longer period",
			total->throttled);
	return new_string("%llu samples taken, %llu lost%s%s", total->taken,
			  total->lost, costs, throttled);
}

static void sampler_stop(struct source *source)
{
	struct sampler_source *sampler = sampler_of(source);
	struct rec_sampler_total *total;
	u64 now;

	perf_set_disable(&sampler->plan.perf);
	now = clock_now(RTMON_CLOCK_MONOTONIC);
	drain(sampler);
	for (size_t i = 0; i < sampler->plan.perf.lanes.count; i++)
		write_last_loss(sampler, i, now);

	total = run_add(&sampler->stacks.notes, EV_SAMPLER_TOTAL, now);
	total->taken = source->events;
	total->lost = source->dropped;
	total->throttled = sampler->throttled;
	total->mean_ns = sampler_cost_mean(&sampler->cost);
	total->median_ns = sampler_cost_median(&sampler->cost);
	total->min_ns = sampler->cost.min;
	total->max_ns = sampler->cost.max;
	source->summary = summarize(total);
}

static int sampler_start(struct source *source, struct error *err)
{
	struct sampler_source *sampler = sampler_of(source);
	struct sampler_plan *plan = &sampler->plan;
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC);
	int ret = sampler_plan_start(plan, source->recording->config, err);

	sampler->lanes =
		new_zeroed(struct sampler_lane, plan->perf.lanes.count + 1);
	for (size_t i = 0; i < plan->perf.lanes.count; i++)
		sampler->lanes[i].last = now;
	sampler_plan_note(plan, &sampler->stacks.notes, now);
	source->poll_ns = plan->poll_ns;
	return ret;
}

static void sampler_close(struct source *source)
{
	struct sampler_source *sampler = sampler_of(source);

	for (size_t i = 0; i < sampler->plan.perf.lanes.count; i++)
		run_free(&sampler->lanes[i].run);
	free(sampler->lanes);
	perf_set_close(&sampler->plan.perf);
	stack_store_free(&sampler->stacks);
	tdestroy(sampler->streams, free);
	task_names_free(&sampler->names);
	free(source->missing);
	free(source->summary);
	free(sampler);
}

int sampler_source_open(struct recording *recording, struct source **source,
			struct error *err)
{
	static const struct source_ops ops = {
		.start = sampler_start,
		.poll = sampler_poll,
		.flush = sampler_flush,
		.stop = sampler_stop,
		.close = sampler_close,
	};
	struct sampler_source *sampler = new_zeroed(struct sampler_source, 1);
	int ret = sampler_plan_make(&sampler->plan, recording->config, err);

	sampler->source = (struct source){ &ops, recording, .fd = -1 };
	if (ret < 0) {
		sampler_close(&sampler->source);
		return ret;
	}
	sampler->source.missing = sampler_plan_missing(&sampler->plan);
	*source = &sampler->source;
	return 0;
}
