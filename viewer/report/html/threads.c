// SPDX-License-Identifier: MIT
/* The table of all threads, and each thread's section. */
#include "viewer/report/html/page.h"

#include "viewer/text/describe.h"

#define MOST_LISTED 128
#define MOST_PLOTTED 12

static const enum cycle_measure measures[] = { BY_LATENCY, BY_RESPONSE };

static s64 limit_of(const struct whole_run *run,
		    const struct run_thread *thread, enum cycle_measure measure)
{
	return measure == BY_LATENCY ? run->options.max_latency_ns :
				       thread->deadline_ns;
}

void html_write_thread_heading(struct text *out,
			       const struct run_thread *thread)
{
	text_printf(out, "<h3>%s <span class=\"small\">%s</span> %s</h3>\n",
		    html_name_of(text_run_thread, thread),
		    html_name_of(text_policy, thread->policy, thread->prio),
		    html_badge(run_thread_lateness(thread)));
}

static void write_count(struct text *out, u64 count, const char *class)
{
	text_printf(out, "<td class=\"n %s\">%s", count ? class : "",
		    html_count(count));
}

static void write_length(struct text *out, struct run_times *times,
			 unsigned int per_mille, s64 limit_ns)
{
	s64 ns;

	if (!times->all.count) {
		text_add(out, "<td class=\"n\">–");
		return;
	}
	ns = per_mille == 1000 ? times->all.max_ns :
				 histogram_percentile(&times->all, per_mille);
	text_printf(out, "<td class=\"n%s\">%s%s",
		    limit_ns && ns > limit_ns ? " over" : "",
		    ns == times->all.max_ns ? html_at_least(&times->longest) :
					      "",
		    html_duration(ns));
}

static void write_row(struct html_page *page, size_t at)
{
	struct run_thread *thread = page->run.threads.at[at];
	struct text *out = &page->out;

	text_printf(out, "<tr><td class=\"w\">%s<td class=\"wide\">",
		    html_badge(run_thread_lateness(thread)));
	if (at < page->plotted)
		text_printf(out, "<a href=\"#thread-%zu\">", at + 1);
	text_printf(out, "%s%s<td class=\"w minor\">%s<td class=\"n minor\">%s",
		    html_name_of(text_run_thread, thread),
		    at < page->plotted ? "</a>" : "",
		    html_name_of(text_policy, thread->policy, thread->prio),
		    thread->period_ns ? html_duration(thread->period_ns) : "–");
	write_count(out, thread->cycles, "");
	write_count(out, thread->late, "over");
	write_count(out, thread->unknown, "unsure");
	for (size_t i = 0; i < ARRAY_SIZE(measures); i++) {
		s64 limit_ns = limit_of(&page->run, thread, measures[i]);

		write_length(out, &thread->times[measures[i]], 500, limit_ns);
		write_length(out, &thread->times[measures[i]], 1000, limit_ns);
	}
	text_char(out, '\n');
}

/* Says how many threads from number @first on have no @what. */
static void write_rest(struct text *out, const struct whole_run *run,
		       size_t first, const char *what, const char *cure)
{
	size_t counts[LATE + 1] = {}, rest = run->threads.count - first;

	for (size_t i = first; i < run->threads.count; i++)
		counts[run_thread_lateness(run->threads.at[i])]++;
	if (rest)
		text_printf(
			out,
			"<p class=\"left-out\">Left out: the %s of %s more thread%s, with %s late and %s in doubt. %s</p>\n",
			what, html_count(rest), html_plural(rest),
			html_count(counts[LATE]),
			html_count(counts[CANNOT_TELL]), cure);
}

void html_write_thread_table(struct html_page *page)
{
	struct text *out = &page->out;
	struct html_room room;
	size_t at = 0;

	text_add(
		out,
		"<div class=\"scroll\"><table id=\"thread-table\"><thead><tr><th rowspan=\"2\">verdict<th rowspan=\"2\">thread"
		"<th rowspan=\"2\" class=\"minor\">priority<th rowspan=\"2\" class=\"n minor\">period<th colspan=\"3\">cycles"
		"<th colspan=\"2\">latency: due to start<th colspan=\"2\">response: due to end\n"
		"<tr><th class=\"n\">all<th class=\"n\">late<th class=\"n\">unknown"
		"<th class=\"n\">median<th class=\"n\">worst<th class=\"n\">median<th class=\"n\">worst</thead>\n");
	room = html_room_of(out, HTML_TABLE_BYTES);
	for (; at < MIN(page->run.threads.count, MOST_LISTED); at++) {
		write_row(page, at);
		if (!html_room_keep(&room))
			break;
	}
	text_add(out, "</table></div>\n");
	write_rest(out, &page->run, at, "rows",
		   "<code>rtview cycles</code> lists them all.");
}

