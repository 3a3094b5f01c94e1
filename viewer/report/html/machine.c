// SPDX-License-Identifier: MIT
/* Where a run is from: its machines' facts, and its logs. */
#include "viewer/report/html/page.h"

#include <time.h>

#include "viewer/report/machine_stats.h"
#include "viewer/text/scheduler.h"

#define MOST_MACHINES 4
#define MOST_LOGS 50

static const struct {
	const char *key;
	const char *title;
} plain_facts[] = {
	{ "host", "Host" },
	{ "kernel", "Kernel" },
	{ "arch", "Architecture" },
	{ "online", "CPUs online" },
	{ "cpus", "CPUs recorded" },
	{ "clocksource", "Clocksource" },
	{ "cmdline", "Kernel options" },
	{ "recorder", "Recorder" },
	{ "tracer", "Tracer" },
	{ "imported", "Imported from" },
	{ "command", "Command" },
	{ "classes", "Classes of events" },
	{ "missing", "Not recorded" },
};

static void text_date(struct text *text, u64 realtime_ns)
{
	time_t seconds = (time_t)(realtime_ns / NSEC_PER_SEC);
	struct tm parts;
	char date[64];

	if (realtime_ns && gmtime_r(&seconds, &parts) &&
	    strftime(date, sizeof(date), "%F %T UTC", &parts))
		text_add(text, date);
}

/* The first log's value, and a sign if another has a different one. */
static void write_shared_fact(struct html_page *page, const char *before,
			      const char *key)
{
	const char *value =
		fact_find(facts_list(&page->run.parts.at->facts), key);
	bool differs = false;

	if (!value)
		return;
	array_for_each(part, &page->run.parts)
		differs |=
			strcmp(fact_find(facts_list(&part->facts), key) ?: "",
			       value) != 0;
	text_printf(&page->out, " · %s%s%s", before, html_name(value),
		    differs ? " and others" : "");
}

void html_write_provenance(struct html_page *page)
{
	struct text *out = &page->out;

	text_printf(
		out, "<p>%s recorded",
		html_duration(page->run.end_ns - page->coverage.unrecorded_ns));
	if (page->coverage.unrecorded_ns)
		text_printf(out, " of %s", html_duration(page->run.end_ns));
	if (page->run.parts.count > 1)
		text_printf(out, ", in %s logs",
			    html_count(page->run.parts.count));
	write_shared_fact(page, "host ", "host");
	write_shared_fact(page, "Linux ", "kernel");
	if (*page->began_ns.at)
		text_printf(out, " · %s",
			    html_name_of(text_date, *page->began_ns.at));
	text_add(out, "</p>\n");
}

/* Makes one fact of the @lines that another report would print, and clears them. */
static void write_lines(struct text *out, const char *title, struct text *lines)
{
	char *rest = (char *)text_string(lines), *line;

	if (*rest)
		text_printf(out, "<dt>%s<dd>", title);
	while ((line = strsep(&rest, "\n")) && *line)
		text_printf(out, "%s<br>\n", html_prose(line));
	text_clear(lines);
}

static char *describe_machine(const struct run_part *part)
{
	const struct log_fact *facts = facts_list(&part->facts);
	struct text out = {}, lines = {};

	for (size_t i = 0; i < ARRAY_SIZE(plain_facts); i++) {
		const char *value = fact_find(facts, plain_facts[i].key);

		if (value)
			text_printf(&out, "<dt>%s<dd>%s\n",
				    plain_facts[i].title, html_prose(value));
	}
	if (*part->omissions)
		text_printf(&out, "<dt>Omissions<dd>%s\n",
			    html_prose(part->omissions));
	text_scheduler(&lines, facts, "");
	write_lines(&out, "Scheduler", &lines);
	machine_stats_put_text(&lines, facts, "");
	write_lines(&out, "Settings", &lines);
	text_free(&lines);
	return (char *)text_string(&out);
}

/* Each line of @facts stands alone, so a list can end after any of them. */
static void write_machine(struct text *out, const char *facts)
{
	struct html_room room;
	bool fits = true;

	text_add(out, "<dl class=\"facts\">");
	room = html_room_of(out, HTML_MACHINE_BYTES / MOST_MACHINES);
	for (size_t size; *facts; facts += size) {
		size = strcspn(facts + 1, "\n") + 1;
		text_bytes(out, facts, size);
		fits = html_room_keep(&room);
		if (!fits)
			break;
	}
	text_add(out, "</dl>\n");
	if (!fits)
		html_paragraph(
			out, "left-out",
			"Left out: more facts. <code>rtview stats</code> gives them.");
}

