// SPDX-License-Identifier: MIT
#include "rtmond/logs/history.h"

struct entry {
	STAILQ_ENTRY(entry) next;
	bool is_sync;
	struct origin origin;
	struct run run;
	u8 bytes[]; /* the run's records, or the sync */
};

static const struct rec_sync *sync_in(const struct entry *entry)
{
	return (const void *)entry->bytes;
}

void history_init(struct history *history, const struct sink_ops *ops,
		  struct outlet *outlet)
{
	history->sink.ops = ops;
	history->outlet = outlet;
	ledger_init(&history->ledger);
	STAILQ_INIT(&history->entries);
}

static struct entry *remember(struct history *history, const struct run *run)
{
	struct entry *entry = must(malloc(sizeof(*entry) + run->size));

	*entry = (struct entry){ .run = *run };
	entry->run.records = memcpy(entry->bytes, run->records, run->size);
	STAILQ_INSERT_TAIL(&history->entries, entry, next);
	history->bytes += sizeof(*entry) + run->size;
	return entry;
}

/* No run that came before a sync has anything later than it. */
static void forget_before(struct history *history, const struct entry *sync)
{
	struct entry *entry;

	while ((entry = STAILQ_FIRST(&history->entries)) != sync) {
		STAILQ_REMOVE_HEAD(&history->entries, next);
		history->bytes -= sizeof(*entry) + entry->run.size;
		free(entry);
	}
	if (sync)
		ledger_advance(&history->ledger, moment_of(sync_in(sync)));
}

static const struct entry *sync_after(const struct entry *entry)
{
	do
		entry = STAILQ_NEXT(entry, next);
	while (entry && !entry->is_sync);
	return entry;
}

void history_forget_until(struct history *history, u64 monotonic)
{
	const struct entry *keep = STAILQ_FIRST(&history->entries), *later;

	while ((later = sync_after(keep)) &&
	       sync_in(later)->monotonic <= monotonic)
		keep = later;
	forget_before(history, keep);
}

void history_shrink(struct history *history, u64 bytes)
{
	const struct entry *later;

	while (history->bytes + ledger_bytes(&history->ledger) > bytes &&
	       (later = sync_after(STAILQ_FIRST(&history->entries))))
		forget_before(history, later);
}

void history_sync(struct sink *sink, const struct rec_sync *sync)
{
	struct history *history = history_of(sink);
	bool first = STAILQ_EMPTY(&history->entries);
	/* A suspend can do this, and no clock before it compares with one after. */
	bool restarted = sync->counter < history->latest.counter;
	struct entry *entry =
		remember(history, &(struct run){ sync, sizeof(*sync) });

	entry->is_sync = true;
	history->latest = *sync;
	if (restarted) {
		ledger_restart_counter(&history->ledger);
		cutout_restart_counter(&history->cutout);
	}
	if (first || restarted)
		forget_before(history, entry);
	if (history_is_writing(history))
		cutout_sync(&history->cutout, sync);
}

void history_run(struct sink *sink, const struct origin *origin,
		 const struct run *run)
{
	struct history *history = history_of(sink);

	if (history_is_writing(history))
		cutout_run(&history->cutout, origin, run);
	ledger_add(&history->ledger, origin, run);
	if (origin->kind != ORIGIN_NOTES)
		remember(history, run)->origin = *origin;
}

bool history_flushed(struct history *history, u64 horizon)
{
	history->sink.stack_era += ledger_retire_stacks(&history->ledger);
	if (!history_is_writing(history) ||
	    horizon < history->cutout.to.on[RTMON_CLOCK_MONOTONIC])
		return false;
	history_end_log(history);
	return true;
}

void history_begin_log(struct history *history, int which, const char *trigger)
{
	const struct entry *entry = STAILQ_FIRST(&history->entries);
	struct cutout *cutout = &history->cutout;

	cutout_begin(cutout, history->outlet, which, trigger, &history->ledger,
		     sync_in(entry));
	while ((entry = STAILQ_NEXT(entry, next))) {
		if (entry->is_sync)
			cutout_sync(cutout, sync_in(entry));
		else
			cutout_run(cutout, &entry->origin, &entry->run);
	}
	history->sink.task_era++;
}

void history_end_log(struct history *history)
{
	if (history_is_writing(history))
		cutout_end(&history->cutout);
}

void history_free(struct history *history)
{
	forget_before(history, NULL);
	ledger_free(&history->ledger);
}
