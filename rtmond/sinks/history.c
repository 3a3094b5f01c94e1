// SPDX-License-Identifier: MIT
#include "rtmond/sinks/history.h"

#include "rtmond/config.h"

#define SAMPLE_BYTES (2UL << 20)

struct entry {
	STAILQ_ENTRY(entry) next;
	bool is_sync;
	bool is_spent; /* it is notes, which a later log gets from the ledger */
	u32 era; /* a sync's */
	struct origin origin;
	struct run run;
	u8 bytes[]; /* the run's records, or the sync */
};

static size_t entry_size(const struct entry *entry)
{
	return sizeof(*entry) + entry->run.size;
}

static const struct rec_sync *sync_in(const struct entry *entry)
{
	return (const void *)entry->bytes;
}

void history_open(struct history *history, const struct sink_ops *ops,
		  struct outlet *outlet)
{
	history->sink.ops = ops;
	history->outlet = outlet;
	ledger_init(&history->ledger);
	STAILQ_INIT(&history->entries);
}

static struct entry *remember(struct history *history, const struct run *run)
{
	size_t size = sizeof(struct entry) + run->size;
	struct entry *entry = arena_alloc(&history->arena, size);

	*entry = (struct entry){ .run = *run };
	entry->run.records = memcpy(entry->bytes, run->records, run->size);
	STAILQ_INSERT_TAIL(&history->entries, entry, next);
	history->bytes += size;
	history->arrived += size;
	if (history_is_writing(history) && !history->unwritten)
		history->unwritten = entry;
	return entry;
}

static void write_entry(struct history *history)
{
	struct entry *entry = history->unwritten;

	if (entry->is_sync)
		cutout_sync(&history->cutout, sync_in(entry), entry->era);
	else if (!entry->is_spent)
		cutout_run(&history->cutout, &entry->origin, &entry->run);
	entry->is_spent = !entry->is_sync && entry->origin.kind == ORIGIN_NOTES;
	history->unwritten = STAILQ_NEXT(entry, next);
}

/* Without an arena nothing bounds the history, so the log may not fall behind. */
bool history_resume(struct sink *sink)
{
	struct history *history = history_of(sink);

	while (history->unwritten &&
	       !(history->arena.size && outlet_is_busy(history->outlet)))
		write_entry(history);
	return history->unwritten;
}

/* No run that came before a sync has anything later than it. */
static void forget_before(struct history *history, const struct entry *sync)
{
	struct entry *entry;

	while ((entry = STAILQ_FIRST(&history->entries)) != sync) {
		size_t size = entry_size(entry);

		if (entry == history->unwritten)
			write_entry(history);
		STAILQ_REMOVE_HEAD(&history->entries, next);
		history->bytes -= size;
		arena_free(&history->arena, entry, size);
	}
	if (sync)
		ledger_advance(&history->ledger, moment_of(sync_in(sync)),
			       sync->era);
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

/* The runs between a sync and the next are earlier than both, so they do not count. */
static size_t bytes_since(const struct history *history,
			  const struct entry *sync)
{
	const struct entry *entry = STAILQ_FIRST(&history->entries),
			   *next = sync_after(sync);
	size_t bytes = history_bytes(history);

	for (; entry != next; entry = STAILQ_NEXT(entry, next))
		bytes -= entry_size(entry);
	return bytes;
}

void history_shrink(struct history *history, u64 least, u64 most, u64 monotonic)
{
	const struct entry *later;

	while (history_bytes(history) > most &&
	       (later = sync_after(STAILQ_FIRST(&history->entries))) &&
	       sync_in(later)->monotonic <= monotonic &&
	       bytes_since(history, later) >= least)
		forget_before(history, later);
}

void history_sync(struct sink *sink, const struct rec_sync *sync)
{
	struct history *history = history_of(sink);
	bool first = STAILQ_EMPTY(&history->entries);
	struct entry *entry =
		remember(history, &(struct run){ sync, sizeof(*sync) });

	entry->is_sync = true;
	entry->era = ledger_sync(&history->ledger, sync);
	history->latest = *sync;
	if (first)
		forget_before(history, entry);
	if (history_is_writing(history))
		cutout_end_if_due(&history->cutout, sync);
	history_resume(sink);
}

void history_run(struct sink *sink, const struct origin *origin,
		 const struct run *run)
{
	struct history *history = history_of(sink);

	ledger_add(&history->ledger, origin, run);
	if (origin->kind != ORIGIN_NOTES || history->unwritten)
		remember(history, run)->origin = *origin;
	else if (history_is_writing(history))
		cutout_run(&history->cutout, origin, run);
	history_resume(sink);
}

bool history_flushed(struct history *history, u64 horizon)
{
	history->sink.stack_era += ledger_retire_stacks(&history->ledger);
	if (!history_is_writing(history) || history->unwritten ||
	    horizon < history->cutout.to.on[RTMON_CLOCK_MONOTONIC])
		return false;
	history_end_log(history);
	return true;
}

static int discard(void *unused, const struct iovec parts[2])
{
	return 0;
}

/* Writes an even sample of the entries, to nowhere. */
double history_bytes_per_log_byte(const struct history *history)
{
	struct log_writer *writer = log_writer_new_through(
		discard, NULL, NULL, history->outlet->config->compress);
	u64 preamble = log_writer_bytes(writer), passed = 0, sampled = 0,
	    written;
	u64 share = history->bytes / SAMPLE_BYTES + 1;
	const struct entry *entry;

	STAILQ_FOREACH(entry, &history->entries, next)
	{
		size_t size = entry_size(entry);

		passed += size;
		if (sampled * share >= passed)
			continue;
		sampled += size;
		if (entry->is_sync)
			log_write_sync(writer, sync_in(entry));
		else
			log_write_run(writer, &entry->origin, &entry->run);
	}
	log_write_end(writer);
	written = log_writer_bytes(writer) - preamble;
	log_writer_free(writer);
	return (double)sampled / (double)written;
}

void history_begin_log(struct history *history, int which, const char *trigger)
{
	const struct entry *start = STAILQ_FIRST(&history->entries);

	cutout_begin(&history->cutout, history->outlet, which, trigger,
		     &history->ledger, sync_in(start));
	history->unwritten = STAILQ_NEXT(start, next);
	history->sink.task_era++;
	history_resume(&history->sink);
}

void history_end_log(struct history *history)
{
	if (!history_is_writing(history))
		return;
	while (history->unwritten)
		write_entry(history);
	cutout_end(&history->cutout);
}

void history_close(struct history *history)
{
	forget_before(history, NULL);
	ledger_free(&history->ledger);
	arena_destroy(&history->arena);
}
