// SPDX-License-Identifier: MIT
/* Writes the notes of a merged log. */
#include "lib/base/sorted.h"
#include "lib/log/clocks.h"
#include "lib/log/log.h"
#include "lib/log/rewrite/merge.h"

struct cpu_total {
	u64 produced;
	u64 dropped;
	int missing; /* logs that record the CPU and have no TOTAL for it */
	bool counted;
};

struct note_merger {
	struct merge *merge;
	struct merge_part *part;
	struct rec_sync sync; /* the last that was written */
	/* The processes that have had a MAPPING since the last unrecorded time. */
	ARRAY(u32) mapped;
	struct cpu_total sums[MAX_CPUS];
};

static void add_sync(const struct rec_sync *sync, void *arg)
{
	struct note_merger *merger = arg;

	if (sync->monotonic <= merger->sync.monotonic ||
	    !sync_jumps(&merger->sync, sync))
		return;
	merger->sync = *sync;
	record_writer_sync(merger->merge->writer, sync);
}

static void add_joint_note(const void *note, size_t size, void *arg)
{
	struct merge *merge = arg;

	memcpy(entry_make(&merge->entry, EV_PADDING, ORIGIN_NOTES, NO_CPU, 0),
	       note, size);
	record_writer_add(merge->writer, &merge->entry);
}

static void count_total(struct note_merger *merger,
			const struct rec_total *total)
{
	struct cpu_total *sum;

	if (total->cpu >= MAX_CPUS ||
	    !CPU_ISSET(total->cpu, &merger->part->log->recorded))
		return;
	sum = &merger->sums[total->cpu];
	sum->produced += total->produced;
	sum->dropped += total->dropped;
	sum->counted = true;
	sum->missing--;
}

static void add_note(const struct log_record *note, void *arg)
{
	const struct rec_mapping *mapping = note->data;
	struct note_merger *merger = arg;

	if (note->id == EV_TOTAL)
		count_total(merger, note->data);
	if (note->id == EV_MAPPING &&
	    !array_find_id(&merger->mapped, mapping->pid))
		array_insert_id(&merger->mapped, mapping->pid);
	if (note->id == EV_TOTAL || note->id == EV_SAMPLER_TOTAL ||
	    numbers_hold(note->id))
		return;
	merge_take(merger->merge, merger->part, note);
	record_writer_add(merger->merge->writer, &merger->merge->entry);
}

/* While nobody recorded, any process may have run another program. */
static void forget_mappings(struct note_merger *merger, s64 ns)
{
	struct log_entry *entry = &merger->merge->entry;

	array_for_each(pid, &merger->mapped) {
		struct rec_space *space =
			entry_make(entry, EV_SPACE, ORIGIN_NOTES, NO_CPU, ns);

		space->pid = *pid;
		space->parent = NO_TID;
		record_writer_add(merger->merge->writer, entry);
	}
	merger->mapped.count = 0;
}

static bool is_recorded(const struct merge *merge, s64 ns)
{
	array_for_each(part, &merge->parts)
		if (part->from_ns <= ns && ns <= part->to_ns)
			return true;
	return false;
}

static void add_part(struct note_merger *merger, struct merge_part *part)
{
	struct rec_sync start = log_sync_at(part->log, 0);

	merger->part = part;
	add_sync(&start, merger);
	log_for_each_jump(part->log, add_sync, merger);
	if (part->from_ns && !is_recorded(merger->merge, part->from_ns - 1))
		forget_mappings(merger, part->from_ns - 1);
	for_each_cpu(cpu, &part->log->recorded)
		merger->sums[cpu].missing++;
	log_for_each_note(part->log, 0, add_note, merger);
}

/* A CPU's sum is of use to `rtview check` only if no log is left out of it. */
static void add_totals(struct note_merger *merger)
{
	struct merge *merge = merger->merge;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		const struct cpu_total *sum = &merger->sums[cpu];
		struct rec_total *total;

		if (!sum->counted || sum->missing)
			continue;
		total = entry_make(&merge->entry, EV_TOTAL, ORIGIN_NOTES,
				   NO_CPU, merge->end_ns);
		total->cpu = cpu;
		total->produced = sum->produced;
		total->dropped = sum->dropped;
		record_writer_add(merge->writer, &merge->entry);
	}
}

void merge_notes(struct merge *merge)
{
	struct note_merger *merger = new_zeroed(struct note_merger, 1);

	merger->merge = merge;
	merger->sync = log_sync_at(merge->parts.at[0].log, 0);
	array_for_each(part, &merge->parts)
		numbers_join(&merge->numbers, &part->numbers, part->log);
	numbers_for_each_note(&merge->numbers, add_joint_note, merge);
	array_for_each(part, &merge->parts)
		add_part(merger, part);
	add_totals(merger);
	free(merger->mapped.at);
	free(merger);
}
