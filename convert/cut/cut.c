// SPDX-License-Identifier: MIT
/* Goes through the interval twice: for what it refers to, and then to copy it. */
#include "convert/cut/cut.h"

#include "lib/log/rewrite/first_context.h"
#include "convert/cut/cutter.h"

/* What shows that the clock was wrong may come so much later. */
#define ANOMALY_DELAY_NS (5 * NSEC_PER_SEC)

static bool is_inside(const struct cutter *cutter, u64 monotonic)
{
	u64 from = log_status(cutter->log).start_monotonic_ns + cutter->from_ns;

	return monotonic - from <= cutter->to_ns - cutter->from_ns;
}

static void add_jump(const struct rec_sync *sync, void *arg)
{
	struct cutter *cutter = arg;

	if (is_inside(cutter, sync->monotonic))
		record_writer_sync(cutter->writer, sync);
}

static void name_the_whole(struct facts *facts, const struct log *log)
{
	struct log_status status = log_status(log);
	char *name = new_string("%" PRIu64 "+%" PRId64,
				status.start_monotonic_ns, status.end_ns);

	if (!log_fact(log, FACT_CUT_FROM))
		facts_add(facts, FACT_CUT_FROM, name);
	free(name);
}

static void begin(struct cutter *cutter, int fd,
		  const struct copy_options *options)
{
	struct rec_sync start = log_sync_at(cutter->log, cutter->from_ns);
	struct facts facts = {};

	for_each_fact(fact, log_facts(cutter->log))
		if (strcmp(fact->key, "trigger") != 0 ||
		    is_inside(cutter, strtoull(fact->value, NULL, 10)))
			facts_add(&facts, fact->key, fact->value);
	name_the_whole(&facts, cutter->log);
	cutter->writer = record_writer_new(fd, facts_list(&facts),
					   log_dictionary(cutter->log), &start,
					   options);
	log_for_each_jump(cutter->log, add_jump, cutter);
	facts_free(&facts);
}

static void survey(struct cutter *cutter)
{
	const struct event *event;

	if (cutter->from_ns) {
		event = cutter_write_start(cutter);
	} else {
		cpu_set_t cpus = log_live_cpus(cutter->log);

		record_writer_add_first_contexts(cutter->writer, cutter->log,
						 &cpus, 0);
		event = replay_next(cutter->replay);
	}
	for (; event && event->record.ns <= cutter->to_ns;
	     event = replay_next(cutter->replay)) {
		map_put(&cutter->pids, event->record.pid, true);
		cutter_write_if_gone(cutter, event->task);
		cutter_write_if_gone(cutter, event->other);
		if (record_is_sample(event->record.id))
			cutter_want_stack(cutter, &event->record);
	}
}

/* Nobody knows how a loss divides, so one that reaches the start is kept whole. */
static void carry_loss(struct cutter *cutter, const struct log_record *record)
{
	const struct log_entry *entry = &cutter->entry;

	if (record->id != EV_DROPPED && record->id != EV_GAP)
		return;
	entry_take(&cutter->entry, cutter->log, record);
	if (entry_loss_end(entry) < cutter->from_ns)
		return;
	if (entry->origin == ORIGIN_CPU)
		CPU_CLR(entry->cpu, &cutter->lost);
	cutter_add(cutter);
}

/* A CPU stays lost past the end of its loss, until it has a record. */
static void write_still_lost(struct cutter *cutter)
{
	for_each_cpu(cpu, &cutter->lost) {
		entry_make_gap(&cutter->entry, ORIGIN_CPU, cpu, 0, 0, GAP_CUT);
		cutter_add(cutter);
	}
}

static void copy_records(struct cutter *cutter)
{
	struct log_cursor *cursor = log_cursor_new(cutter->log);
	struct log_record record;
	bool more;

	while ((more = log_read(cursor, &record, 1)) &&
	       record.ns < cutter->from_ns)
		carry_loss(cutter, &record);
	write_still_lost(cutter);
	for (; more && record.ns <= cutter->to_ns &&
	       !record_writer_failed(cutter->writer);
	     more = log_read(cursor, &record, 1)) {
		if (record.id == EV_CLOCK_ANOMALY)
			continue;
		entry_take(&cutter->entry, cutter->log, &record);
		cutter_add(cutter);
	}
	while (more && record.ns <= cutter->to_ns + ANOMALY_DELAY_NS)
		more = log_read(cursor, &record, 1);
	record_writer_add_anomalies(cutter->writer, cutter->log,
				    cutter->from_ns, cutter->to_ns, 0);
	log_cursor_free(cursor);
}

static void cutter_free(struct cutter *cutter)
{
	replay_free(cutter->replay);
	live_tasks_free(&cutter->live_tasks);
	map_free(&cutter->stacks);
	map_free(&cutter->pids);
	map_free(&cutter->tasks_written);
	map_free(&cutter->tids_noted);
	free(cutter->early_notes.at);
	free(cutter);
}

int cut_log(struct model *model, s64 from_ns, s64 to_ns, int fd,
	    const struct copy_options *options, struct error *err)
{
	struct cutter *cutter = new_zeroed(struct cutter, 1);
	struct log_status status = log_status(model_log(model));
	s64 length = to_ns - from_ns;
	int ret;

	cutter->model = model;
	cutter->log = model_log(model);
	cutter->replay = replay_new(model);
	cutter->from_ns = from_ns;
	cutter->to_ns = to_ns;
	begin(cutter, fd, options);
	survey(cutter);
	cutter_write_notes(cutter);
	copy_records(cutter);
	ret = record_writer_end(
		cutter->writer, length,
		status.cut && to_ns == status.end_ns ? length : LOG_IS_WHOLE,
		err);
	cutter_free(cutter);
	return ret;
}
