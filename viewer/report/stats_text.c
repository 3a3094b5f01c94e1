// SPDX-License-Identifier: MIT
/* Prints what `rtview stats` has gathered: the real-time threads, and then the rest. */
#include "viewer/report/stats.h"

#include "lib/base/sorted.h"
#include "viewer/report/machine_stats.h"
#include "viewer/report/table.h"
#include "viewer/text/omissions.h"
#include "viewer/text/scheduler.h"

/* The rows that a folded table keeps.  Spans are the user's own, so they get more. */
#define FOLDED_ROWS 5
#define FOLDED_SPANS 20

static bool shows_all(const struct stats *stats)
{
	const struct request *request = stats->report->request;

	return request->all || request->histograms || request->thread;
}

static void text_fact(struct stats *stats, const char *key)
{
	const char *value = log_fact(model_log(stats->report->model), key);
	struct text *out = &stats->report->out;

	if (!value || !*value)
		return;
	text_printf(out, "%-9s", key);
	text_untrusted(out, value, SIZE_MAX);
	text_char(out, '\n');
}

static void text_missing_note(const struct log_record *note, void *out)
{
	const struct rec_missing *missing = note->data;

	if (note->id != EV_MISSING || !missing->text_size)
		return;
	text_add(out, "missing  ");
	text_untrusted(out, missing->text, missing->text_size);
	text_char(out, '\n');
}

static void text_omissions(struct stats *stats)
{
	struct text words = {};

	for_each_omission(omission, stats->report->model) {
		if (text_omission(&words, stats->report->model, omission))
			text_printf(&stats->report->out, "omitted  %s\n",
				    text_string(&words));
		text_clear(&words);
	}
	text_free(&words);
}

static void text_heading(struct stats *stats)
{
	static const char *const facts[] = { "host", "kernel", "cmdline",
					     "command", "classes" };
	struct text *out = &stats->report->out;

	text_untrusted(out, stats->report->input->path, SIZE_MAX);
	text_add(out, ": ");
	text_grouped(out, stats->events);
	text_add(out, stats->events == 1 ? " event, " : " events, ");
	report_put_dropped(stats->report, stats->dropped,
			   stats->uncounted_losses);
	text_add(out, ", from ");
	text_seconds(out, stats->from_ns, 6);
	text_add(out, " to ");
	text_seconds(out, stats->to_ns, 6);
	text_add(out, " s\n");
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		text_fact(stats, facts[i]);
	text_scheduler(out, log_facts(model_log(stats->report->model)),
		       "sched    ");
	if (shows_all(stats))
		machine_stats_put_text(
			out, log_facts(model_log(stats->report->model)),
			"machine  ");
	text_fact(stats, "missing");
	log_for_each_note(model_log(stats->report->model), 0, text_missing_note,
			  out);
	text_omissions(stats);
}

static void table_by_event(struct stats *stats)
{
	const struct record_def *defs =
		model_dictionary(stats->report->model)->records;
	struct report_table table = {};

	table_titles(&table, "event", "count", NULL);
	for (int id = 0; id < RECORD_IDS; id++) {
		if (!stats->by_event[id])
			continue;
		text_untrusted(table_row(&table), defs[id].name, SIZE_MAX);
		text_grouped(table_cell(&table), stats->by_event[id]);
	}
	table_print(&table, &stats->report->out);
}

static void add_titles(const struct stats *stats, struct report_table *table,
		       const struct state_column *column)
{
	for (; column->key; column++)
		text_printf(table_cell(table), "%s%s", column->title,
			    model_infers(stats->report->model,
					 column->activity) ?
				    "*" :
				    "");
}

static void add_times(struct stats *stats, struct report_table *table,
		      const struct track_times *times,
		      const struct state_column *columns)
{
	for (const struct state_column *column = columns; column->key; column++)
		table_duration(
			table,
			stats_time_in(stats, times, column, columns == stats_cpu_columns) ?:
				NO_TIME);
}

static void table_cpus(struct stats *stats)
{
	struct report_table table = {};

	table_titles(&table, "CPU", NULL);
	add_titles(stats, &table, stats_cpu_columns);
	for_each_cpu(cpu, model_cpus(stats->report->model)) {
		if (!report_has_cpu(stats->report, cpu))
			continue;
		text_signed(table_row(&table), cpu);
		add_times(stats, &table, stats_of_cpu(stats, cpu),
			  stats_cpu_columns);
	}
	table_print(&table, &stats->report->out);
}

