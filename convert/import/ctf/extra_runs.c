// SPDX-License-Identifier: MIT
#include "convert/import/ctf/extra_runs.h"

#include <xxhash.h>

#define HELD_LIMIT (8UL * 1024 * 1024)

static void write_flow(struct extra_runs *extra, struct pending_run *flow)
{
	struct translator *translator = extra->translator;
	struct run run = run_built(&flow->run);

	if (run.size)
		translator->ops->write(translator->arg, &flow->origin, &run);
	run_clear(&flow->run);
}

void extra_runs_flush(struct extra_runs *extra)
{
	array_for_each(flow, &extra->flows) {
		write_flow(extra, flow);
		run_free(&flow->run);
	}
	free(extra->flows.at);
	map_free(&extra->places);
	*extra = (struct extra_runs){ extra->translator };
}

static struct pending_run *flow_of(struct extra_runs *extra,
				   const struct origin *origin)
{
	u64 key = XXH3_64bits(origin, sizeof(*origin));
	u32 place = map_get(&extra->places, key);

	if (place == MAP_NONE) {
		place = extra->flows.count;
		map_put(&extra->places, key, place);
		*array_push(&extra->flows) =
			(struct pending_run){ .origin = *origin };
	}
	return &extra->flows.at[place];
}

void *extra_runs_add(struct extra_runs *extra, const struct origin *origin,
		     u8 id, u64 ns, const void *tail, size_t tail_size)
{
	struct translator *translator = extra->translator;
	struct pending_run *flow;

	if (extra->held >= HELD_LIMIT)
		extra_runs_flush(extra);
	flow = flow_of(extra, origin);
	if (flow->run.bytes.count >= RUN_SIZE_TARGET)
		write_flow(extra, flow);
	flow->last_ns = MAX(flow->last_ns, ns);
	extra->held += dictionary_builtin()->shapes[id].size + tail_size;
	translator->first_ns = MIN(translator->first_ns, flow->last_ns);
	translator->last_ns = MAX(translator->last_ns, flow->last_ns);
	translator->by_id[id]++;
	if (origin->cpu != NO_CPU)
		CPU_SET(origin->cpu, &translator->cpus);
	return run_add_tail(&flow->run, id, flow->last_ns, tail, tail_size);
}
