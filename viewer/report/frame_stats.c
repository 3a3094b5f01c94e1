// SPDX-License-Identifier: MIT
#include "viewer/report/frame_stats.h"

#include "lib/base/sorted.h"
#include "lib/base/histogram.h"
#include "viewer/report/table.h"

/* The totals of one minor frame of one CPU, over every time that it came round. */
struct minor_stats {
	int cpu;
	u16 minor;
	u64 overruns;
	u64 underruns;
	struct histogram length, use, slack;
	s64 total_ns;
	s64 total_use_ns;
	s64 min_slack_ns;
	s64 min_slack_at_ns; /* when that frame began */
};

static struct minor_stats *minor_of(struct frame_stats *stats, int cpu,
				    u16 minor)
{
	u64 key = (u64)cpu << 16 | minor;
	u32 number = map_get(&stats->numbers, key);

	if (number != MAP_NONE)
		return &stats->minors.at[number];
	map_put(&stats->numbers, key, stats->minors.count);
	*array_push(&stats->minors) =
		(struct minor_stats){ cpu, minor, .min_slack_ns = END_OF_TIME };
	return &stats->minors.at[stats->minors.count - 1];
}

void frame_stats_add(struct frame_stats *stats, int cpu,
		     const struct minor_frame *frame)
{
	s64 use_ns = frame->worked_ns - frame->from_ns;
	s64 slack_ns = frame->to_ns - frame->worked_ns;
	struct minor_stats *minor;

	if (frame->to_ns < stats->report->from_ns ||
	    !report_has_cpu(stats->report, cpu))
		return;
	minor = minor_of(stats, cpu, frame->minor);
	minor->overruns += frame->overruns;
	minor->underruns += frame->underruns;
	histogram_add(&minor->length, use_ns + slack_ns);
	histogram_add(&minor->use, use_ns);
	histogram_add(&minor->slack, slack_ns);
	minor->total_ns += use_ns + slack_ns;
	minor->total_use_ns += use_ns;
	if (slack_ns < minor->min_slack_ns) {
		minor->min_slack_ns = slack_ns;
		minor->min_slack_at_ns = frame->from_ns;
	}
}

static int in_order(const void *left, const void *right)
{
	const struct minor_stats *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->minor, b->minor);
}

static s64 median(struct histogram *histogram)
{
	return histogram_percentile(histogram, 500);
}

static void json_minor(struct text *out, struct minor_stats *minor)
{
	json_open(out, NULL, '{');
	json_signed(out, "cpu", minor->cpu);
	json_unsigned(out, "minor", minor->minor);
	json_unsigned(out, "count", minor->length.count);
	json_unsigned(out, "overruns", minor->overruns);
	json_unsigned(out, "underruns", minor->underruns);
	json_signed(out, "total_ns", minor->total_ns);
	json_signed(out, "use_ns", minor->total_use_ns);
	json_signed(out, "slack_ns", minor->total_ns - minor->total_use_ns);
	json_signed(out, "median_ns", median(&minor->length));
	json_signed(out, "median_use_ns", median(&minor->use));
	json_signed(out, "p99_use_ns", histogram_percentile(&minor->use, 990));
	json_signed(out, "max_use_ns", minor->use.max_ns);
	json_signed(out, "median_slack_ns", median(&minor->slack));
	json_signed(out, "min_slack_ns", minor->min_slack_ns);
	json_signed(out, "min_slack_at_ns", minor->min_slack_at_ns);
	json_close(out, '}');
}

void frame_stats_put_json(struct frame_stats *stats)
{
	struct text *out = &stats->report->out;

	array_sort(&stats->minors, in_order);
	json_open(out, "frames", '[');
	array_for_each(minor, &stats->minors)
		json_minor(out, minor);
	json_close(out, ']');
}

static void table_minor(struct report_table *table, struct minor_stats *minor)
{
	text_printf(table_row(table), "%u on CPU %d", minor->minor, minor->cpu);
	text_grouped(table_cell(table), minor->length.count);
	text_grouped(table_cell(table), minor->overruns);
	text_grouped(table_cell(table), minor->underruns);
	table_duration(table, median(&minor->length));
	text_printf(table_cell(table), "%.1f%%",
		    100.0 * (double)minor->total_use_ns /
			    (double)MAX(minor->total_ns, 1));
	table_duration(table, median(&minor->use));
	table_duration(table, minor->use.max_ns);
	table_duration(table, median(&minor->slack));
	table_duration(table, minor->min_slack_ns);
	text_seconds(table_cell(table), minor->min_slack_at_ns, 6);
}

void frame_stats_put_text(struct frame_stats *stats)
{
	struct report_table table = {};

	array_sort(&stats->minors, in_order);
	table_titles(&table, "minor frame", "count", "overruns", "underruns",
		     "length", "used", "use", "max use", "slack", "min slack",
		     "at", NULL);
	array_for_each(minor, &stats->minors)
		table_minor(&table, minor);
	table_print(&table, &stats->report->out);
}

void frame_stats_free(struct frame_stats *stats)
{
	array_for_each(minor, &stats->minors) {
		histogram_free(&minor->length);
		histogram_free(&minor->use);
		histogram_free(&minor->slack);
	}
	free(stats->minors.at);
	map_free(&stats->numbers);
}
