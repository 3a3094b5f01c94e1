// SPDX-License-Identifier: MIT
/* The first screen: was it late, how often, why, and what to change. */
#include "viewer/report/html/page.h"

#define MOST_CARDS 3
#define MOST_CAUSES 4
#define MOST_DOUBTS 3

struct html_totals {
	u64 cycles;
	u64 late;
	size_t threads[LATE + 1]; /* by their lateness */
	struct html_prose flaws;
};

static const char *const tones[] = { [NOT_LATE] = "is-fine",
				     [CANNOT_TELL] = "is-doubt",
				     [LATE] = "is-late" };

const char *html_badge(enum lateness lateness)
{
	static const char *const badges[] = {
		[NOT_LATE] = "<span class=\"badge is-fine\">✓ not late</span>",
		[CANNOT_TELL] =
			"<span class=\"badge is-doubt\">? cannot tell</span>",
		[LATE] = "<span class=\"badge is-late\">✗ late</span>",
	};

	return badges[lateness];
}

static struct html_totals totals_of(const struct whole_run *run)
{
	struct html_totals totals = { .flaws = html_escaped_output(
					      html_escape_prose, text_run_flaws,
					      run) };

	array_for_each(thread, &run->threads) {
		totals.cycles += (*thread)->cycles;
		totals.late += (*thread)->late;
		totals.threads[run_thread_lateness(*thread)]++;
	}
	return totals;
}

static enum lateness lateness_of_run(const struct html_totals *totals)
{
	if (totals->late)
		return LATE;
	return !totals->cycles || totals->threads[CANNOT_TELL] ||
			       *totals->flaws.at ?
		       CANNOT_TELL :
		       NOT_LATE;
}

void html_write_title(struct html_page *page)
{
	static const char *const words[] = {
		[NOT_LATE] = "Not late", [CANNOT_TELL] = "Cannot tell", [LATE] = "Late"
	};
	struct html_totals totals = totals_of(&page->run);

	text_printf(&page->out, "<title>%s: %s</title>\n",
		    words[lateness_of_run(&totals)],
		    html_name(page->run.input.path));
}

static void begin_banner(struct text *out, const char *id,
			 enum lateness lateness)
{
	text_printf(out, "<div id=\"%s\" class=\"banner %s\"><h2>", id,
		    tones[lateness]);
}

static void write_headline(struct text *out, const struct whole_run *run,
			   const struct html_totals *totals)
{
	enum lateness lateness = lateness_of_run(totals);
	size_t threads = run->threads.count;

	begin_banner(out, "verdict", lateness);
	if (lateness == LATE)
		text_printf(out, "✗ Late: %s of %s cycle%s (%s)",
			    html_count(totals->late),
			    html_count(totals->cycles),
			    html_plural(totals->cycles),
			    html_share(totals->late, totals->cycles));
	else if (!totals->cycles)
		text_add(out, "? Cannot tell: there is no cycle to judge");
	else if (lateness == CANNOT_TELL)
		text_printf(
			out,
			"? Cannot tell: none of %s cycle%s is seen to be late, but one may have been",
			html_count(totals->cycles),
			html_plural(totals->cycles));
	else
		text_printf(out, "✓ Not late: none of %s cycle%s",
			    html_count(totals->cycles),
			    html_plural(totals->cycles));
	if (threads > 1 && lateness == LATE)
		text_printf(out, ", in %s of %s threads",
			    html_count(totals->threads[LATE]),
			    html_count(threads));
	else if (threads > 1 && lateness == NOT_LATE)
		text_printf(out, ", in %s threads", html_count(threads));
	text_add(out, "</h2>\n");
}

static void write_rule(struct text *out, const struct run_options *options)
{
	text_add(
		out,
		"<p>A <a href=\"#terms\">cycle</a> is one round of a thread's work. Here it is late if ");
	if (options->max_latency_ns)
		text_printf(out, "it starts over <b>%s</b> after it is due%s",
			    html_duration(options->max_latency_ns),
			    options->deadline_ns ? ", or if " : ".");
	if (options->deadline_ns)
		text_printf(out, "it ends over <b>%s</b> after it is due.",
			    html_duration(options->deadline_ns));
	if (!options->max_latency_ns && !options->deadline_ns)
		text_printf(
			out,
			"%s than the thread's others. <b>No limit was given</b>, so this says nothing of any requirement.",
			options->measure == BY_LATENCY ?
				"it starts unusually later" :
				"it overruns its period or its own deadline, or takes unusually longer");
	text_add(out, "</p>\n");
}

