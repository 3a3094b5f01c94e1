// SPDX-License-Identifier: MIT
/* The first screen: the verdict on the whole run, and its doubts. */
#include "viewer/report/html/page.h"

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

static void text_flaws(struct text *text, const struct whole_run *run)
{
	size_t empty = 0;

	text_run_flaws(text, run);
	array_for_each(part, &run->parts)
		empty += html_part_lacks_cycles(run, part);
	if (empty && run->threads.count)
		text_printf(text, "%sNo cycle was found in %s of the logs.",
			    text->count ? " " : "", html_count(empty));
}

static struct html_totals totals_of(const struct whole_run *run)
{
	struct html_totals totals = {
		.flaws = html_escaped_output(html_escape_prose, text_flaws, run)
	};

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

void html_write_summary(struct html_page *page)
{
	struct html_totals totals = totals_of(&page->run);
	size_t rest;

	write_banners(page, &totals);
	rest = totals.threads[LATE] - html_write_cards(page);
	if (rest)
		text_printf(&page->out,
			    "<p class=\"over\">%s more thread%s late.</p>\n",
			    html_count(rest), rest == 1 ? " was" : "s were");
}