struct html_plot html_plot_of(const struct html_page *page,
			      const struct run_thread *thread,
			      enum cycle_measure measure)
{
	bool shows_period = measure == BY_RESPONSE && thread->keeps_period;

	return (struct html_plot){ &page->cycles.at[thread->number],
				   &page->coverage, measure,
				   limit_of(&page->run, thread, measure),
				   shows_period ? thread->period_ns : 0 };
}

static void write_plots(struct text *out, const struct html_page *page,
			const struct run_thread *thread)
{
	struct html_plot plot;

	for (size_t i = 0; i < ARRAY_SIZE(measures); i++) {
		plot = html_plot_of(page, thread, measures[i]);
		if (!thread->times[measures[i]].all.count)
			continue;
		text_add(out, "<div class=\"plots\">");
		html_plot_over_time(out, &plot);
		html_plot_histogram(out, &plot);
		text_add(out, "</div>\n");
	}
	html_plot_legend(out, &plot);
}

static void write_figures(struct text *out, const struct whole_run *run,
			  struct run_thread *thread)
{
	static const unsigned int per_mille[] = { 500, 990, 999, 1000 };

	text_add(
		out,
		"<div class=\"scroll\"><table class=\"figures\"><thead><tr><th><th class=\"n minor\">least<th class=\"n\">median<th class=\"n\">99%"
		"<th class=\"n\">99.9%<th class=\"n\">worst<th class=\"at\">at</thead>\n");
	for (size_t i = 0; i < ARRAY_SIZE(measures); i++) {
		struct run_times *times = &thread->times[measures[i]];

		if (!times->all.count)
			continue;
		text_printf(out,
			    "<tr><th class=\"w\">%s<td class=\"n minor\">%s",
			    html_measure_name(measures[i]),
			    html_duration(times->min_ns));
		for (size_t j = 0; j < ARRAY_SIZE(per_mille); j++)
			write_length(out, times, per_mille[j],
				     limit_of(run, thread, measures[i]));
		text_printf(out, "<td class=\"at\">%s\n",
			    html_prose_of(text_run_place, run,
					  &times->longest));
	}
	text_add(out, "</table></div>\n");
}

static void write_thread(struct text *out, struct html_page *page, size_t at)
{
	struct run_thread *thread = page->run.threads.at[at];
	const struct whole_run *run = &page->run;

	text_printf(out, "<article id=\"thread-%zu\">", at + 1);
	html_write_thread_heading(out, thread);
	text_printf(out, "<p>%s: %s.</p>\n",
		    html_name_of(text_run_cycles, thread),
		    html_name_of(text_run_verdict, run, thread));
	html_paragraph(out, "doubt",
		       html_prose_of(text_run_doubt, run, thread));
	if (thread->times[BY_RESPONSE].all.count) {
		write_plots(out, page, thread);
		write_figures(out, run, thread);
	}
	if (thread->late)
		html_write_tail(out, page, thread);
	if (stages_are_shown(&thread->stages, thread->cycles))
		html_write_stages(out, thread);
	html_paragraph(out, "small",
		       html_prose_of(text_run_remarks, run, thread));
	text_add(out, "</article>\n");
}

void html_write_threads(struct html_page *page, struct text *out)
{
	struct html_room room = html_room_of(out, HTML_THREADS_BYTES);

	for (; page->plotted < MIN(page->run.threads.count, MOST_PLOTTED);
	     page->plotted++) {
		write_thread(out, page, page->plotted);
		if (!html_room_keep(&room))
			break;
	}
	write_rest(out, &page->run, page->plotted, "plots",
		   "<code>rtview report --thread TID</code> plots any one.");
}