/* Logs whose facts read alike share one list. */
void html_write_machines(struct html_page *page)
{
	struct {
		char *facts;
		const char *first_path;
		size_t logs;
	} all[MOST_MACHINES + 1] = {};
	struct text *out = &page->out;

	array_for_each(part, &page->run.parts) {
		char *facts = describe_machine(part);
		size_t at = 0;

		while (at < MOST_MACHINES && all[at].facts &&
		       strcmp(all[at].facts, facts) != 0)
			at++;
		if (all[at].logs++) {
			free(facts);
			continue;
		}
		all[at].facts = facts;
		all[at].first_path = part->input->log.path;
	}
	for (size_t at = 0; at < MOST_MACHINES && all[at].facts; at++) {
		if (all[1].facts)
			text_printf(out, "<h4>%s",
				    html_name(all[at].first_path));
		if (all[1].facts && all[at].logs > 1)
			text_printf(out, " and %s more",
				    html_count(all[at].logs - 1));
		text_add(out, all[1].facts ? "</h4>\n" : "");
		write_machine(out, all[at].facts);
	}
	if (all[MOST_MACHINES].logs)
		text_printf(
			out,
			"<p class=\"left-out\">Left out: the facts of %s more log%s, which differ from these.</p>\n",
			html_count(all[MOST_MACHINES].logs),
			html_plural(all[MOST_MACHINES].logs));
	for (size_t at = 0; at <= MOST_MACHINES; at++)
		free(all[at].facts);
}

static void text_flaws(struct text *text, const struct whole_run *run,
		       const struct run_part *part)
{
	const struct run_flaws *flaws = &part->flaws;

	if (flaws->dropped) {
		text_grouped(text, flaws->dropped);
		text_printf(text, " event%s lost, ",
			    html_plural(flaws->dropped));
	} else if (flaws->has_loss) {
		text_add(text, "events lost, ");
	}
	text_add(text, flaws->hides_losses ? "would not show a loss, " : "");
	text_add(text, flaws->is_cut ? "cut short, " : "");
	text_add(text, flaws->is_damaged ? "damaged, " : "");
	text_add(text, flaws->is_partial ? "read only in part, " : "");
	text_add(text, html_part_lacks_cycles(run, part) ? "no cycles, " : "");
	text->count -= text->count ? strlen(", ") : 0;
}

static void write_log(struct html_page *page, const struct run_part *part,
		      const char *flaws)
{
	const struct input_part *input = part->input;

	text_printf(
		&page->out,
		"<tr><td class=\"wide\">%s<td class=\"w\">%s<td class=\"n\">%s<td class=\"n\">%s<td class=\"wide%s\">%s\n",
		html_name(input->log.path),
		html_name_of(
			text_date,
			page->began_ns.at[run_part_number(&page->run, part)]),
		html_seconds(input->start_ns),
		html_duration(input->end_ns - input->start_ns),
		*flaws ? " unsure" : "", *flaws ? flaws : "none");
}

void html_write_logs(struct html_page *page)
{
	struct text *out = &page->out;
	size_t listed = 0, flawed = 0, rest;
	struct html_room room;

	text_add(
		out,
		"<div class=\"scroll\"><table id=\"logs\"><thead><tr><th>log<th>began<th class=\"n\">in the plots at"
		"<th class=\"n\">length<th>flaws</thead>\n");
	room = html_room_of(out, HTML_LOGS_BYTES);
	array_for_each(part, &page->run.parts) {
		struct html_name flaws = html_escaped_output(
			html_escape_name, text_flaws, &page->run, part);

		if (listed < MOST_LOGS)
			write_log(page, part, flaws.at);
		if (listed < MOST_LOGS && html_room_keep(&room))
			listed++;
		else
			flawed += *flaws.at != '\0';
	}
	text_add(out, "</table></div>\n");
	rest = page->run.parts.count - listed;
	if (rest)
		text_printf(
			out,
			"<p class=\"left-out\">Left out of this table, but judged: %s more log%s, %s with flaws.</p>\n",
			html_count(rest), html_plural(rest),
			html_count(flawed));
}
