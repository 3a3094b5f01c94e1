// SPDX-License-Identifier: MIT
/* Interleaves the records of several logs, and marks the time that none has. */
#include "lib/log/rewrite/merge.h"

#include <errno.h>
#include <search.h>

#include "lib/base/sorted.h"
#include "lib/log/log.h"
#include "lib/log/rewrite/first_context.h"

/* The last event from one CPU or process, kept while several logs overlap. */
struct last_event {
	u64 source;
	const struct merge_part *part;
	s64 ns;
};

struct interleaver {
	struct merge *merge;
	size_t begun; /* how many of the parts have been opened */
	ARRAY(struct merge_part *) open;
	cpu_set_t unrecorded;
	void *last_events;
};

static void read_on(struct merge_part *part)
{
	if (part->next < part->count)
		return;
	part->next = 0;
	part->count = log_read(part->cursor, part->batch, MERGE_BATCH);
}

/* A part with no records left is due just after its end, and so after any tie. */
static s64 next_ns(const struct merge_part *part)
{
	return part->count ? part->from_ns + part->batch[part->next].ns :
			     part->to_ns + 1;
}

static struct first_loss first_loss_of(const struct log_entry *entry)
{
	const struct rec_dropped *dropped = (const void *)entry->data;

	return (struct first_loss){ dropped->count, entry_loss_end(entry),
				    entry->pid, entry->cpu, dropped->source };
}

static void find_first_losses(struct merge *merge, struct merge_part *part)
{
	struct log_cursor *cursor = log_cursor_new(part->log);
	struct log_record record;

	while (log_read(cursor, &record, 1) && !record.ns) {
		if (record.id != EV_DROPPED)
			continue;
		merge_take(merge, part, &record);
		*array_push(&part->first_losses) = first_loss_of(&merge->entry);
	}
	log_cursor_free(cursor);
}

/*
 * A loss that spans the boundary between two logs is in both.  This extends the
 * first copy, and returns false for the second, which is to be left out.
 */
static bool join_loss(struct merge *merge, struct merge_part *part)
{
	struct rec_dropped *dropped = (void *)merge->entry.data;
	struct first_loss loss = first_loss_of(&merge->entry);
	const struct merge_part *end = merge->parts.at + merge->parts.count;

	if (part->first_losses_met < part->first_losses.count &&
	    part->first_losses.at[part->first_losses_met++].counted)
		return false;
	/* The counter's ticks are rounded down to nanoseconds. */
	for (struct merge_part *later = part + 1;
	     later < end && later->from_ns <= (s64)dropped->to_ns + 1;
	     later++) {
		array_for_each(same, &later->first_losses) {
			if (same->counted || same->count != loss.count ||
			    same->pid != loss.pid || same->cpu != loss.cpu ||
			    same->source != loss.source)
				continue;
			same->counted = true;
			dropped->to_ns = MAX((s64)dropped->to_ns, same->to_ns);
			break;
		}
	}
	return true;
}

