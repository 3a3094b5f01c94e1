// SPDX-License-Identifier: MIT
#include "rtmond/sinks/history.h"

#include "rtmond/core/config.h"

#define SAMPLE_BYTES (2UL << 20)

struct history_entry {
	STAILQ_ENTRY(history_entry) next;
	bool is_sync;
	bool is_spent; /* it is notes, which a later log gets from the note store */
	u32 era; /* a sync's */
	struct origin origin;
	struct run run;
	u8 bytes[]; /* the run's records, or the sync */
};

static size_t entry_size(const struct history_entry *entry)
{
	return sizeof(*entry) + entry->run.size;
}

static const struct rec_sync *sync_in(const struct history_entry *entry)
{
	return (const void *)entry->bytes;
}

void history_open(struct history *history, const struct sink_ops *ops,
		  struct log_output *output)
{
	history->sink.ops = ops;
	history->output = output;
	note_store_init(&history->store);
	STAILQ_INIT(&history->entries);
}

static struct history_entry *remember(struct history *history,
				      const struct run *run)
{
	size_t size = sizeof(struct history_entry) + run->size;
	struct history_entry *entry = arena_alloc(&history->arena, size);

	*entry = (struct history_entry){ .run = *run };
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
	struct history_entry *entry = history->unwritten;

	if (entry->is_sync)
		segment_sync(&history->segment, sync_in(entry), entry->era);
	else if (!entry->is_spent)
		segment_run(&history->segment, &entry->origin, &entry->run);
	entry->is_spent = !entry->is_sync && entry->origin.kind == ORIGIN_NOTES;
	history->unwritten = STAILQ_NEXT(entry, next);
}

/* Without an arena nothing bounds the history, so the log may not fall behind. */
bool history_resume(struct sink *sink)
{
	struct history *history = history_of(sink);

	while (history->unwritten &&
	       !(history->arena.size && log_output_is_busy(history->output)))
		write_entry(history);
	return history->unwritten;
}

/* No run that came before a sync has anything later than it. */
static void forget_before(struct history *history,
			  const struct history_entry *sync)
{
	struct history_entry *entry;

	while ((entry = STAILQ_FIRST(&history->entries)) != sync) {
		size_t size = entry_size(entry);

		if (entry == history->unwritten)
			write_entry(history);
		STAILQ_REMOVE_HEAD(&history->entries, next);
		history->bytes -= size;
		arena_free(&history->arena, entry, size);
	}
	if (sync)
		note_store_advance(&history->store, moment_of(sync_in(sync)),
				   sync->era);
}

static const struct history_entry *sync_after(const struct history_entry *entry)
{
	do
		entry = STAILQ_NEXT(entry, next);
	while (entry && !entry->is_sync);
	return entry;
}

void history_forget_until(struct history *history, u64 monotonic)
{
	const struct history_entry *keep = STAILQ_FIRST(&history->entries),
				   *later;

	while ((later = sync_after(keep)) &&
	       sync_in(later)->monotonic <= monotonic)
		keep = later;
	forget_before(history, keep);
}

/*
 * Returns the bytes that a log starting at @sync would have.  The runs between
 * @sync and the next sync are earlier than both, so they do not count.
 */
static size_t bytes_since(const struct history *history,
			  const struct history_entry *sync)
{
	const struct history_entry *entry = STAILQ_FIRST(&history->entries),
				   *next = sync_after(sync);
	size_t bytes = history_bytes(history);

	for (; entry != next; entry = STAILQ_NEXT(entry, next))
		bytes -= entry_size(entry);
	return bytes;
}

void history_shrink(struct history *history, u64 least, u64 most, u64 monotonic)
{
	const struct history_entry *later;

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
	struct history_entry *entry =
		remember(history, &(struct run){ sync, sizeof(*sync) });

	entry->is_sync = true;
	entry->era = note_store_sync(&history->store, sync);
	history->latest = *sync;
	if (first)
		forget_before(history, entry);
	if (history_is_writing(history))
		segment_end_if_due(&history->segment, sync);
	history_resume(sink);
}

void history_run(struct sink *sink, const struct origin *origin,
		 const struct run *run)
{
	struct history *history = history_of(sink);

	note_store_add(&history->store, origin, run);
	if (origin->kind != ORIGIN_NOTES || history->unwritten)
		remember(history, run)->origin = *origin;
	else if (history_is_writing(history))
		segment_run(&history->segment, origin, run);
	history_resume(sink);
}

bool history_flushed(struct history *history, u64 horizon)
{
	history->sink.stack_era += note_store_retire_stacks(&history->store);
	if (!history_is_writing(history) || history->unwritten ||
	    horizon < history->segment.to.on[RTMON_CLOCK_MONOTONIC])
		return false;
	history_end_log(history);
	return true;
}

static int discard(void *unused, const struct iovec parts[2])
{
	return 0;
}

/* Measures the ratio by writing an even sample of the entries to nowhere. */
double history_bytes_per_log_byte(const struct history *history)
{
	struct log_writer *writer = log_writer_new_through(
		discard, NULL, NULL, history->output->config->compress);
	u64 preamble = log_writer_bytes(writer), passed = 0, sampled = 0,
	    written;
	u64 share = history->bytes / SAMPLE_BYTES + 1;
	const struct history_entry *entry;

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
	const struct history_entry *start = STAILQ_FIRST(&history->entries);

	segment_begin(&history->segment, history->output, which, trigger,
		      &history->store, sync_in(start));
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
	segment_end(&history->segment);
}

void history_close(struct history *history)
{
	forget_before(history, NULL);
	note_store_free(&history->store);
	arena_destroy(&history->arena);
}
