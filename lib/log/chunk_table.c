// SPDX-License-Identifier: MIT
/* The table of a log's chunks: their times, their order, and the holes. */
#include <errno.h>

#include "lib/base/sorted.h"
#include "lib/log/audit.h"

/* Returns the payload with a NUL after it, or NULL after noting the damage. */
static void *load_whole(struct log *log, u64 offset,
			const struct chunk_header *header)
{
	char *payload = new_zeroed(char, header->raw_size + 1);

	if (load_payload(log, &log->loader, offset, header, payload))
		return payload;
	log_add_damage(log, offset);
	free(payload);
	return NULL;
}

static int take_cpus(struct log *log, struct error *err)
{
	struct error cause;
	int ret = cpulist_parse(log_fact(log, "cpus") ?: "", &log->recorded,
				&cause);

	if (ret == -ERANGE)
		return error_set(err, ret, "cannot be read: %s", cause.text);
	if (ret < 0)
		CPU_ZERO(&log->recorded);
	return 0;
}

static int add_preamble(struct log *log, u64 offset,
			const struct chunk_header *header, struct error *err)
{
	struct preamble *preamble = &log->preamble;

	if (preamble->strings)
		return 0;
	preamble->strings = load_whole(log, offset, header);
	if (!preamble->strings)
		return 0;
	preamble->size = header->raw_size;
	return preamble_parse(preamble, err) ?: take_cpus(log, err);
}

static s64 monotonic_ns(const struct log *log, u64 monotonic)
{
	return clocks_ns(&log->clocks, RTMON_CLOCK_MONOTONIC, 0, monotonic);
}

static void add_sync(struct log *log, u64 offset,
		     const struct chunk_header *header)
{
	struct rec_sync *sync = load_whole(log, offset, header);

	if (sync && header->raw_size >= sizeof(*sync)) {
		*array_push(&log->syncs) = *sync;
		clocks_add_sync(&log->clocks, header->first, sync);
		log->end_ns =
			MAX(log->end_ns, monotonic_ns(log, sync->monotonic));
		log->horizon_ns =
			MAX(log->horizon_ns, monotonic_ns(log, sync->horizon));
	}
	free(sync);
}

static int add_records(struct log *log, u64 offset,
		       const struct chunk_header *header, struct error *err)
{
	int lowest_cpu = header->origin == ORIGIN_CPU ? 0 : NO_CPU;

	if (header->cpu < lowest_cpu || header->cpu >= MAX_CPUS) {
		log_add_damage(log, offset);
		return 0;
	}
	if (header->origin == ORIGIN_NOTES &&
	    limits_check_notes(log, header, err) < 0)
		return -EFBIG;
	*array_push(&log->chunks) = (struct chunk){
		.header = *header,
		.offset = offset,
		.syncs_seen = log->syncs.count,
		.lines_seen = log->clocks.lines.count,
	};
	return 0;
}

int chunk_table_add(struct log *log, u64 offset,
		    const struct chunk_header *header, struct error *err)
{
	switch (header->type) {
	case CHUNK_PREAMBLE:
		return add_preamble(log, offset, header, err);
	case CHUNK_RECORDS:
		return add_records(log, offset, header, err);
	case CHUNK_SYNC:
		add_sync(log, offset, header);
		break;
	case CHUNK_INDEX:
		/* A scan has no use for an index, but reports its damage. */
		free(load_whole(log, offset, header));
		break;
	default:
		break;
	}
	return 0;
}

void chunk_table_add_unreadable(struct log *log, u64 offset)
{
	log_add_damage(log, offset);
	log->unreadable_offset = offset;
}

static void add_hole(struct log *log, int cpu, s64 from, s64 to, u8 cause)
{
	*array_push(&log->order) = log->chunks.count;
	*array_push(&log->chunks) = (struct chunk){
		.header = { .origin = ORIGIN_CPU,
			    .cpu = (s16)cpu,
			    .pid = NO_TID,
			    .tid = NO_TID },
		.first_ns = from,
		.last_ns = to,
		.hole_cause = cause,
	};
}