static void write_selection(struct html_page *page)
{
	const struct run_options *options = &page->run.options;
	struct text *out = &page->out;

	if ((options->from || options->to) && page->coverage.has_time)
		text_printf(out,
			    "<p>Only the time from %s to %s is judged.</p>\n",
			    html_seconds(page->coverage.time.from_ns),
			    html_seconds(page->coverage.time.to_ns));
	if (options->cpus) {
		char *list = cpulist_format(options->cpus);

		text_printf(out, "<p>Only cycles on CPU %s are judged.</p>\n",
			    html_name(list));
		free(list);
	}
	if (options->thread)
		text_printf(out, "<p>Only the thread “%s” is judged.</p>\n",
			    html_name(options->thread));
	if (options->marks.span)
		text_printf(out, "<p>Each span “%s” is a cycle.</p>\n",
			    html_name(options->marks.span));
	if (options->marks.begin)
		text_printf(out,
			    "<p>A cycle runs from user event %s to %s.</p>\n",
			    html_name(options->marks.begin),
			    html_name(options->marks.end));
	html_paragraph(out, "choice",
		       html_prose_of(text_run_choice, &page->run));
}

/* Returns whether there are any. */
static bool write_doubts(struct text *out, const struct whole_run *run,
			 const struct html_totals *totals)
{
	size_t count = 0;

	html_paragraph(out, "flaws", totals->flaws.at);
	array_for_each(thread, &run->threads)
		if ((*thread)->doubt && count++ < MOST_DOUBTS)
			text_printf(out, "<p><b>%s:</b> %s</p>\n",
				    html_name_of(text_run_thread, *thread),
				    html_prose_of(text_run_doubt, run,
						  *thread));
	if (count > MOST_DOUBTS)
		text_printf(out, "<p>There is doubt of %s more thread%s.</p>\n",
			    html_count(count - MOST_DOUBTS),
			    html_plural(count - MOST_DOUBTS));
	return count || *totals->flaws.at;
}

/* An all-clear must say what it does not cover. */
static void write_exceptions(struct text *out, const struct whole_run *run)
{
	size_t count = 0;

	array_for_each(entry, &run->threads) {
		const struct run_thread *thread = *entry;
		struct html_prose remarks = html_escaped_output(
			html_escape_prose, text_run_remarks, run, thread);

		if (*remarks.at && count++ < MOST_DOUBTS)
			text_printf(out, "<p><b>%s:</b> %s</p>\n",
				    html_name_of(text_run_thread, thread),
				    remarks.at);
	}
	if (count > MOST_DOUBTS)
		text_printf(
			out,
			"<p>There are such remarks on %s more thread%s.</p>\n",
			html_count(count - MOST_DOUBTS),
			html_plural(count - MOST_DOUBTS));
}

static void write_banners(struct html_page *page,
			  const struct html_totals *totals)
{
	struct text *out = &page->out, doubts = {};
	bool has_doubts = write_doubts(&doubts, &page->run, totals);

	write_headline(out, &page->run, totals);
	if (!totals->late)
		text_add(out, text_string(&doubts));
	write_rule(out, &page->run.options);
	write_selection(page);
	if (!totals->late)
		write_exceptions(out, &page->run);
	text_add(out, "</div>\n");
	if (totals->late && has_doubts) {
		begin_banner(out, "doubts", CANNOT_TELL);
		text_printf(out, "? More may have been late</h2>\n%s</div>\n",
			    text_string(&doubts));
	}
	text_free(&doubts);
}

