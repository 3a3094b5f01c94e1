// SPDX-License-Identifier: MIT
#include "viewer/report/html/explained.h"

#include "viewer/report/html/series.h"
#include "viewer/report/html/timeline.h"
#include "viewer/text/why/where_text.h"
#include "viewer/why/causes.h"

#define BREAKDOWN_BYTES 7000
#define ADVICE_BYTES 4000
#define STACKS_BYTES 12000
#define NOTES_BYTES 4000
#define DEEPEST_INDENT 6

static void write_timeline(struct html_explained *explained,
			   const struct run_options *options,
			   const struct html_sources *sources)
{
	const struct explanation *original = sources->original;
	const struct chain *chain = &original->chains[0];
	struct html_timeline timeline = {
		sources->shown,
		&explained->place.cycle,
		explained->thread->times[BY_LATENCY].all.count,
		explained->place.measure == BY_LATENCY ?
			options->max_latency_ns :
			explained->thread->deadline_ns,
	};

	if (explained->group && blamed_finding(original))
		timeline.cause = chain->links[chain_length(chain) - 1];
	html_timeline_draw(&explained->details, &timeline);
}

static void begin_breakdown(struct text *out, bool has_usual)
{
	text_printf(
		out,
		"<h4>Where the time went</h4>\n<table class=\"breakdown\"><thead><tr><th class=\"n\">this cycle%s<th class=\"share\"><th>cause</thead>\n",
		has_usual ? "<th class=\"n\">median" : "");
}

static void write_line(struct text *out, const struct explanation *explanation,
		       const struct answer_line *line)
{
	double whole_ns = (double)MAX(interval_ns(explanation->time), 1);

	text_printf(out, "<tr%s><td class=\"n\">%s",
		    line->depth ? " class=\"inner\"" : "",
		    html_duration(line->ns));
	if (explanation->compared)
		text_printf(out, "<td class=\"n\">%s",
			    line->usual_ns == NO_TIME ?
				    "" :
				    html_duration(line->usual_ns));
	text_printf(out, "<td class=\"share\"><i style=\"width:%.1f%%\"></i>",
		    100 * (double)line->ns / whole_ns);
	if (line->depth)
		text_printf(out, "<td style=\"padding-left:%dem\">↳ ",
			    MIN(line->depth, DEEPEST_INDENT));
	else
		text_printf(out, "<td><b>%s:</b> ", cause_name(line->cause));
	text_printf(out, "%s\n", html_prose(line->text));
}

static void end_breakdown(struct text *out,
			  const struct explanation *explanation)
{
	text_printf(out, "<tr class=\"sum\"><td class=\"n\">%s",
		    html_duration(interval_ns(explanation->time)));
	if (explanation->compared)
		text_printf(out, "<td class=\"n\">%s",
			    html_duration(explanation_usual_ns(explanation)));
	text_add(out, "<td class=\"share\"><td>in all\n</table>\n");
}

/* This, and the others that return a bool, give false if they left something out. */
static bool write_breakdown(struct text *out, const struct answer *answer)
{
	struct html_room room;
	bool fits = true;

	begin_breakdown(out, answer->explanation->compared);
	room = html_room_of(out, BREAKDOWN_BYTES);
	for (size_t i = 0; fits && i < answer->lines.count; i++) {
		write_line(out, answer->explanation, &answer->lines.at[i]);
		fits = html_room_keep(&room);
	}
	end_breakdown(out, answer->explanation);
	return fits;
}

static void write_one_advice(struct text *out,
			     const struct answer_advice *advice)
{
	text_add(out, html_prose(advice->text));
	if (advice->command)
		text_printf(out, " <code>%s</code>",
			    html_prose(advice->command));
	if (advice->call)
		text_printf(out, " <code>%s;</code>", html_prose(advice->call));
}

static bool write_advice(struct text *out, const struct answer *answer)
{
	struct html_room room;
	bool fits = true;

	if (!answer->advice.count)
		return true;
	text_add(out,
		 "<h4>What to change, best first</h4>\n<ol class=\"advice\">");
	room = html_room_of(out, ADVICE_BYTES);
	for (size_t i = 0; fits && i < answer->advice.count; i++) {
		text_add(out, "<li>");
		write_one_advice(out, &answer->advice.at[i]);
		fits = html_room_keep(&room);
	}
	text_add(out, "</ol>\n");
	return fits;
}

