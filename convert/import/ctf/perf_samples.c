// SPDX-License-Identifier: MIT
/* Turns perf's samples of counters into our profile samples. */
#include <linux/perf_event.h>
#include <xxhash.h>

#include "lib/ftrace/translator.h"
#include "convert/import/ctf/perf.h"

#define CHAIN_LIMIT 256
/* Past this many stacks, the map is cleared, and a stack may be written twice. */
#define STACK_LIMIT (1024 * 1024UL)

/* Returns NULL if no number is left for another sampler. */
static struct perf_sampler *sampler_of(struct perf *perf,
				       const bt_event_class *class)
{
	array_for_each(sampler, &perf->samplers)
		if (sampler->class == class)
			return sampler;
	if (perf->samplers.count == UINT8_MAX)
		return NULL;
	*array_push(&perf->samplers) = (struct perf_sampler){ class };
	return &perf->samplers.at[perf->samplers.count - 1];
}

/* A chain has markers between the kernel's frames and the program's. */
static size_t drop_markers(u64 *frames, size_t count, u8 *kernel_frames)
{
	bool in_kernel = false;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (frames[i] >= (u64)PERF_CONTEXT_MAX) {
			in_kernel = frames[i] == (u64)PERF_CONTEXT_KERNEL;
			continue;
		}
		frames[kept++] = frames[i];
		*kernel_frames += in_kernel;
	}
	return kept;
}

static u32 stack_of(struct perf *perf, const struct ctf_event *event)
{
	u64 frames[CHAIN_LIMIT], key;
	size_t count = ctf_member_list(event->payload, "perf_callchain", frames,
				       CHAIN_LIMIT);
	struct rec_stack *note;
	u8 kernel_frames = 0;

	count = drop_markers(frames, count, &kernel_frames);
	if (!count)
		return UNKNOWN_32;
	key = XXH3_64bits_withSeed(frames, count * sizeof(u64), kernel_frames);
	if (map_get(&perf->stacks, key) != MAP_NONE)
		return map_get(&perf->stacks, key);
	if (perf->stacks.count == STACK_LIMIT)
		map_clear(&perf->stacks);
	map_put(&perf->stacks, key, perf->stack_count);
	note = translator_note(perf->translator, EV_STACK, event->flat.ns,
			       frames, count * sizeof(u64));
	note->stack = perf->stack_count;
	note->kernel_frames = kernel_frames;
	note->copy = UNKNOWN_32;
	return perf->stack_count++;
}

static void add_sample(struct perf *perf, const struct ctf_event *event,
		       struct perf_sampler *sampler, u64 address)
{
	const struct ftrace_event *flat = &event->flat;
	struct origin origin = { ORIGIN_SAMPLER, RTMON_CLOCK_MONOTONIC,
				 flat->cpu, NO_TID, NO_TID };
	u32 stack = stack_of(perf, event);
	struct rec_sample_user *record;
	u64 period = 0;

	record = extra_runs_add(&perf->extra, &origin,
				(s64)address < 0 ? EV_SAMPLE_KERNEL :
						   EV_SAMPLE_USER,
				flat->ns, NULL, 0);
	record->tid = flat->tid;
	record->pid = flat->pid;
	record->sampler = sampler - perf->samplers.at;
	record->address = address;
	record->stack = stack;
	ctf_member_number(event->payload, "perf_period", &period);
	sampler->samples++;
	sampler->counted += period;
	sampler->has_stacks |= stack != UNKNOWN_32;
}

bool ctf_perf_take_sample(struct perf *perf, struct ctf_event *event)
{
	struct perf_sampler *sampler = sampler_of(perf, event->class);
	struct ftrace_event *flat = &event->flat;
	u64 address;

	if (!sampler)
		return false;
	/* Samples that were taken without their CPU are in the stream of CPU 0. */
	sampler->has_cpus |= flat->cpu > 0 || !flat->tid ||
			     ftrace_find(flat, "perf_cpu");
	if (!sampler->has_cpus)
		flat->cpu = NO_CPU;
	if (!perf->splits_addresses ||
	    !ctf_member_number(event->payload, "perf_ip", &address))
		return false;
	add_sample(perf, event, sampler, address);
	return true;
}

/* At a set frequency each sample has a period of its own: the note has the mean. */
void ctf_perf_close_samplers(struct perf *perf)
{
	array_for_each(sampler, &perf->samplers) {
		const char *name = bt_event_class_get_name(sampler->class) ?:
									     "";
		struct rec_sampler *note;

		if (!sampler->samples)
			continue;
		note = translator_note(perf->translator, EV_SAMPLER,
				       perf->translator->last_ns, name,
				       strcspn(name, "+"));
		note->sampler = sampler - perf->samplers.at;
		note->period = sampler->counted / sampler->samples;
		note->call_graph = sampler->has_stacks ? CALL_GRAPH_FP :
							 CALL_GRAPH_NONE;
	}
	extra_runs_flush(&perf->extra);
	free(perf->samplers.at);
	map_free(&perf->stacks);
}
