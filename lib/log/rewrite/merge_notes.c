// SPDX-License-Identifier: MIT
/* Writes the notes of a merged log. */
#include "lib/base/sorted.h"
#include "lib/log/clocks.h"
#include "lib/log/log.h"
#include "lib/log/rewrite/merge.h"

struct account {
	u64 produced;
	u64 dropped;
	int owed; /* logs of that CPU, less those that have its total */
	bool counted;
};

struct notary {
	struct merge *merge;
	struct part *part;
	struct rec_sync sync; /* the last that was written */
	/* Since the last time that nobody recorded. */
	ARRAY(u32) mapped;
	struct account accounts[MAX_CPUS];
};

static void add_sync(const struct rec_sync *sync, void *arg)
{
	struct notary *notary = arg;

	if (sync->monotonic <= notary->sync.monotonic ||
	    !sync_jumps(&notary->sync, sync))
		return;
	notary->sync = *sync;
	scribe_sync(notary->merge->scribe, sync);
}

static void add_joint_note(const void *note, size_t size, void *arg)
{
	struct merge *merge = arg;

	memcpy(entry_make(&merge->entry, EV_PADDING, ORIGIN_NOTES, NO_CPU, 0),
	       note, size);
	scribe_add(merge->scribe, &merge->entry);
}

static void count_total(struct notary *notary, const struct rec_total *total)
{
	struct account *account;

	if (total->cpu >= MAX_CPUS ||
	    !CPU_ISSET(total->cpu, &notary->part->log->recorded))
		return;
	account = &notary->accounts[total->cpu];
	account->produced += total->produced;
	account->dropped += total->dropped;
	account->counted = true;
	account->owed--;
}

static void add_note(const struct log_record *note, void *arg)
{
	const struct rec_mapping *mapping = note->data;
	struct notary *notary = arg;

	if (note->id == EV_TOTAL)
		count_total(notary, note->data);
	if (note->id == EV_MAPPING &&
	    !array_find_id(&notary->mapped, mapping->pid))
		array_insert_id(&notary->mapped, mapping->pid);
	if (note->id == EV_TOTAL || note->id == EV_SAMPLER_TOTAL ||
	    numbers_hold(note->id))
		return;
	merge_take(notary->merge, notary->part, note);
	scribe_add(notary->merge->scribe, &notary->merge->entry);
}

/* While nobody recorded, any process may have run another program. */
static void forget_mappings(struct notary *notary, s64 ns)
{
	struct log_entry *entry = &notary->merge->entry;

	array_for_each(pid, &notary->mapped) {
		struct rec_space *space =
			entry_make(entry, EV_SPACE, ORIGIN_NOTES, NO_CPU, ns);

		space->pid = *pid;
		space->parent = NO_TID;
		scribe_add(notary->merge->scribe, entry);
	}
	notary->mapped.count = 0;
}

static bool is_recorded(const struct merge *merge, s64 ns)
{
	array_for_each(part, &merge->parts)
		if (part->from_ns <= ns && ns <= part->to_ns)
			return true;
	return false;
}

static void add_part(struct notary *notary, struct part *part)
{
	struct rec_sync start = log_sync_at(part->log, 0);

	notary->part = part;
	add_sync(&start, notary);
	log_for_each_jump(part->log, add_sync, notary);
	if (part->from_ns && !is_recorded(notary->merge, part->from_ns - 1))
		forget_mappings(notary, part->from_ns - 1);
	for_each_cpu(cpu, &part->log->recorded)
		notary->accounts[cpu].owed++;
	log_for_each_note(part->log, 0, add_note, notary);
}

/* A sum is of use to `rtview check` only if no log is left out of it. */
static void add_totals(struct notary *notary)
{
	struct merge *merge = notary->merge;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		const struct account *account = &notary->accounts[cpu];
		struct rec_total *total;

		if (!account->counted || account->owed)
			continue;
		total = entry_make(&merge->entry, EV_TOTAL, ORIGIN_NOTES,
				   NO_CPU, merge->end_ns);
		total->cpu = cpu;
		total->produced = account->produced;
		total->dropped = account->dropped;
		scribe_add(merge->scribe, &merge->entry);
	}
}

void merge_notes(struct merge *merge)
{
	struct notary *notary = new_zeroed(struct notary, 1);

	notary->merge = merge;
	notary->sync = log_sync_at(merge->parts.at[0].log, 0);
	array_for_each(part, &merge->parts)
		numbers_join(&merge->numbers, &part->numbers, part->log);
	numbers_for_each_note(&merge->numbers, add_joint_note, merge);
	array_for_each(part, &merge->parts)
		add_part(notary, part);
	add_totals(notary);
	free(notary->mapped.at);
	free(notary);
}
