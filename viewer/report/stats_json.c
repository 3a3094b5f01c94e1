// SPDX-License-Identifier: MIT
/* Prints all that `rtview stats` has gathered, as JSON. */
#include "viewer/report/stats.h"

#include "viewer/text/anomalies.h"
#include "viewer/text/omissions.h"

static void json_times(struct stats *stats, const struct track_times *times,
		       const struct state_column *columns)
{
	for (const struct state_column *column = columns; column->key; column++)
		json_optional(&stats->report->out, column->key,
			      stats_time_in(stats, times, column,
					    columns == stats_cpu_columns),
			      NO_TIME);
}

static void json_by_event(struct stats *stats)
{
	const struct record_def *defs =
		model_dictionary(stats->report->model)->records;
	struct text *out = &stats->report->out;

	json_open(out, "by_event", '{');
	for (int id = 0; id < RECORD_IDS; id++) {
		if (!stats->by_event[id])
			continue;
		json_untrusted_key(out, defs[id].name);
		json_unsigned(out, NULL, stats->by_event[id]);
	}
	json_close(out, '}');
}

static void json_cpus(struct stats *stats)
{
	struct text *out = &stats->report->out;

	json_open(out, "cpus", '[');
	for_each_cpu(cpu, model_cpus(stats->report->model)) {
		if (!report_has_cpu(stats->report, cpu))
			continue;
		json_open(out, NULL, '{');
		json_signed(out, "cpu", cpu);
		json_times(stats, stats_of_cpu(stats, cpu), stats_cpu_columns);
		json_close(out, '}');
	}
	json_close(out, ']');
}

static void json_threads(struct stats *stats)
{
	const struct model *model = stats->report->model;
	struct text *out = &stats->report->out;

	json_open(out, "threads", '[');
	array_for_each(thread, &stats->threads) {
		const struct task *task = model_task(model, thread->task);

		json_open(out, NULL, '{');
		json_unsigned(out, "tid", task->tid);
		json_optional(out, "pid", task->pid, NO_TID);
		json_string(out, "comm",
			    model_task_name(model, thread->task, stats->to_ns));
		json_times(stats, &thread->times, stats_thread_columns);
		json_optional(out, "switches",
			      model_has_class(model, CLASS_TASK) ?
				      (s64)thread->switches :
				      -1,
			      -1);
		json_unsigned(out, "events", thread->events);
		json_close(out, '}');
	}
	json_close(out, ']');
}

static void json_missing_note(const struct log_record *note, void *out)
{
	const struct rec_missing *missing = note->data;

	if (note->id == EV_MISSING && missing->text_size)
		json_bytes(out, NULL, missing->text, missing->text_size);
}

static void json_missing(struct text *out, const struct log *log)
{
	json_open(out, "missing", '[');
	if (log_fact(log, "missing"))
		json_string(out, NULL, log_fact(log, "missing"));
	log_for_each_note(log, 0, json_missing_note, out);
	json_close(out, ']');
}

static void json_inferred(struct stats *stats, const char *key,
			  const struct state_column *column)
{
	struct text *out = &stats->report->out;

	json_open(out, key, '[');
	for (; column->key; column++)
		if (model_infers(stats->report->model, column->activity))
			json_string(out, NULL, column->key);
	json_close(out, ']');
}

void stats_put_json(struct stats *stats)
{
	struct log_status status = log_status(model_log(stats->report->model));
	struct text *out = &stats->report->out;

	json_open(out, NULL, '{');
	json_unsigned(out, "events", stats->events);
	json_unsigned(out, "dropped", stats->dropped);
	json_unsigned(out, "uncounted_losses", stats->uncounted_losses);
	json_bool(out, "losses_unknown", report_hides_losses(stats->report));
	json_bool(out, "partial",
		  status.cut || report_is_partial(stats->report));
	json_missing(out, model_log(stats->report->model));
	json_clock(out, log_anomalies(model_log(stats->report->model)));
	json_omissions(out, stats->report->model);
	json_open(out, "inferred", '{');
	json_inferred(stats, "cpus", stats_cpu_columns);
	json_inferred(stats, "threads", stats_thread_columns);
	json_close(out, '}');
	json_key(out, "start_monotonic_ns");
	text_printf(out, "\"%" PRIu64 "\",", status.start_monotonic_ns);
	json_signed(out, "from_ns", stats->from_ns);
	json_signed(out, "to_ns", stats->to_ns);
	json_by_event(stats);
	json_cpus(stats);
	json_threads(stats);
	frame_stats_put_json(&stats->frames);
	timings_put_json(&stats->timings);
	json_close(out, '}');
	json_finish(out);
}
