// SPDX-License-Identifier: MIT
/* For each of the first late threads: how often, why, and what to change. */
#include "viewer/report/html/page.h"

#define MOST_CARDS 3
#define MOST_CAUSES 4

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
		text_printf(out, "every %s, ",
			    html_name_of(text_period, period_ns));
	if (worst)
		text_printf(out, "<a href=\"#worst-%zu\">",
			    html_worst_number(&page->worst, worst));
	text_add(out, "worst ");
	html_write_group_worst(out, &page->run, group);
	text_printf(out, "%s)</span>\n", worst ? "</a>" : "");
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

size_t html_write_cards(struct html_page *page)
{
	struct html_room room = html_room_of(&page->out, HTML_CARDS_BYTES);
	size_t count = 0;

	array_for_each(cycle, &page->worst.cycles) {
		if (!cycle->group || cycle->rank || count == MOST_CARDS)
			continue;
		write_card(page, cycle, !count);
		count += html_room_keep(&room);
	}
	return count;
}