static bool has_note(const struct answer *answer, const char *words)
{
	array_for_each(note, &answer->notes)
		if (!strcmp(*note, words))
			return true;
	return false;
}

/* The notes that spell out a stack are left out, since the stacks are drawn. */
static bool write_notes(struct text *out, const struct answer *answer)
{
	struct answer stacks = { answer->explanation, answer->symbols };
	struct html_room room;
	bool fits = true;

	answer_write_stacks(&stacks);
	text_add(out, "<ul class=\"notes\">");
	room = html_room_of(out, NOTES_BYTES);
	array_for_each(note, &answer->notes) {
		if (!has_note(&stacks, *note))
			text_printf(out, "<li>%s\n", html_prose(*note));
		fits &= html_room_keep(&room);
	}
	text_add(out, "</ul>\n");
	answer_free(&stacks);
	return fits;
}

static bool gives_advice(const struct answer *answer, const char *id)
{
	array_for_each(advice, &answer->advice)
		if (!strcmp(advice->id, id))
			return true;
	return false;
}

/* A redacted log can lead to advice that the whole log rules out. */
static void drop_wrong_advice(struct answer *answer,
			      const struct html_sources *sources)
{
	struct answer original, dropped = {};
	size_t kept = 0;

	answer_write(&original, sources->original, sources->original_symbols,
		     false);
	array_for_each(advice, &answer->advice)
		if (gives_advice(&original, advice->id))
			answer->advice.at[kept++] = *advice;
		else
			*array_push(&dropped.advice) = *advice;
	answer->advice.count = kept;
	answer_free(&dropped);
	answer_free(&original);
}

static bool write_answer(struct html_explained *explained,
			 const struct html_sources *sources)
{
	struct text *out = &explained->details;
	struct answer answer;
	bool fits;

	answer_write(&answer, sources->shown, sources->symbols, false);
	if (sources->shown != sources->original)
		drop_wrong_advice(&answer, sources);
	text_add(&explained->verdict, html_prose(answer.verdict));
	if (answer.advice.count)
		write_one_advice(&explained->best_advice, answer.advice.at);
	text_add(out, "<div class=\"columns\"><div>");
	fits = write_breakdown(out, &answer);
	fits &= write_advice(out, &answer);
	fits &= write_notes(out, &answer);
	text_add(out, "</div>");
	html_stacks_write(out, &answer, STACKS_BYTES);
	text_add(out, "</div>\n");
	answer_free(&answer);
	return fits;
}

/* The words of a redacted log would tell another story, so this has only the sums. */
static void write_causes(struct html_explained *explained,
			 const struct explanation *original)
{
	const struct finding *blamed = blamed_finding(original);
	const struct parts *parts = &original->parts;
	struct text *out = &explained->details;

	text_printf(&explained->verdict, "tid %u %s %s%s, with the cause “%s”",
		    explained->tid,
		    original->untrusted ?
			    "seems, by a clock in doubt, to have taken" :
			    "took",
		    html_cycle_is_cut(&explained->place.cycle) ? "at least " :
								 "",
		    html_duration(interval_ns(original->time)),
		    cause_name(original->cause));
	if (blamed)
		text_printf(&explained->verdict, " and the reason “%s”",
			    html_name_of(text_reason_name, blamed->is.reason));
	if (original->culprit != NO_TASK)
		text_printf(
			&explained->verdict, ". The culprit was tid %u",
			model_task(original->model, original->culprit)->tid);
	text_add(&explained->verdict,
		 ". The details rest on what was redacted.");
	begin_breakdown(out, original->compared);
	for (size_t i = 0; i < parts->all.at->children.count; i++) {
		const struct part *cause = part_child(parts, parts->all.at, i);

		write_line(out, original,
			   &(struct answer_line){
				   cause, "", cause->ns,
				   parts_like(&original->usual, cause),
				   .cause = cause->finding.is.cause });
	}
	end_breakdown(out, original);
}

void html_explained_write(struct html_explained *explained,
			  const struct run_options *options,
			  const struct html_sources *sources)
{
	write_timeline(explained, options, sources);
	if (!sources->agree)
		write_causes(explained, sources->original);
	else if (!write_answer(explained, sources))
		html_paragraph(
			&explained->details, "small",
			"Some of this explanation is left out, for its size. <code>rtview why</code> gives all of it.");
}
