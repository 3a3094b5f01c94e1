// SPDX-License-Identifier: MIT
/* Writes everything as it comes, to one log or to one for each CPU. */
#include "rtmond/config.h"
#include "rtmond/sinks/sink.h"

struct whole {
	struct sink sink;
	struct outgoing *logs;
	int count;
};

static struct whole *whole_of(struct sink *sink)
{
	return container_of(sink, struct whole, sink);
}

static void whole_sync(struct sink *sink, const struct rec_sync *sync)
{
	struct whole *whole = whole_of(sink);

	for (int i = 0; i < whole->count; i++)
		log_write_sync(whole->logs[i].writer, sync);
}

/* Notes go to all, so that each opens alone; what has no CPU, to the first. */
static void whole_run(struct sink *sink, const struct origin *origin,
		      const struct run *run)
{
	struct whole *whole = whole_of(sink);
	int owner = whole->count - 1;

	while (owner && whole->logs[owner].which != origin->cpu)
		owner--;
	for (int i = 0; i < whole->count; i++)
		if (i == owner || origin->kind == ORIGIN_NOTES)
			log_write_run(whole->logs[i].writer, origin, run);
}

static void whole_finish(struct sink *sink)
{
	struct whole *whole = whole_of(sink);

	for (int i = 0; i < whole->count; i++)
		outgoing_end(&whole->logs[i]);
	free(whole->logs);
	free(whole);
}

struct sink *whole_sink_new(struct outlet *outlet)
{
	static const struct sink_ops ops = { whole_sync, whole_run,
					     .finish = whole_finish };
	const struct recording_config *config = outlet->config;
	struct whole *whole = new_zeroed(struct whole, 1);

	whole->sink.ops = &ops;
	whole->logs = new_zeroed(struct outgoing, CPU_COUNT(&config->cpus) + 1);
	if (!config->per_cpu) {
		outgoing_begin(&whole->logs[whole->count++], outlet, LOG_WHOLE,
			       NULL);
		return &whole->sink;
	}
	for_each_cpu(cpu, &config->cpus)
		outgoing_begin(&whole->logs[whole->count++], outlet, cpu, NULL);
	return &whole->sink;
}
