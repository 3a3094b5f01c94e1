// SPDX-License-Identifier: MIT
/* Prints timings, with their percentiles and histograms. */
#include "viewer/report/timings.h"

#include "viewer/report/table.h"
#include "viewer/text/names.h"

#define BAR_COLUMNS 40
/* Fewer times than this have no shape, and are drawn only with --histograms. */
#define FEWEST_DRAWN 20

static const struct {
	const char *key;
	unsigned int per_mille;
} percentiles[] = { { "median_ns", 500 },
		    { "p99_ns", 990 },
		    { "p999_ns", 999 } };

static const char *const stall_names[] = {
	[MINOR_FAULT] = "minor_fault", [MAJOR_FAULT] = "major_fault",
	[RECLAIM] = "reclaim",	       [COMPACTION] = "compaction",
	[LOCK] = "kernel_lock",
};

static const struct {
	const char *key;
	const char *title;
	bool can_fail;
} groups[TIMING_GROUPS] = {
	[TIMING_ACTIVITY] = { "activities", "activity" },
	[TIMING_WAKE_UP] = { "wakeup_latencies", "wake-up latency" },
	[TIMING_TIMER] = { "timer_latencies", "timer latency" },
	[TIMING_INTERRUPT] = { "interrupts", "interrupt" },
	[TIMING_SYSCALL] = { "syscalls", "system call", true },
	[TIMING_DELIVERY] = { "signal_deliveries", "signal delivery" },
	[TIMING_HANDLER] = { "handlers", "signal handler" },
	[TIMING_SPAN] = { "spans", "span" },
	[TIMING_KERNEL] = { "stalls", "stall" },
	[TIMING_DISK] = { "disks", "disk", true },
};

static void json_subject(struct text *out, const struct model *model,
			 const struct timing *timing)
{
	u32 subject = timing->subject;
	bool known = subject != UNKNOWN_32;

	switch (timing->group) {
	case TIMING_ACTIVITY:
	case TIMING_WAKE_UP:
	case TIMING_TIMER:
		json_unsigned(out, "tid", model_task(model, subject)->tid);
		json_string(out, "comm",
			    model_task_name(model, subject, END_OF_TIME));
		break;
	case TIMING_INTERRUPT:
		json_string(out, "name", model_label(model, subject)->name);
		json_optional(out, "irq", model_label(model, subject)->irq,
			      UNKNOWN_32);
		json_optional(out, "level", model_label(model, subject)->level,
			      UNKNOWN_8);
		json_string(out, "kind",
			    enum_name(MEANS_LABEL_KIND,
				      model_label(model, subject)->kind));
		break;
	case TIMING_SYSCALL:
		json_string(out, "name", syscall_name(subject));
		json_optional(out, "nr", known ? (s64)CALL_NR(subject) : -1,
			      -1);
		json_string(out, "abi",
			    enum_name(MEANS_ABI, CALL_ABI(subject)));
		break;
	case TIMING_DELIVERY:
	case TIMING_HANDLER:
		json_optional(out, "sig", subject, UNKNOWN_32);
		break;
	case TIMING_SPAN:
		json_string(out, "name",
			    known ? model_string(model, subject) : NULL);
		break;
	case TIMING_KERNEL:
		json_string(out, "name", stall_names[subject]);
		break;
	default:
		json_string(out, "device",
			    model_label(model, subject >> 8)->name);
		json_string(out, "direction",
			    enum_name(MEANS_DIRECTION, subject & 0xff));
	}
}

static s64 percentile(struct timing *timing, size_t n)
{
	return timing->timed.count ?
		       histogram_percentile(&timing->timed,
					    percentiles[n].per_mille) :
		       NO_TIME;
}

static s64 octave_start(int octave)
{
	return octave ? 1LL << (octave - 1) : 0;
}

static void json_histogram(struct text *out, const struct timing *timing)
{
	u64 counts[HISTOGRAM_OCTAVES];

	histogram_octaves(&timing->timed, counts);
	json_open(out, "histogram", '[');
	for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		if (!counts[octave])
			continue;
		json_open(out, NULL, '{');
		json_signed(out, "from_ns", octave_start(octave));
		json_unsigned(out, "count", counts[octave]);
		json_close(out, '}');
	}
	json_close(out, ']');
}

static void json_timing(struct report *report, struct timing *timing)
{
	struct text *out = &report->out;

	json_open(out, NULL, '{');
	json_subject(out, report->model, timing);
	json_unsigned(out, "count", timing->count);
	json_unsigned(out, "timed", timing->timed.count);
	if (groups[timing->group].can_fail)
		json_unsigned(out, "errors", timing->errors);
	json_signed(out, "total_ns", timing->total_ns);
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		json_optional(out, percentiles[i].key, percentile(timing, i),
			      NO_TIME);
	json_optional(out, "max_ns", timing->max_ns, NO_TIME);
	json_optional(out, "max_at_ns", timing->max_at_ns, NO_TIME);
	if (report->request->histograms)
		json_histogram(out, timing);
	json_close(out, '}');
}

