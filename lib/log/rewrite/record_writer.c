// SPDX-License-Identifier: MIT
/*
 * Each origin has one run open.  The reader breaks a tie in time by place in
 * the file, so the open runs form a queue, and one that has won a tie is
 * written before those behind it.  Ties that always go the same way then cost
 * no extra chunks.
 */
#include "lib/log/rewrite/record_writer.h"

#include <search.h>

#include "lib/base/cpulist.h"
#include "lib/base/sorted.h"
#include "lib/log/clocks.h"
#include "lib/log/rewrite/redact.h"

/* Past either limit, every open run is written and forgotten. */
#define MOST_OPEN_RUNS 4096
#define MOST_BYTES_HELD (16 * 1024 * 1024UL)

struct open_run {
	struct origin key;
	struct origin origin; /* of the open run */
	struct run_builder run;
	u32 tid; /* that a reader would give the next record */
	u32 place; /* in the queue */
	bool won_tie;
};

struct record_writer {
	struct log_writer *log;
	const struct dictionary *dictionary;
	bool redact;
	u64 start;
	struct rec_sync sync; /* the latest */
	s64 end_ns;

	ARRAY(struct open_run *) queue;
	void *tree; /* of the open runs that are not a CPU's */
	struct open_run *of_cpu[MAX_CPUS];
	s64 cpu_ns[MAX_CPUS];
	size_t bytes_held;
	struct open_run *notes;
	struct open_run *last; /* has the last entry, which is not yet written */
};

static void write_run(struct record_writer *writer, struct open_run *open)
{
	struct run run = run_built(&open->run);

	if (run.size && writer->redact)
		run.size = redact_records(writer->dictionary,
					  open->run.bytes.at, run.size);
	log_write_run(writer->log, &open->origin, &run);
	run_clear(&open->run);
	open->won_tie = false;
	if (writer->last == open)
		writer->last = NULL;
}

static void end_run(struct record_writer *writer, struct open_run *open)
{
	/* Notes go first, so that a followed or cut log has its events' names. */
	if (writer->notes)
		write_run(writer, writer->notes);
	for (u32 place = 0; place < open->place; place++)
		if (writer->queue.at[place]->won_tie)
			write_run(writer, writer->queue.at[place]);
	write_run(writer, open);
}

static void keep(void *node)
{
}

static void end_all_runs(struct record_writer *writer)
{
	if (writer->notes)
		write_run(writer, writer->notes);
	tdestroy(writer->tree, keep);
	array_for_each(open, &writer->queue) {
		write_run(writer, *open);
		run_free(&(*open)->run);
		free(*open);
	}
	writer->tree = writer->notes = NULL;
	writer->queue.count = 0;
	writer->bytes_held = 0;
	memset(writer->of_cpu, 0, sizeof(writer->of_cpu));
}

static int compare_keys(const void *left, const void *right)
{
	const struct origin *a = left, *b = right;

	if (a->kind != b->kind || a->cpu != b->cpu)
		return COMPARE(a->kind, b->kind) ?: COMPARE(a->cpu, b->cpu);
	return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid);
}

static struct open_run *add_open_run(struct record_writer *writer,
				     const struct origin *key)
{
	struct open_run *open = new_zeroed(struct open_run, 1);

	open->key = *key;
	open->place = writer->queue.count;
	*array_push(&writer->queue) = open;
	if (key->kind == ORIGIN_NOTES)
		writer->notes = open;
	return open;
}

static struct open_run *open_run_of(struct record_writer *writer,
				    const struct origin *origin)
{
	struct open_run **found, *added;

	if (origin->kind == ORIGIN_CPU) {
		found = &writer->of_cpu[origin->cpu];
		return *found = *found ?: add_open_run(writer, origin);
	}
	found = tfind(origin, &writer->tree, compare_keys);
	if (found)
		return *found;
	added = add_open_run(writer, origin);
	must(tsearch(added, &writer->tree, compare_keys));
	return added;
}

static bool names_own_task(u8 id)
{
	return id == EV_CONTEXT || record_is_sample(id);
}

/* The origin leaves out what a record itself holds, so that more share a run. */
static struct origin origin_of(const struct record_writer *writer,
			       const struct log_entry *entry)
{
	struct origin origin = { entry->origin, RTMON_CLOCK_MONOTONIC,
				 entry->cpu, entry->pid, entry->tid };
	u8 id = record_id(entry->data);

	if (origin.kind == ORIGIN_NOTES)
		origin.pid = origin.tid = NO_TID;
	if (origin.kind == ORIGIN_NOTES ||
	    (origin.kind != ORIGIN_CPU &&
	     writer->dictionary->shapes[id].has_cpu))
		origin.cpu = NO_CPU;
	if (names_own_task(id))
		origin.tid = NO_TID;
	if (record_is_sample(id))
		origin.pid = NO_TID;
	return origin;
}

