// SPDX-License-Identifier: MIT
/*
 * A cut reads the interval twice: to find what it refers to, and then to copy
 * it.
 */
#include "convert/cut/cut.h"

#include "lib/log/rewrite/first_context.h"
#include "convert/cut/private.h"

/* The evidence that the clock was wrong may come this long after the interval. */
#define ANOMALY_DELAY_NS (5 * NSEC_PER_SEC)

static bool is_inside(const struct cut *cut, u64 monotonic)
{
	u64 from = log_status(cut->log).start_monotonic_ns + cut->from_ns;

	return monotonic - from <= cut->to_ns - cut->from_ns;
}

static void add_jump(const struct rec_sync *sync, void *arg)
{
	struct cut *cut = arg;

	if (is_inside(cut, sync->monotonic))
		record_writer_sync(cut->writer, sync);
}

static void name_the_original(struct facts *facts, const struct log *log)
{
	struct log_status status = log_status(log);
	char *name = new_string("%" PRIu64 "+%" PRId64,
				status.start_monotonic_ns, status.end_ns);

	if (!log_fact(log, FACT_CUT_FROM))
		facts_add(facts, FACT_CUT_FROM, name);
	free(name);
}

static void begin(struct cut *cut, int fd, const struct copy_options *options)
{
	struct rec_sync start = log_sync_at(cut->log, cut->from_ns);
	struct facts facts = {};

	for_each_fact(fact, log_facts(cut->log))
		if (strcmp(fact->key, "trigger") != 0 ||
		    is_inside(cut, strtoull(fact->value, NULL, 10)))
			facts_add(&facts, fact->key, fact->value);
	name_the_original(&facts, cut->log);
	/* The contradictions that show a filter may all lie outside the cut. */
	if (model_omits(cut->model, OMITS_SWITCHES))
		facts_set(&facts, "filtered", "yes");
	cut->writer = record_writer_new(fd, facts_list(&facts),
					log_dictionary(cut->log), &start,
					options);
	log_for_each_jump(cut->log, add_jump, cut);
	facts_free(&facts);
}

static void find_references(struct cut *cut)
{
	const struct event *event;

	if (cut->from_ns) {
		event = cut_write_start(cut);
	} else {
		cpu_set_t cpus = log_live_cpus(cut->log);

		record_writer_add_first_contexts(cut->writer, cut->log, &cpus,
						 0);
		event = replay_next(cut->replay);
	}
	for (; event && event->record.ns <= cut->to_ns;
	     event = replay_next(cut->replay)) {
		map_put(&cut->pids, event->record.pid, true);
		cut_write_if_gone(cut, event->task);
		cut_write_if_gone(cut, event->other);
		if (record_is_sample(event->record.id))
			cut_want_stack(cut, &event->record);
	}
}

/* Nobody knows how a loss divides, so one that reaches the start is kept whole. */
static void carry_loss(struct cut *cut, const struct log_record *record)
{
	const struct log_entry *entry = &cut->entry;

	if (record->id != EV_DROPPED && record->id != EV_GAP)
		return;
	entry_take(&cut->entry, cut->log, record);
	if (entry_loss_end(entry) < cut->from_ns)
		return;
	if (entry->origin == ORIGIN_CPU)
		CPU_CLR(entry->cpu, &cut->lost);
	cut_add(cut);
}

/* A CPU stays lost past the end of its loss, until it has a record. */
static void write_still_lost(struct cut *cut)
{
	for_each_cpu(cpu, &cut->lost) {
		entry_make_gap(&cut->entry, ORIGIN_CPU, cpu, 0, 0, GAP_CUT);
		cut_add(cut);
	}
}

static void copy_records(struct cut *cut)
{
	struct log_cursor *cursor = log_cursor_new(cut->log);
	struct log_record record;
	bool more;

	while ((more = log_read(cursor, &record, 1)) &&
	       record.ns < cut->from_ns)
		carry_loss(cut, &record);
	write_still_lost(cut);
	for (; more && record.ns <= cut->to_ns &&
	       !record_writer_failed(cut->writer);
	     more = log_read(cursor, &record, 1)) {
		if (record.id == EV_CLOCK_ANOMALY)
			continue;
		entry_take(&cut->entry, cut->log, &record);
		cut_add(cut);
	}
	while (more && record.ns <= cut->to_ns + ANOMALY_DELAY_NS)
		more = log_read(cursor, &record, 1);
	record_writer_add_anomalies(cut->writer, cut->log, cut->from_ns,
				    cut->to_ns, 0);
	log_cursor_free(cursor);
}

static void cut_free(struct cut *cut)
{
	replay_free(cut->replay);
	live_tasks_free(&cut->live_tasks);
	map_free(&cut->stacks);
	map_free(&cut->pids);
	map_free(&cut->tasks_written);
	map_free(&cut->tids_noted);
	free(cut->early_notes.at);
	free(cut);
}

int cut_log(struct model *model, s64 from_ns, s64 to_ns, int fd,
	    const struct copy_options *options, struct error *err)
{
	struct cut *cut = new_zeroed(struct cut, 1);
	struct log_status status = log_status(model_log(model));
	s64 length = to_ns - from_ns;
	int ret;

	model_review(model);
	cut->model = model;
	cut->log = model_log(model);
	cut->replay = replay_new(model);
	cut->from_ns = from_ns;
	cut->to_ns = to_ns;
	begin(cut, fd, options);
	find_references(cut);
	cut_write_notes(cut);
	copy_records(cut);
	ret = record_writer_end(
		cut->writer, length,
		status.cut && to_ns == status.end_ns ? length : LOG_IS_WHOLE,
		err);
	cut_free(cut);
	return ret;
}
