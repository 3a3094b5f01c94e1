// SPDX-License-Identifier: MIT
/*
 * Each origin has a run open.  The reader breaks a tie by place in the file, so
 * the runs stand in a line, and one that has won a tie is written before those
 * behind it.  Ties that always go the same way then cost no extra chunks.
 */
#include "lib/log/rewrite/record_writer.h"

#include <search.h>

#include "lib/base/cpulist.h"
#include "lib/base/sorted.h"
#include "lib/log/clocks.h"
#include "lib/log/redact.h"

/* Past either, every run is written and forgotten. */
#define MOST_STRANDS 4096
#define MOST_BYTES_HELD (16 * 1024 * 1024UL)

struct strand {
	struct origin key;
	struct origin origin; /* of the open run */
	struct run_builder run;
	u32 tid; /* that a reader would give the next record */
	u32 place; /* in the line */
	bool won_tie;
};

struct scribe {
	struct log_writer *writer;
	const struct dictionary *dictionary;
	bool redact;
	u64 start;
	struct rec_sync sync; /* the latest */
	s64 end_ns;

	ARRAY(struct strand *) line;
	void *tree; /* of those that are not a CPU's */
	struct strand *of_cpu[MAX_CPUS];
	s64 cpu_ns[MAX_CPUS];
	size_t bytes_held;
	struct strand *notes;
	struct strand *last; /* has the last entry, which is not yet written */
};

static void write_run(struct scribe *scribe, struct strand *strand)
{
	struct run run = run_built(&strand->run);

	if (run.size && scribe->redact)
		run.size = redact(scribe->dictionary, strand->run.bytes.at,
				  run.size);
	log_write_run(scribe->writer, &strand->origin, &run);
	run_clear(&strand->run);
	strand->won_tie = false;
	if (scribe->last == strand)
		scribe->last = NULL;
}

static void end_run(struct scribe *scribe, struct strand *strand)
{
	/* So that a log which is followed, or is cut, has names for its events. */
	if (scribe->notes)
		write_run(scribe, scribe->notes);
	for (u32 place = 0; place < strand->place; place++)
		if (scribe->line.at[place]->won_tie)
			write_run(scribe, scribe->line.at[place]);
	write_run(scribe, strand);
}

static void keep(void *node)
{
}

static void end_all_runs(struct scribe *scribe)
{
	if (scribe->notes)
		write_run(scribe, scribe->notes);
	tdestroy(scribe->tree, keep);
	array_for_each(strand, &scribe->line) {
		write_run(scribe, *strand);
		run_free(&(*strand)->run);
		free(*strand);
	}
	scribe->tree = scribe->notes = NULL;
	scribe->line.count = 0;
	scribe->bytes_held = 0;
	memset(scribe->of_cpu, 0, sizeof(scribe->of_cpu));
}

static int compare_keys(const void *left, const void *right)
{
	const struct origin *a = left, *b = right;

	if (a->kind != b->kind || a->cpu != b->cpu)
		return COMPARE(a->kind, b->kind) ?: COMPARE(a->cpu, b->cpu);
	return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid);
}

static struct strand *add_strand(struct scribe *scribe,
				 const struct origin *key)
{
	struct strand *strand = new_zeroed(struct strand, 1);

	strand->key = *key;
	strand->place = scribe->line.count;
	*array_push(&scribe->line) = strand;
	if (key->kind == ORIGIN_NOTES)
		scribe->notes = strand;
	return strand;
}

static struct strand *strand_of(struct scribe *scribe,
				const struct origin *origin)
{
	struct strand **found, *added;

	if (origin->kind == ORIGIN_CPU) {
		found = &scribe->of_cpu[origin->cpu];
		return *found = *found ?: add_strand(scribe, origin);
	}
	found = tfind(origin, &scribe->tree, compare_keys);
	if (found)
		return *found;
	added = add_strand(scribe, origin);
	must(tsearch(added, &scribe->tree, compare_keys));
	return added;
}

static bool names_own_task(u8 id)
{
	return id == EV_CONTEXT || record_is_sample(id);
}

/* What a record says for itself is left out, so that more share a run. */
static struct origin origin_of(const struct scribe *scribe,
			       const struct log_entry *entry)
{
	struct origin origin = { entry->origin, RTMON_CLOCK_MONOTONIC,
				 entry->cpu, entry->pid, entry->tid };
	u8 id = record_id(entry->data);

	if (origin.kind == ORIGIN_NOTES)
		origin.pid = origin.tid = NO_TID;
	if (origin.kind == ORIGIN_NOTES ||
	    (origin.kind != ORIGIN_CPU &&
	     scribe->dictionary->shapes[id].has_cpu))
		origin.cpu = NO_CPU;
	if (names_own_task(id))
		origin.tid = NO_TID;
	if (record_is_sample(id))
		origin.pid = NO_TID;
	return origin;
}

static bool can_go_on(const struct scribe *scribe, const struct strand *strand,
		      const struct origin *origin, u8 id, u64 clock)
{
	if (strand->run.bytes.count >= RUN_SIZE_TARGET)
		return false;
	return origin->kind == ORIGIN_NOTES ||
	       (clock - scribe->start >= strand->run.last - scribe->start &&
		origin->pid == strand->origin.pid &&
		(origin->tid == strand->tid || names_own_task(id)));
}