/* Threads that slept throughout are only in the JSON, unless --thread names them. */
static bool is_listed(const struct stats *stats,
		      const struct thread_stats *thread)
{
	return thread->events || thread->times.ns[ACT_RUNNING] ||
	       thread->times.ns[ACT_READY] || stats->report->tasks;
}

static void add_thread(struct stats *stats, struct report_table *table,
		       const struct thread_stats *thread)
{
	const struct model *model = stats->report->model;

	text_task_name(table_row(table), model, thread->task, stats->to_ns);
	text_unsigned(table_cell(table), model_task(model, thread->task)->tid);
	if (thread->prio == UNKNOWN_8)
		text_char(table_cell(table), '-');
	else
		text_policy(table_cell(table), thread->policy, thread->prio);
	text_grouped(table_cell(table), thread->events);
	add_times(stats, table, &thread->times, stats_thread_columns);
}

static int highest_first(const void *left, const void *right)
{
	const struct thread_stats *a = left, *b = right;

	return COMPARE(a->prio, b->prio) ?: COMPARE(a->task, b->task);
}

/* Returns whether there are any. */
static bool table_realtime_threads(struct stats *stats)
{
	ARRAY(struct thread_stats) leading = {};
	struct report_table table = {};

	array_for_each(thread, &stats->threads)
		if (is_listed(stats, thread) &&
		    stats_thread_leads(stats, thread))
			*array_push(&leading) = *thread;
	array_sort(&leading, highest_first);
	table_titles(&table, "real-time thread", "tid", "priority", "events",
		     NULL);
	add_titles(stats, &table, stats_thread_columns);
	array_for_each(thread, &leading)
		add_thread(stats, &table, thread);
	table_print(&table, &stats->report->out);
	free(leading.at);
	return leading.count;
}

/* Returns how many it has folded. */
static size_t table_other_threads(struct stats *stats, bool has_realtime)
{
	size_t most = shows_all(stats) ? SIZE_MAX : FOLDED_ROWS, count = 0;
	struct report_table table = {};

	table_titles(&table, has_realtime ? "other thread" : "thread", "tid",
		     "priority", "events", NULL);
	add_titles(stats, &table, stats_thread_columns);
	array_for_each(thread, &stats->threads)
		if (is_listed(stats, thread) &&
		    !stats_thread_leads(stats, thread) && count++ < most)
			add_thread(stats, &table, thread);
	table_print(&table, &stats->report->out);
	return count - MIN(count, most);
}

/* Returns how many rows it has folded. */
static size_t table_timings(struct stats *stats, enum timing_group group,
			    size_t rows)
{
	size_t folded = timings_put_table(&stats->timings, group,
					  shows_all(stats) ? SIZE_MAX : rows);

	if (shows_all(stats))
		timings_put_histograms(&stats->timings, group);
	return folded;
}

static void text_count(struct text *out, size_t count, const char *one,
		       const char *many)
{
	if (!count)
		return;
	text_grouped(out, count);
	text_printf(out, " more %s, ", count == 1 ? one : many);
}

static void text_folded(struct text *out, size_t threads, size_t timings)
{
	text_add(out, "\n--all adds ");
	text_count(out, threads, "thread", "threads");
	text_count(out, timings, "row of timings", "rows of timings");
	text_add(
		out,
		"histograms,\nthe count of each event, and any settings of the machine.\n");
}

void stats_put_text(struct stats *stats)
{
	struct text *out = &stats->report->out;
	size_t threads, timings = 0, latency_rows;
	bool has_realtime;

	text_heading(stats);
	has_realtime = table_realtime_threads(stats);
	latency_rows = has_realtime ? 0 : FOLDED_ROWS;
	timings += table_timings(stats, TIMING_TIMER, latency_rows);
	timings += table_timings(stats, TIMING_WAKE_UP, latency_rows);
	frame_stats_put_text(&stats->frames);
	table_timings(stats, TIMING_ACTIVITY, SIZE_MAX);
	timings += table_timings(stats, TIMING_SPAN, FOLDED_SPANS);
	table_cpus(stats);
	threads = table_other_threads(stats, has_realtime);
	if (model_infers_any(stats->report->model))
		text_add(out, "* inferred, because of what the log omits\n");
	for (int group = TIMING_INTERRUPT; group < TIMING_GROUPS; group++)
		if (group != TIMING_SPAN)
			timings += table_timings(stats, group, FOLDED_ROWS);
	if (shows_all(stats))
		table_by_event(stats);
	else
		text_folded(out, threads, timings);
}
