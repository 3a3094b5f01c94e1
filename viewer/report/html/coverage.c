// SPDX-License-Identifier: MIT
#include "viewer/report/html/coverage.h"

#define MOST_GAP_CELLS 120
#define RECORDS_AT_ONCE 256

/* @time is on the own time of @part. */
static void add_gap(struct html_coverage *coverage, enum html_gap_kind kind,
		    const struct run_part *part, struct interval time)
{
	s64 start_ns = part->input->start_ns;
	s64 length_ns = part->input->end_ns - start_ns;
	s64 from_ns = MIN(MAX(time.from_ns, 0), length_ns);
	s64 to_ns = MIN(MAX(time.to_ns, from_ns), length_ns);
	struct html_cell cell = { { start_ns + from_ns, start_ns + to_ns }, 1 };

	html_series_add(&coverage->gaps[kind], &cell, MOST_GAP_CELLS);
}

/* A sampler's losses hide nothing of any cycle. */
static void take_record(struct html_coverage *coverage,
			const struct run_part *part,
			const struct log_record *record)
{
	const struct rec_dropped *dropped = record->data;
	const struct rec_gap *gap = record->data;
	struct interval time = { record->ns };

	if (record->id == EV_GAP && record->origin != ORIGIN_SAMPLER) {
		time.to_ns = (s64)gap->to_ns;
		add_gap(coverage,
			gap->cause == GAP_CUT ? HTML_UNRECORDED : HTML_LOST,
			part, time);
	} else if (record->id == EV_DROPPED &&
		   dropped->source != LOSS_SAMPLER) {
		time.to_ns = log_clock_to_ns(model_log(part->model), record,
					     dropped->to_ns);
		add_gap(coverage, HTML_LOST, part, time);
	}
}

static void add_losses(struct html_coverage *coverage,
		       const struct run_part *part)
{
	struct log_cursor *cursor = log_cursor_new(model_log(part->model));
	struct log_record records[RECORDS_AT_ONCE];
	size_t count;

	while ((count = log_read(cursor, records, ARRAY_SIZE(records))))
		for (size_t i = 0; i < count; i++)
			take_record(coverage, part, &records[i]);
	log_cursor_free(cursor);
}

static void add_time(struct html_coverage *coverage,
		     const struct run_part *part)
{
	const struct cycle_options *options = cycle_scan_options(part->scan);
	s64 start_ns = part->input->start_ns;
	s64 from_ns = MAX(options->from_ns, 0);
	s64 to_ns = MIN(options->to_ns, part->input->end_ns - start_ns);

	if (from_ns > to_ns)
		return;
	if (!coverage->has_time)
		coverage->time.from_ns = start_ns + from_ns;
	coverage->time.to_ns = MAX(coverage->time.to_ns, start_ns + to_ns);
	coverage->has_time = true;
}

static void add_time_between_logs(struct html_coverage *coverage,
				  const struct input_part *input)
{
	struct html_cell cell = { { coverage->recorded_to_ns, input->start_ns },
				  1 };

	if (interval_ns(cell.time) > 0) {
		coverage->unrecorded_ns += interval_ns(cell.time);
		html_series_add(&coverage->gaps[HTML_UNRECORDED], &cell,
				MOST_GAP_CELLS);
	}
	coverage->recorded_to_ns = MAX(coverage->recorded_to_ns, input->end_ns);
}

void html_coverage_add(struct html_coverage *coverage,
		       const struct whole_run *run, const struct run_part *part)
{
	const struct anomalies *anomalies =
		log_anomalies(model_log(part->model));

	add_time(coverage, part);
	add_time_between_logs(coverage, part->input);
	if (run_part_number(run, part) &&
	    part->input->boot != part[-1].input->boot)
		add_gap(coverage, HTML_NEW_BOOT, part, (struct interval){});
	array_for_each(anomaly, &anomalies->list)
		if (anomaly_is_doubt(anomaly))
			add_gap(coverage, HTML_CLOCK_IN_DOUBT, part,
				(struct interval){ anomaly->from_ns,
						   anomaly->to_ns });
	add_losses(coverage, part);
	if (part->flaws.is_cut)
		add_gap(coverage, HTML_CUT, part,
			(struct interval){ END_OF_TIME, END_OF_TIME });
}

void html_coverage_free(struct html_coverage *coverage)
{
	for (int kind = 0; kind < HTML_GAP_KINDS; kind++)
		free(coverage->gaps[kind].cells.at);
}