/* Keeps a CPU's chunks in file order, and marks the place of a missing one. */
static void follow_cpu(struct log *log, struct chunk *chunk)
{
	int cpu = chunk->header.cpu;
	struct cpu_progress before = log->cpus[cpu];
	u16 sequence = chunk->header.sequence;

	chunk->first_ns = MAX(chunk->first_ns, before.last_ns);
	chunk->last_ns = MAX(chunk->last_ns, chunk->first_ns);
	log->cpus[cpu] = (struct cpu_progress){ chunk->last_ns, chunk->offset,
						sequence + 1 };
	CPU_SET(cpu, &log->recorded);
	if (sequence != before.next_sequence)
		add_hole(log, cpu, MAX(before.last_ns, log->limit_ns),
			 chunk->first_ns, GAP_DAMAGED);
}

/* Cursors may have read up to the limit, so no new chunk is placed before it. */
static void place_chunk(struct log *log, u32 number)
{
	struct chunk *chunk = &log->chunks.at[number];
	const struct chunk_header *header = &chunk->header;
	s64 first_ns;

	if (header->origin == ORIGIN_NOTES) {
		chunk->last_ns = TIME_LIMIT_NS;
		return;
	}
	first_ns = clocks_ns(&log->clocks, header->clock, chunk->lines_seen,
			     header->first);
	chunk->is_late = first_ns >= 0 && first_ns < log->limit_ns &&
			 (header->origin != ORIGIN_CPU ||
			  first_ns >= log->cpus[header->cpu].last_ns);
	chunk->first_ns = MAX(log->limit_ns, first_ns);
	chunk->last_ns = MAX(chunk->first_ns,
			     clocks_ns(&log->clocks, header->clock,
				       chunk->lines_seen, header->last));
	log->end_ns = MAX(log->end_ns, chunk->last_ns);
	log->record_bytes += header->raw_size;
	*array_push(&log->order) = number;
	if (header->origin == ORIGIN_CPU)
		follow_cpu(log, chunk);
}

/* Marks what each CPU lost at the file's end, where no later chunk shows it. */
static void add_last_holes(struct log *log)
{
	for_each_cpu(cpu, &log->recorded) {
		const struct cpu_progress *progress = &log->cpus[cpu];
		s64 from = MAX(progress->last_ns, log->limit_ns);

		if (log->unreadable_offset > progress->offset)
			add_hole(log, cpu, from, log->end_ns, GAP_DAMAGED);
		else if (!log->ended)
			add_hole(log, cpu, MAX(from, log->horizon_ns),
				 log->end_ns, GAP_CUT);
	}
}

static int compare_chunks(const void *left, const void *right, void *chunks)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	s64 a_ns = ((const struct chunk *)chunks)[a].first_ns;
	s64 b_ns = ((const struct chunk *)chunks)[b].first_ns;

	return COMPARE(a_ns, b_ns) ?: COMPARE(a, b);
}

int chunk_table_finish(struct log *log, size_t first_new, struct error *err)
{
	size_t count = log->chunks.count, settled = log->order.count;
	bool growing = log->following && !log->ended;
	int ret;

	while (settled && log->chunks.at[log->order.at[settled - 1]].first_ns >=
				  log->limit_ns)
		settled--;
	for (size_t number = first_new; number < count; number++)
		place_chunk(log, number);
	if (!growing)
		add_last_holes(log);
	if (log->order.count)
		qsort_r(log->order.at + settled, log->order.count - settled,
			sizeof(u32), compare_chunks, log->chunks.at);
	log->has_many_cpus = CPU_COUNT(&log->recorded) > 1;
	log->audit->is_stale = true;
	ret = limits_check_overlap(log, err);
	if (!ret)
		log->limit_ns = growing ? log->horizon_ns : INT64_MAX;
	return ret;
}

void chunk_table_reset(struct log *log)
{
	log->syncs.count = 0;
	log->chunks.count = 0;
	log->order.count = 0;
	log->passed = 0;
	log->record_bytes = 0;
	log->note_bytes = 0;
	log->end_ns = 0;
	log->horizon_ns = 0;
	log->limit_ns = 0;
	log->unreadable_offset = 0;
	log->damage->count = 0;
	memset(log->cpus, 0, sizeof(log->cpus));
	free(log->clocks.lines.at);
	log->clocks = (struct clocks){};
}