static void write_cause(struct html_page *page, const struct run_thread *thread,
			const struct tail_group *group)
{
	const struct html_explained *worst =
		html_worst_find(&page->worst, thread, group);
	s64 period_ns = run_group_period_ns(thread, group);
	struct text *out = &page->out;

	text_printf(out, "<li>%s × ", html_count(group->cycles));
	html_write_cause(out, group);
	text_add(out, " <span class=\"small\">(");
	if (period_ns)
		text_printf(out, "every %s, ", html_duration(period_ns));
	if (worst)
		text_printf(out, "<a href=\"#worst-%zu\">",
			    html_worst_number(&page->worst, worst));
	text_printf(out, "worst %s%s%s)</span>\n", html_at_least(&group->worst),
		    html_duration(group->worst_ns), worst ? "</a>" : "");
}

static void write_causes(struct html_page *page,
			 const struct run_thread *thread)
{
	size_t count = thread->tail.groups.count;
	struct text *out = &page->out;
	u64 rest = thread->late;

	text_add(out, "<dt>Why<dd><ul>");
	for (size_t i = 0; i < MIN(count, MOST_CAUSES); i++) {
		write_cause(page, thread, thread->tail.groups.at[i]);
		rest -= thread->tail.groups.at[i]->cycles;
	}
	if (count > MOST_CAUSES)
		text_printf(out, "<li>%s more, with %s other cause%s\n",
			    html_count(rest), html_count(count - MOST_CAUSES),
			    html_plural(count - MOST_CAUSES));
	text_add(out, "</ul>\n");
}

/* The best advice for each of the causes that are listed. */
static void write_advice(struct html_page *page,
			 const struct run_thread *thread)
{
	struct text list = {};

	array_for_each(cycle, &page->worst.cycles)
		if (cycle->thread == thread && cycle->rank < MOST_CAUSES &&
		    cycle->best_advice.count &&
		    !strstr(text_string(&list),
			    text_string(&cycle->best_advice)))
			text_printf(&list, "<li>%s\n",
				    text_string(&cycle->best_advice));
	if (list.count)
		text_printf(&page->out, "<dt>What to change<dd><ol>%s</ol>\n",
			    text_string(&list));
	text_free(&list);
}

static void write_plot(struct html_page *page,
		       const struct html_explained *worst)
{
	struct html_plot plot =
		html_plot_of(page, worst->thread, worst->place.measure);

	text_add(&page->out, "<div>");
	html_plot_over_time(&page->out, &plot);
	html_plot_legend(&page->out, &plot);
	text_add(&page->out, "</div>");
}

static void write_card(struct html_page *page, struct html_explained *worst,
		       bool with_plot)
{
	size_t number = html_worst_number(&page->worst, worst);
	const struct run_thread *thread = worst->thread;
	struct text *out = &page->out;

	text_add(out, "<div class=\"card\">");
	html_write_thread_heading(out, thread);
	text_printf(out, "<dl><dt>How often<dd><b>%s</b> in %s (%s)\n",
		    html_name_of(text_run_verdict, &page->run, thread),
		    html_name_of(text_run_cycles, thread),
		    html_share(thread->late, thread->cycles));
	write_causes(page, thread);
	text_printf(
		out,
		"<dt>The worst<dd>%s <a href=\"#worst-%zu\">See timeline %zu.</a>\n",
		text_string(&worst->verdict), number, number);
	write_advice(page, thread);
	text_add(out, "</dl>");
	if (with_plot)
		write_plot(page, worst);
	text_add(out, "</div>\n");
}

void html_write_summary(struct html_page *page)
{
	struct html_totals totals = totals_of(&page->run);
	struct html_room room;
	size_t cards = 0;

	write_banners(page, &totals);
	room = html_room_of(&page->out, HTML_CARDS_BYTES);
	array_for_each(cycle, &page->worst.cycles) {
		if (!cycle->group || cycle->rank || cards == MOST_CARDS)
			continue;
		write_card(page, cycle, !cards);
		cards += html_room_keep(&room);
	}
	if (cards < totals.threads[LATE])
		text_printf(&page->out,
			    "<p class=\"over\">%s more thread%s late.</p>\n",
			    html_count(totals.threads[LATE] - cards),
			    totals.threads[LATE] - cards == 1 ? " was" :
								"s were");
}
