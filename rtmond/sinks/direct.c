// SPDX-License-Identifier: MIT
/* Writes everything as it comes, to one log or to one for each CPU. */
#include "rtmond/core/config.h"
#include "rtmond/sinks/sinks.h"

struct direct_sink {
	struct sink sink;
	struct outgoing_log *logs;
	int count;
};

static struct direct_sink *direct_of(struct sink *sink)
{
	return container_of(sink, struct direct_sink, sink);
}

static void direct_sync(struct sink *sink, const struct rec_sync *sync)
{
	struct direct_sink *direct = direct_of(sink);

	for (int i = 0; i < direct->count; i++)
		log_write_sync(direct->logs[i].writer, sync);
}

/*
 * Notes go to every log, so that each opens alone.  Records of no recorded CPU
 * go to the first log.
 */
static void direct_run(struct sink *sink, const struct origin *origin,
		       const struct run *run)
{
	struct direct_sink *direct = direct_of(sink);
	int owner = direct->count - 1;

	while (owner && direct->logs[owner].which != origin->cpu)
		owner--;
	for (int i = 0; i < direct->count; i++)
		if (i == owner || origin->kind == ORIGIN_NOTES)
			log_write_run(direct->logs[i].writer, origin, run);
}

static void direct_finish(struct sink *sink)
{
	struct direct_sink *direct = direct_of(sink);

	for (int i = 0; i < direct->count; i++)
		outgoing_log_end(&direct->logs[i]);
	free(direct->logs);
	free(direct);
}

struct sink *direct_sink_new(struct log_output *output)
{
	static const struct sink_ops ops = { direct_sync, direct_run,
					     .finish = direct_finish };
	const struct recording_config *config = output->config;
	struct direct_sink *direct = new_zeroed(struct direct_sink, 1);

	direct->sink.ops = &ops;
	direct->logs =
		new_zeroed(struct outgoing_log, CPU_COUNT(&config->cpus) + 1);
	if (!config->per_cpu) {
		outgoing_log_begin(&direct->logs[direct->count++], output,
				   LOG_WHOLE, NULL);
		return &direct->sink;
	}
	for_each_cpu(cpu, &config->cpus)
		outgoing_log_begin(&direct->logs[direct->count++], output, cpu,
				   NULL);
	return &direct->sink;
}