/* Makes sure that @strand's next record is read after @winner's last. */
static void lose_tie(struct scribe *scribe, struct strand *strand,
		     struct strand *winner)
{
	struct strand **line = scribe->line.at;

	winner->won_tie = true;
	if (strand->place > winner->place)
		return;
	if (strand->won_tie)
		end_run(scribe, strand);
	for (u32 goal = winner->place; strand->place < goal; strand->place++) {
		line[strand->place] = line[strand->place + 1];
		line[strand->place]->place--;
	}
	line[strand->place] = strand;
}

static void append(struct scribe *scribe, struct strand *strand,
		   const void *record, u64 clock)
{
	size_t size = record_size(scribe->dictionary, record, SIZE_MAX);
	size_t room = strand->run.bytes.capacity;
	struct run_walker walker = { .tid = strand->tid };
	void *copy;

	run_add_copy(&strand->run, record, size, clock);
	copy = strand->run.bytes.at + strand->run.bytes.count - size;
	record_shift_clocks(copy, scribe->dictionary, scribe->start);
	run_step(&walker, copy);
	strand->tid = walker.tid;
	scribe->bytes_held += strand->run.bytes.capacity - room;
}

bool scribe_add(struct scribe *scribe, const struct log_entry *entry)
{
	struct origin origin = origin_of(scribe, entry);
	u64 clock = scribe->start + entry->ns;
	struct strand *strand;

	if (origin.kind == ORIGIN_CPU) {
		if (entry->ns < scribe->cpu_ns[origin.cpu])
			return false;
		scribe->cpu_ns[origin.cpu] = entry->ns;
	}
	if (scribe->line.count >= MOST_STRANDS ||
	    scribe->bytes_held >= MOST_BYTES_HELD)
		end_all_runs(scribe);
	strand = strand_of(scribe, &origin);
	if (strand->run.bytes.count &&
	    !can_go_on(scribe, strand, &origin, record_id(entry->data), clock))
		end_run(scribe, strand);
	if (origin.kind != ORIGIN_NOTES) {
		if (scribe->last && scribe->last != strand &&
		    scribe->last->run.last == clock)
			lose_tie(scribe, strand, scribe->last);
		scribe->last = strand;
		scribe->end_ns = MAX(scribe->end_ns, entry->ns);
	}
	if (!strand->run.bytes.count) {
		strand->origin = origin;
		strand->tid = origin.tid;
	}
	append(scribe, strand, entry->data, clock);
	return true;
}

void scribe_add_anomalies(struct scribe *scribe, const struct log *log,
			  s64 from_ns, s64 to_ns, s64 at_ns)
{
	const struct anomalies *anomalies = log_anomalies(log);
	struct log_entry *entry = new_zeroed(struct log_entry, 1);

	array_for_each(anomaly, &anomalies->list) {
		struct anomaly moved = *anomaly;

		if (!anomaly_meets(anomaly, from_ns, to_ns))
			continue;
		moved.from_ns = MAX(moved.from_ns, from_ns) - from_ns + at_ns;
		moved.to_ns = MIN(moved.to_ns, to_ns) - from_ns + at_ns;
		entry_make_anomaly(entry, &moved);
		scribe_add(scribe, entry);
	}
	free(entry);
}

void scribe_sync(struct scribe *scribe, const struct rec_sync *sync)
{
	scribe->end_ns =
		MAX(scribe->end_ns, (s64)(sync->monotonic - scribe->start));
	scribe->sync = *sync;
	scribe->sync.counter = 0;
	scribe->sync.horizon = scribe->start;
	log_write_sync(scribe->writer, &scribe->sync);
}

struct scribe *scribe_new(int fd, const struct log_fact *facts,
			  const struct dictionary *dictionary,
			  const struct rec_sync *start,
			  const struct copy_options *options)
{
	struct scribe *scribe = new_zeroed(struct scribe, 1);

	scribe->writer = copy_writer_new(fd, facts, dictionary, options);
	scribe->dictionary = dictionary;
	scribe->redact = options->redact;
	scribe->start = start->monotonic;
	scribe_sync(scribe, start);
	return scribe;
}

bool scribe_failed(const struct scribe *scribe)
{
	return log_writer_error(scribe->writer);
}

int scribe_end(struct scribe *scribe, s64 end_ns, s64 cut_ns, struct error *err)
{
	struct rec_sync last;
	int ret;

	end_all_runs(scribe);
	end_ns = MAX(end_ns, scribe->end_ns);
	last = sync_moved(&scribe->sync, scribe->start + end_ns);
	last.horizon =
		scribe->start + (cut_ns == LOG_IS_WHOLE ? end_ns : cut_ns);
	log_write_sync(scribe->writer, &last);
	if (cut_ns == LOG_IS_WHOLE)
		log_write_end(scribe->writer);
	ret = copy_writer_free(scribe->writer, err);
	free(scribe->line.at);
	free(scribe);
	return ret;
}