void timings_put_json(struct timings *timings)
{
	struct text *out = &timings->report->out;

	for (int group = 0; group < TIMING_GROUPS; group++) {
		json_open(out, groups[group].key, '[');
		array_for_each(timing, &timings->all)
			if (timing->group == group)
				json_timing(timings->report, timing);
		json_close(out, ']');
	}
}

static void text_subject(struct text *out, const struct model *model,
			 const struct timing *timing)
{
	u32 subject = timing->subject;

	if (subject == UNKNOWN_32) {
		text_add(out, "unknown");
		return;
	}
	switch (timing->group) {
	case TIMING_ACTIVITY:
	case TIMING_WAKE_UP:
	case TIMING_TIMER:
		text_task(out, model, subject, END_OF_TIME);
		break;
	case TIMING_INTERRUPT:
		text_row(out, model, (struct row){ ROW_IRQ, subject, 0 });
		break;
	case TIMING_SYSCALL:
		text_syscall(out, model, subject);
		if (CALL_ABI(subject) == ABI_I386 ||
		    CALL_ABI(subject) == ABI_ARM)
			text_add(out, " (32-bit)");
		break;
	case TIMING_DELIVERY:
	case TIMING_HANDLER:
		text_signal(out, subject);
		break;
	case TIMING_SPAN:
		text_untrusted(out, model_string(model, subject), SIZE_MAX);
		break;
	case TIMING_KERNEL:
		text_add(out, stall_names[subject]);
		break;
	default:
		text_label(out, model, subject >> 8);
		text_printf(out, " %s",
			    enum_name(MEANS_DIRECTION, subject & 0xff) ?:
									 "other");
	}
}

static void text_timing(struct report_table *table, const struct model *model,
			struct timing *timing)
{
	text_subject(table_row(table), model, timing);
	text_grouped(table_cell(table), timing->count);
	if (timing->errors)
		text_grouped(table_cell(table), timing->errors);
	else
		text_char(table_cell(table), '-');
	table_duration(table, timing->timed.count ? timing->total_ns : NO_TIME);
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		table_duration(table, percentile(timing, i));
	table_duration(table, timing->max_ns);
	if (timing->timed.count)
		text_seconds(table_cell(table), timing->max_at_ns, 6);
	else
		text_char(table_cell(table), '-');
}

static void text_bar(struct text *out, int octave, u64 count, u64 most)
{
	struct text cell = {};

	text_duration(&cell, octave_start(octave));
	text_printf(out, "  from %8s", text_string(&cell));
	text_clear(&cell);
	text_grouped(&cell, count);
	text_printf(out, " %11s%s", text_string(&cell), count ? " " : "");
	/* The bar is rounded up, since the rare times matter most. */
	for (u64 n = (count * BAR_COLUMNS + most - 1) / most; n; n--)
		text_char(out, '#');
	text_char(out, '\n');
	text_free(&cell);
}

static void text_histogram(struct report *report, const struct timing *timing)
{
	u64 counts[HISTOGRAM_OCTAVES], most = 1, drawn = 0;

	histogram_octaves(&timing->timed, counts);
	for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++)
		most = MAX(most, counts[octave]);
	text_printf(&report->out, "\n  %s: ", groups[timing->group].title);
	text_subject(&report->out, report->model, timing);
	text_char(&report->out, '\n');
	for (int octave = 0; drawn < timing->timed.count; octave++) {
		drawn += counts[octave];
		if (drawn)
			text_bar(&report->out, octave, counts[octave], most);
	}
}

void timings_put_histograms(struct timings *timings, enum timing_group group)
{
	bool all = timings->report->request->histograms;

	array_for_each(timing, &timings->all) {
		if (timing->group != group ||
		    timing->timed.count < (all ? 1 : FEWEST_DRAWN))
			continue;
		text_histogram(timings->report, timing);
		if (!all)
			return;
	}
}

static const struct timing *find_longest(const struct timings *timings,
					 enum timing_group group)
{
	const struct timing *longest = NULL;

	array_for_each(timing, &timings->all)
		if (timing->group == group &&
		    (!longest || timing->max_ns > longest->max_ns))
			longest = timing;
	return longest;
}

size_t timings_put_table(struct timings *timings, enum timing_group group,
			 size_t rows)
{
	const struct timing *longest = rows ? find_longest(timings, group) :
					      NULL;
	struct report_table table = {};
	size_t place = 0, folded = 0;

	table_titles(&table, groups[group].title, "count", "errors", "total",
		     "median", "99%", "99.9%", "longest", "at", NULL);
	array_for_each(timing, &timings->all) {
		if (timing->group != group)
			continue;
		if (place++ < rows || timing->leads || timing == longest)
			text_timing(&table, timings->report->model, timing);
		else
			folded++;
	}
	table_print(&table, &timings->report->out);
	return folded;
}
