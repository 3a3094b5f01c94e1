// SPDX-License-Identifier: MIT
/* Puts the sections of a report in order. */
#include "viewer/report/html/page.h"

/* The policy lets the page load nothing and run nothing, whatever is in it. */
static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";

static const char terms[] =
	"<section id=\"terms\"><h2>How to read this</h2><dl class=\"facts\">\n"
	"<dt>Cycle<dd>One round of a thread's work, from its release until the thread waits for the next.\n"
	"<dt>Release<dd>The moment at which the cycle is due: a timer's programmed time, or an interrupt. "
	"A thread that another one wakes has that one's release, so the last stage of a pipeline is timed from end to end.\n"
	"<dt>Latency<dd>From the release until the thread starts to run. This is what cyclictest measures.\n"
	"<dt>Response<dd>From the release until the cycle ends.\n"
	"<dt>Unknown<dd>A cycle that the recording lacks, or has only in part, so that it may have been late.\n"
	"<dt>Thread<dd>Each has its name, its id, and a policy and a priority such as FIFO 80. The higher priority runs first.\n"
	"<dt>Plots<dd>Where cycles crowd together, a box spans their shortest and longest. Late ones are drawn apart from the others, "
	"so none is hidden, and one dot may stand for several. Point at a mark for its figures. "
	"Anything under 100 ns is drawn at 100 ns, and us means microseconds.\n"
	"</dl></section>\n";

static void write_header(struct html_page *page)
{
	struct text *out = &page->out;

	text_printf(out, "<header><h1>Real-time report <span>%s</span></h1>\n",
		    html_name(page->run.input.path));
	html_write_provenance(page);
	text_add(out, "<nav>");
	if (page->run.threads.count)
		text_add(out, "<a href=\"#threads\">Threads</a> ");
	if (page->worst.cycles.count)
		text_add(out, "<a href=\"#worst\">Worst cycles</a> ");
	text_add(
		out,
		"<a href=\"#machine\">Machine</a> <a href=\"#terms\">How to read this</a></nav></header>\n");
}

static void write_threads(struct html_page *page)
{
	struct text sections = {};

	html_write_threads(page, &sections);
	text_add(&page->out, "<section id=\"threads\"><h2>Threads</h2>\n");
	html_write_thread_table(page);
	text_printf(&page->out, "%s</section>\n", text_string(&sections));
	text_free(&sections);
}

static void write_explained(struct html_page *page,
			    struct html_explained *cycle)
{
	size_t number = html_worst_number(&page->worst, cycle);
	struct run_thread thread = *cycle->thread;
	struct text *out = &page->out;

	thread.tid = cycle->tid;
	text_printf(out, "<article id=\"worst-%zu\"><h3>%zu. %s: %s %s%s at %s",
		    number, number, html_name_of(text_run_thread, &thread),
		    html_measure_name(cycle->place.measure),
		    html_at_least(&cycle->place),
		    html_duration(cycle_place_length_ns(&cycle->place)),
		    html_prose_of(text_run_place, &page->run, &cycle->place));
	text_printf(out, " %s</h3>\n<p class=\"small\">",
		    html_badge(run_thread_lateness(cycle->thread)));
	if (!cycle->group)
		text_add(out, "The longest cycle that the recording shows.");
	else if (cycle->group->cycles == 1)
		text_add(out, "The only late cycle with this cause.");
	else
		text_printf(out, "The worst of %s late cycles with this cause.",
			    html_count(cycle->group->cycles));
	text_printf(out, "</p>\n<p class=\"says\">%s</p>\n%s</article>\n",
		    text_string(&cycle->verdict), text_string(&cycle->details));
}

static void write_worst(struct html_page *page)
{
	struct text *out = &page->out;
	struct html_room room;
	size_t rest = 0;

	array_for_each(thread, &page->run.threads)
		rest += (*thread)->tail.groups.count;
	text_add(out, "<section id=\"worst\"><h2>Worst cycles</h2>\n");
	room = html_room_of(out, HTML_WORST_BYTES);
	array_for_each(cycle, &page->worst.cycles) {
		write_explained(page, cycle);
		rest -= html_room_keep(&room) && cycle->group;
	}
	if (rest)
		text_printf(
			out,
			"<p class=\"left-out\">Left out: the worst cycle%s of %s more cause%s. <code>rtview why</code> explains any cycle.</p>\n",
			html_plural(rest), html_count(rest), html_plural(rest));
	text_add(out, "</section>\n");
}

void html_write_page(struct html_page *page)
{
	struct text *out = &page->out;

	text_add(out, head);
	html_write_title(page);
	text_printf(out, "<style>\n%s</style></head><body>\n", html_style);
	html_plot_patterns(out);
	write_header(page);
	text_add(out, "<main><section id=\"summary\">\n");
	html_write_summary(page);
	text_add(out, "</section>\n");
	if (page->run.threads.count)
		write_threads(page);
	if (page->worst.cycles.count)
		write_worst(page);
	text_add(out,
		 "<section id=\"machine\"><h2>Machine and recording</h2>\n");
	html_write_machines(page);
	html_write_logs(page);
	text_printf(
		out,
		"</section>\n%s</main>\n<footer><p>Made by rtview " RTMON_VERSION
		", of rtmon. Long names and sentences are cut at “…”.%s</p></footer></body></html>\n",
		terms,
		page->is_redacted ?
			" Names, paths, addresses and stacks are redacted." :
			"");
}
