// SPDX-License-Identifier: MIT
#include "lib/log/rewrite/copy.h"

#include "lib/log/log.h"
#include "lib/log/rewrite/merge.h"
#include "lib/log/rewrite/redact.h"

struct copy_input {
	struct log *log;
	size_t next; /* the index of its next chunk to copy */
};

struct copier {
	const struct copy_options *options;
	struct copy_input *inputs;
	size_t count;
	struct log *primary; /* has the most syncs; the notes are taken from it */
	cpu_set_t cpus;
	struct log_writer *writer;
	u16 sequences[MAX_CPUS];
	struct loader loader;
	ARRAY(u8) payload;
};

/* The files of one --per-cpu have the same syncs and notes, and a CPU each. */
static bool are_one_recording(struct log *const *logs, size_t count)
{
	cpu_set_t cpus = logs[0]->recorded, both;

	for (size_t i = 1; i < count; i++) {
		const struct log *log = logs[i];

		CPU_AND(&both, &cpus, &log->recorded);
		if (CPU_COUNT(&both) || !CPU_COUNT(&log->recorded) ||
		    !log->syncs.count || !logs[0]->syncs.count ||
		    !log->syncs.at->counter ||
		    memcmp(log->syncs.at, logs[0]->syncs.at,
			   sizeof(struct rec_sync)) != 0 ||
		    !log_fact(log, FACT_REDACTED) !=
			    !log_fact(logs[0], FACT_REDACTED))
			return false;
		CPU_OR(&cpus, &cpus, &log->recorded);
	}
	return true;
}

static void begin(struct copier *copier, int fd)
{
	char *cpus = cpulist_format(&copier->cpus);
	struct facts facts = {};

	for_each_fact(fact, log_facts(copier->primary))
		facts_add(&facts, fact->key,
			  strcmp(fact->key, "cpus") ? fact->value : cpus);
	copier->writer = copy_writer_new(fd, facts_list(&facts),
					 log_dictionary(copier->primary),
					 copier->options);
	facts_free(&facts);
	free(cpus);
}

static void write_hole(struct copier *copier, int cpu, s64 until_ns)
{
	log_write_hole(copier->writer, cpu,
		       copier->primary->clocks.start_monotonic + until_ns);
}

static void copy_chunk(struct copier *copier, struct log *log,
		       struct chunk *chunk)
{
	const struct chunk_header *header = &chunk->header;
	struct origin origin = { header->origin, header->clock, header->cpu,
				 header->pid, header->tid };
	struct run run = { NULL, header->raw_size, header->first,
			   header->last };

	if (origin.kind == ORIGIN_CPU) {
		if (header->sequence != copier->sequences[origin.cpu])
			write_hole(copier, origin.cpu, chunk->first_ns);
		copier->sequences[origin.cpu] = header->sequence + 1;
	}
	array_reserve(&copier->payload, run.size + 1);
	run.records = copier->payload.at;
	if (!load_chunk(log, &copier->loader, chunk, copier->payload.at)) {
		if (origin.kind == ORIGIN_CPU)
			write_hole(copier, origin.cpu, chunk->last_ns);
		return;
	}
	if (copier->options->redact)
		run.size = redact_records(log_dictionary(log),
					  copier->payload.at, run.size);
	log_write_run(copier->writer, &origin, &run);
}

/*
 * Each chunk keeps its place among the syncs, since only that place tells on
 * which side of a suspend it lies.
 */
static void copy_before_sync(struct copier *copier, struct copy_input *input,
			     size_t sync)
{
	struct log *log = input->log;

	for (; input->next < log->chunks.count; input->next++) {
		struct chunk *chunk = &log->chunks.at[input->next];

		if (!chunk->offset)
			continue;
		if (chunk->syncs_seen > sync)
			return;
		if (chunk->header.origin != ORIGIN_NOTES ||
		    log == copier->primary)
			copy_chunk(copier, log, chunk);
	}
}

/* Returns whether the log was whole to its end. */
static bool copy_end(struct copier *copier, const struct log *log)
{
	for_each_cpu(cpu, &log->recorded)
		if (log->unreadable_offset > log->cpus[cpu].offset ||
		    (!log->ended && log != copier->primary))
			write_hole(copier, cpu, copier->primary->end_ns);
	return log->ended;
}

static void copy_all_chunks(struct copier *copier)
{
	const struct log *primary = copier->primary;
	bool ended = true;

	for (size_t sync = 0; sync <= primary->syncs.count; sync++) {
		for (size_t i = 0; i < copier->count; i++)
			copy_before_sync(copier, &copier->inputs[i], sync);
		if (sync < primary->syncs.count)
			log_write_sync(copier->writer,
				       &primary->syncs.at[sync]);
	}
	for (size_t i = 0; i < copier->count; i++)
		ended &= copy_end(copier, copier->inputs[i].log);
	if (ended)
		log_write_end(copier->writer);
}

static int copy_chunks(struct log *const *logs, size_t count, int fd,
		       const struct copy_options *options, struct error *err)
{
	struct copier copier = { options, new_zeroed(struct copy_input, count),
				 count, logs[0] };

	for (size_t i = 0; i < count; i++) {
		copier.inputs[i].log = logs[i];
		CPU_OR(&copier.cpus, &copier.cpus, &logs[i]->recorded);
		if (logs[i]->syncs.count > copier.primary->syncs.count)
			copier.primary = logs[i];
	}
	begin(&copier, fd);
	log_writer_start_at(copier.writer,
			    copier.primary->clocks.start_monotonic);
	copy_all_chunks(&copier);
	loader_free(&copier.loader);
	free(copier.payload.at);
	free(copier.inputs);
	return copy_writer_free(copier.writer, err);
}

int log_copy(struct log *const *logs, size_t count, int fd,
	     const struct copy_options *options, struct error *err)
{
	if (are_one_recording(logs, count))
		return copy_chunks(logs, count, fd, options, err);
	return log_merge(logs, count, fd, options, err);
}

void log_mark_partial(struct log *log)
{
	facts_set(&log->preamble.facts, "partial", "yes");
}