static bool can_go_on(const struct record_writer *writer,
		      const struct open_run *open, const struct origin *origin,
		      u8 id, u64 clock)
{
	if (open->run.bytes.count >= RUN_SIZE_TARGET)
		return false;
	return origin->kind == ORIGIN_NOTES ||
	       (clock - writer->start >= open->run.last - writer->start &&
		origin->pid == open->origin.pid &&
		(origin->tid == open->tid || names_own_task(id)));
}

/* Makes sure that @open's next record is read after @winner's last. */
static void lose_tie(struct record_writer *writer, struct open_run *open,
		     struct open_run *winner)
{
	struct open_run **queue = writer->queue.at;

	winner->won_tie = true;
	if (open->place > winner->place)
		return;
	if (open->won_tie)
		end_run(writer, open);
	for (u32 goal = winner->place; open->place < goal; open->place++) {
		queue[open->place] = queue[open->place + 1];
		queue[open->place]->place--;
	}
	queue[open->place] = open;
}

static void append(struct record_writer *writer, struct open_run *open,
		   const void *record, u64 clock)
{
	size_t size = record_size(writer->dictionary, record, SIZE_MAX);
	size_t room = open->run.bytes.capacity;
	struct run_walker walker = { .tid = open->tid };
	void *copy;

	run_add_copy(&open->run, record, size, clock);
	copy = open->run.bytes.at + open->run.bytes.count - size;
	record_shift_clocks(copy, writer->dictionary, writer->start);
	run_step(&walker, copy);
	open->tid = walker.tid;
	writer->bytes_held += open->run.bytes.capacity - room;
}

bool record_writer_add(struct record_writer *writer,
		       const struct log_entry *entry)
{
	struct origin origin = origin_of(writer, entry);
	u64 clock = writer->start + entry->ns;
	struct open_run *open;

	if (origin.kind == ORIGIN_CPU) {
		if (entry->ns < writer->cpu_ns[origin.cpu])
			return false;
		writer->cpu_ns[origin.cpu] = entry->ns;
	}
	if (writer->queue.count >= MOST_OPEN_RUNS ||
	    writer->bytes_held >= MOST_BYTES_HELD)
		end_all_runs(writer);
	open = open_run_of(writer, &origin);
	if (open->run.bytes.count &&
	    !can_go_on(writer, open, &origin, record_id(entry->data), clock))
		end_run(writer, open);
	if (origin.kind != ORIGIN_NOTES) {
		if (writer->last && writer->last != open &&
		    writer->last->run.last == clock)
			lose_tie(writer, open, writer->last);
		writer->last = open;
		writer->end_ns = MAX(writer->end_ns, entry->ns);
	}
	if (!open->run.bytes.count) {
		open->origin = origin;
		open->tid = origin.tid;
	}
	append(writer, open, entry->data, clock);
	return true;
}

void record_writer_add_anomalies(struct record_writer *writer,
				 const struct log *log, s64 from_ns, s64 to_ns,
				 s64 at_ns)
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
		record_writer_add(writer, entry);
	}
	free(entry);
}

void record_writer_sync(struct record_writer *writer,
			const struct rec_sync *sync)
{
	writer->end_ns =
		MAX(writer->end_ns, (s64)(sync->monotonic - writer->start));
	writer->sync = *sync;
	writer->sync.counter = 0;
	writer->sync.horizon = writer->start;
	log_write_sync(writer->log, &writer->sync);
}

struct record_writer *record_writer_new(int fd, const struct log_fact *facts,
					const struct dictionary *dictionary,
					const struct rec_sync *start,
					const struct copy_options *options)
{
	struct record_writer *writer = new_zeroed(struct record_writer, 1);

	writer->log = copy_writer_new(fd, facts, dictionary, options);
	writer->dictionary = dictionary;
	writer->redact = options->redact;
	writer->start = start->monotonic;
	record_writer_sync(writer, start);
	return writer;
}

bool record_writer_failed(const struct record_writer *writer)
{
	return log_writer_error(writer->log);
}

int record_writer_end(struct record_writer *writer, s64 end_ns, s64 cut_ns,
		      struct error *err)
{
	struct rec_sync last;
	int ret;

	end_all_runs(writer);
	end_ns = MAX(end_ns, writer->end_ns);
	last = sync_moved(&writer->sync, writer->start + end_ns);
	last.horizon =
		writer->start + (cut_ns == LOG_IS_WHOLE ? end_ns : cut_ns);
	log_write_sync(writer->log, &last);
	if (cut_ns == LOG_IS_WHOLE)
		log_write_end(writer->log);
	ret = copy_writer_free(writer->log, err);
	free(writer->queue.at);
	free(writer);
	return ret;
}
