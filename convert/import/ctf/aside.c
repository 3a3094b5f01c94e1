// SPDX-License-Identifier: MIT
#include "convert/import/ctf/aside.h"

#include <xxhash.h>

#define HELD_LIMIT (8UL * 1024 * 1024)

static void write_flow(struct aside *aside, struct pending_run *flow)
{
	struct translator *translator = aside->translator;
	struct run run = run_built(&flow->run);

	if (run.size)
		translator->ops->write(translator->arg, &flow->origin, &run);
	run_clear(&flow->run);
}

void aside_flush(struct aside *aside)
{
	array_for_each(flow, &aside->flows) {
		write_flow(aside, flow);
		run_free(&flow->run);
	}
	free(aside->flows.at);
	map_free(&aside->places);
	*aside = (struct aside){ aside->translator };
}

static struct pending_run *flow_of(struct aside *aside,
				   const struct origin *origin)
{
	u64 key = XXH3_64bits(origin, sizeof(*origin));
	u32 place = map_get(&aside->places, key);

	if (place == MAP_NONE) {
		place = aside->flows.count;
		map_put(&aside->places, key, place);
		*array_push(&aside->flows) =
			(struct pending_run){ .origin = *origin };
	}
	return &aside->flows.at[place];
}

void *aside_add(struct aside *aside, const struct origin *origin, u8 id, u64 ns,
		const void *tail, size_t tail_size)
{
	struct translator *translator = aside->translator;
	struct pending_run *flow;

	if (aside->held >= HELD_LIMIT)
		aside_flush(aside);
	flow = flow_of(aside, origin);
	if (flow->run.bytes.count >= RUN_SIZE_TARGET)
		write_flow(aside, flow);
	flow->last_ns = MAX(flow->last_ns, ns);
	aside->held += dictionary_builtin()->shapes[id].size + tail_size;
	translator->first_ns = MIN(translator->first_ns, flow->last_ns);
	translator->last_ns = MAX(translator->last_ns, flow->last_ns);
	translator->by_id[id]++;
	if (origin->cpu != NO_CPU)
		CPU_SET(origin->cpu, &translator->cpus);
	return run_add_tail(&flow->run, id, flow->last_ns, tail, tail_size);
}
