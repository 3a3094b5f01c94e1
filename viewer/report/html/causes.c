// SPDX-License-Identifier: MIT
/* Where a thread's time went: its late cycles by cause, and the stages of its chain. */
#include "viewer/report/html/page.h"

#define MOST_GROUPS 20

void html_write_cause(struct text *out, const struct tail_group *group)
{
	text_printf(out, "<b>%s</b>%s%s", html_name(tail_group_name(group)),
		    *group->words ? ": " : "", html_prose(group->words));
	if (group->inferred >= group->incidents)
		text_add(out, " (inferred)");
	else if (group->inferred)
		text_printf(out, " (inferred for %s)",
			    html_count(group->inferred));
}

void html_write_group_worst(struct text *out, const struct whole_run *run,
			    const struct tail_group *group)
{
	text_printf(out, "%s%s", html_at_least(&group->worst),
		    html_duration(group->worst_ns));
	if (group->worst.measure != run->options.measure)
		text_printf(out, " of %s",
			    html_measure_name(group->worst.measure));
}

static void write_group(struct text *out, const struct html_page *page,
			const struct run_thread *thread,
			const struct tail_group *group)
{
	const struct html_explained *worst =
		html_worst_find(&page->worst, thread, group);
	s64 period_ns = run_group_period_ns(thread, group);

	text_printf(
		out,
		"<tr><td class=\"n\">%s<td class=\"share\"><i style=\"width:%.1f%%\"></i><td class=\"wide\">",
		html_count(group->cycles),
		100 * (double)group->cycles / (double)thread->late);
	html_write_cause(out, group);
	text_printf(out, "<td class=\"n\">%s%s<td class=\"n\">",
		    period_ns ? "every " : "–",
		    period_ns ? html_name_of(text_period, period_ns) : "");
	html_write_group_worst(out, &page->run, group);
	text_add(out, "<td class=\"at\">");
	if (worst)
		text_printf(out, "<a href=\"#worst-%zu\">",
			    html_worst_number(&page->worst, worst));
	text_printf(out, "%s%s\n",
		    html_prose_of(text_run_place, &page->run, &group->worst),
		    worst ? "</a>" : "");
}

void html_write_tail(struct text *out, const struct html_page *page,
		     const struct run_thread *thread)
{
	size_t count = thread->tail.groups.count;
	u64 rest = thread->late;

	text_add(
		out,
		"<h4>Late cycles by cause</h4>\n<div class=\"scroll\"><table class=\"tail\"><thead><tr><th class=\"n\">cycles<th class=\"share\">"
		"<th>cause, culprit and code<th class=\"n\">recurs<th class=\"n\">worst<th class=\"at\">at</thead>\n");
	for (size_t i = 0; i < MIN(count, MOST_GROUPS); i++) {
		write_group(out, page, thread, thread->tail.groups.at[i]);
		rest -= thread->tail.groups.at[i]->cycles;
	}
	text_add(out, "</table></div>\n");
	if (count > MOST_GROUPS)
		text_printf(
			out,
			"<p class=\"left-out\">Left out: %s more cause%s, with %s late cycle%s of up to %s. <code>rtview cycles --json</code> lists them all.</p>\n",
			html_count(count - MOST_GROUPS),
			html_plural(count - MOST_GROUPS), html_count(rest),
			html_plural(rest),
			html_duration(
				thread->tail.groups.at[MOST_GROUPS]->worst_ns));
}

static void write_share(struct text *out, int per_mille)
{
	if (per_mille < 0)
		text_add(out, "<td class=\"n\">–<td class=\"share\">");
	else
		text_printf(
			out,
			"<td class=\"n\">%.1f%%<td class=\"share\"><i style=\"width:%.1f%%\"></i>",
			per_mille / 10.0, per_mille / 10.0);
}

static void write_stage(struct text *out, const struct stages *stages,
			const struct stage *stage)
{
	s64 usual_ns = stage->kind == STAGE_QUEUED ?
			       NO_TIME :
			       stages_usual_ns(stages, stage);

	text_printf(out, "<tr><td class=\"wide\">%s%s%s<td class=\"n\">%s",
		    html_name_of(text_stage, stage),
		    stage->kind == STAGE_QUEUED ? " behind an earlier cycle" :
						  "",
		    stage->is_inferred ? " (inferred)" : "",
		    usual_ns == NO_TIME ? "–" : html_duration(usual_ns));
	write_share(out, stages_share(stages, stage, OF_USUAL));
	text_printf(out, "<td class=\"n\">%s", html_duration(stage->worst_ns));
	write_share(out, stages_share(stages, stage, OF_LATE));
	text_char(out, '\n');
}

void html_write_stages(struct text *out, const struct run_thread *thread)
{
	const struct stages *stages = &thread->stages;

	text_add(
		out,
		"<h4>The response, by stage of the chain that wakes it</h4>\n<div class=\"scroll\"><table class=\"stages\"><thead><tr><th>stage"
		"<th class=\"n\">usual<th class=\"n\">share<th class=\"share\"><th class=\"n\">worst<th class=\"n\">share when late<th class=\"share\"></thead>\n");
	array_for_each(stage, &stages->all)
		write_stage(out, stages, stage);
	text_add(out, "</table></div>\n");
	if (thread->late > stages->cycles[OF_LATE])
		text_printf(
			out,
			"<p class=\"left-out\">Left out: %s of the late cycles, whose chain is unknown.</p>\n",
			html_count(thread->late - stages->cycles[OF_LATE]));
}