static int compare_sources(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

/* Two recorders of one CPU or process get the same events, so this refuses. */
static int check_for_duplicates(struct interleaver *interleaver,
				const struct merge_part *part,
				const struct log_record *record,
				struct error *err)
{
	u32 pid = record->origin == ORIGIN_SAMPLER ? NO_TID : record->pid;
	struct last_event now = { (u64)record->origin << 48 |
					  (u64)(u16)record->cpu << 32 | pid,
				  part, part->from_ns + record->ns };
	struct last_event **found =
		must(tsearch(&now, &interleaver->last_events, compare_sources));
	struct last_event last = **found;

	if (*found == &now)
		*found = new_zeroed(struct last_event, 1);
	**found = now;
	if (last.part == part || last.ns < part->from_ns ||
	    now.ns > last.part->to_ns)
		return 0;
	if (pid == NO_TID)
		return merge_refuse_duplicates(last.part, part, "CPU",
					       record->cpu, err);
	return merge_refuse_duplicates(last.part, part, "process", pid, err);
}

static int take_record(struct interleaver *interleaver, struct merge_part *part,
		       struct error *err)
{
	const struct log_record *record = &part->batch[part->next++];
	struct merge *merge = interleaver->merge;
	int ret = 0;

	if (interleaver->open.count > 1 && record->id != EV_DROPPED &&
	    merge->dictionary.shapes[record->id].is_event)
		ret = check_for_duplicates(interleaver, part, record, err);
	merge_take(merge, part, record);
	if (record->id != EV_CLOCK_ANOMALY &&
	    (record->id != EV_DROPPED || join_loss(merge, part)))
		record_writer_add(merge->writer, &merge->entry);
	read_on(part);
	return ret;
}

/* Marks @cpu as unknown from @ns, until a part from @next on records it. */
static void leave_cpu(struct interleaver *interleaver,
		      const struct merge_part *next, int cpu, s64 ns)
{
	struct merge *merge = interleaver->merge;
	const struct merge_part *end = merge->parts.at + merge->parts.count;
	s64 until_ns;

	while (next < end && !CPU_ISSET(cpu, &next->cpus))
		next++;
	until_ns = next < end ? next->from_ns - 1 : merge->end_ns;
	if (until_ns <= ns)
		return;
	CPU_SET(cpu, &interleaver->unrecorded);
	if (!ns) {
		entry_make_context(&merge->entry, cpu, ns);
		record_writer_add(merge->writer, &merge->entry);
	}
	entry_make_gap(&merge->entry, ORIGIN_CPU, cpu, ns, until_ns, GAP_CUT);
	record_writer_add(merge->writer, &merge->entry);
}

static bool programs_stay_recorded(const struct merge *merge, s64 ns)
{
	array_for_each(part, &merge->parts)
		if (part->from_ns <= ns + 1 && part->to_ns > ns &&
		    fact_has_word(log_fact(part->log, "classes"),
				  class_name(CLASS_USER)))
			return true;
	return false;
}

/* Spans and counters do not last into time that nobody recorded. */
static void leave_programs(struct merge *merge, const struct merge_part *part)
{
	ARRAY(u32) left = {};

	array_reserve(&left, 1);
	array_for_each(chunk, &part->log->chunks) {
		if (!origin_is_program(chunk->header.origin) ||
		    array_find_id(&left, chunk->header.pid))
			continue;
		array_insert_id(&left, chunk->header.pid);
		entry_make_gap(&merge->entry, ORIGIN_USER, NO_CPU, part->to_ns,
			       part->to_ns, GAP_CUT);
		merge->entry.pid = chunk->header.pid;
		record_writer_add(merge->writer, &merge->entry);
	}
	free(left.at);
}

/*
 * The part's first contexts are written a nanosecond early, because a reader
 * applies a log's first notes only to CPUs whose task it already knows.
 */
static void begin_part(struct interleaver *interleaver)
{
	struct merge_part *part =
		&interleaver->merge->parts.at[interleaver->begun++];
	cpu_set_t resumed = part->cpus;

	if (part->from_ns > 1)
		CPU_AND(&resumed, &resumed, &interleaver->unrecorded);
	for_each_cpu(cpu, &resumed)
		CPU_CLR(cpu, &interleaver->unrecorded);
	if (CPU_COUNT(&resumed))
		record_writer_add_first_contexts(interleaver->merge->writer,
						 part->log, &resumed,
						 MAX(part->from_ns - 1, 0));
	part->cursor = log_cursor_new(part->log);
	read_on(part);
	*array_push(&interleaver->open) = part;
}

static void end_part(struct interleaver *interleaver, struct merge_part **open)
{
	struct merge_part *part = *open;

	for_each_cpu(cpu, &part->cpus)
		leave_cpu(interleaver, part + 1, cpu, part->to_ns);
	if (part->to_ns < interleaver->merge->end_ns &&
	    !programs_stay_recorded(interleaver->merge, part->to_ns))
		leave_programs(interleaver->merge, part);
	record_writer_add_anomalies(interleaver->merge->writer, part->log, 0,
				    part->to_ns - part->from_ns, part->from_ns);
	log_cursor_free(part->cursor);
	part->cursor = NULL;
	array_remove(&interleaver->open, open);
}

static void mark_late_cpus(struct interleaver *interleaver)
{
	struct merge *merge = interleaver->merge;
	cpu_set_t all = {};

	array_for_each(part, &merge->parts)
		CPU_OR(&all, &all, &part->cpus);
	for_each_cpu(cpu, &all)
		leave_cpu(interleaver, merge->parts.at, cpu, 0);
}

static int interleave(struct interleaver *interleaver, struct error *err)
{
	struct merge *merge = interleaver->merge;
	int ret = 0;

	while (!ret && !record_writer_failed(merge->writer)) {
		struct merge_part **first = NULL;

		array_for_each(open, &interleaver->open)
			if (!first || next_ns(*open) < next_ns(*first))
				first = open;
		if (interleaver->begun < merge->parts.count &&
		    (!first || merge->parts.at[interleaver->begun].from_ns <=
				       next_ns(*first)))
			begin_part(interleaver);
		else if (!first)
			break;
		else if ((*first)->count)
			ret = take_record(interleaver, *first, err);
		else
			end_part(interleaver, first);
	}
	return ret;
}

static int merge_records(struct merge *merge, struct error *err)
{
	struct interleaver interleaver = { merge };
	int ret;

	array_for_each(part, &merge->parts)
		find_first_losses(merge, part);
	mark_late_cpus(&interleaver);
	ret = interleave(&interleaver, err);
	tdestroy(interleaver.last_events, free);
	free(interleaver.open.at);
	if (!ret && merge->numbers.exhausted)
		return error_set(
			err, -EOVERFLOW,
			"cannot merge the logs: they have too many %s between them",
			merge->numbers.exhausted);
	return ret;
}

static int write_merged(struct merge *merge, int fd,
			const struct copy_options *options, struct error *err)
{
	struct rec_sync start = log_sync_at(merge->parts.at[0].log, 0);
	s64 cut_ns = LOG_IS_WHOLE;
	struct error unwritten;
	int ret, written;

	merge->writer = record_writer_new(fd, facts_list(&merge->facts),
					  &merge->dictionary, &start, options);
	merge_notes(merge);
	ret = merge_records(merge, err);
	array_for_each(part, &merge->parts)
		if (ret < 0 || log_status(part->log).cut)
			cut_ns = merge->end_ns;
	written = record_writer_end(merge->writer, merge->end_ns, cut_ns,
				    ret < 0 ? &unwritten : err);
	return ret ?: written;
}

int log_merge(struct log *const *logs, size_t count, int fd,
	      const struct copy_options *options, struct error *err)
{
	struct merge *merge = new_zeroed(struct merge, 1);
	int ret = merge_plan(merge, logs, count, err);

	if (!ret)
		ret = write_merged(merge, fd, options, err);
	array_for_each(part, &merge->parts) {
		log_cursor_free(part->cursor);
		own_numbers_free(&part->numbers);
		free(part->first_losses.at);
	}
	joint_numbers_free(&merge->numbers);
	facts_free(&merge->facts);
	free(merge->parts.at);
	free(merge);
	return ret;
}
