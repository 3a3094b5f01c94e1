// SPDX-License-Identifier: MIT
/* The tree of parts, pruned to what is worth reading, and laid out in a table. */
#include "viewer/text/why/phrase.h"

/* Inner parts that are under one in this many of the whole share a line. */
#define DETAIL_SHARE 25
#define DIGITS 1000

struct time_unit {
	s64 ns;
	const char *name;
};

static struct time_unit unit_of(const struct explanation *explanation)
{
	s64 ns = interval_ns(explanation->time);

	if (ns < NSEC_PER_MSEC)
		return (struct time_unit){ NSEC_PER_USEC, "us" };
	return ns < 10 * NSEC_PER_SEC ?
		       (struct time_unit){ NSEC_PER_MSEC, "ms" } :
		       (struct time_unit){ NSEC_PER_SEC, "s" };
}

static bool is_detailed(const struct explanation *explanation,
			const struct part *part)
{
	return part->ns >= interval_ns(explanation->time) / DETAIL_SHARE;
}

/* Whether @part's children would only repeat it. */
static bool says_it_all(const struct parts *parts, const struct part *part)
{
	const struct part *child;

	if (!part->children.count)
		return true;
	child = part_child(parts, part, 0);
	if (child->finding.is.reason == REASON_CALL)
		return child->finding.is.id == UNKNOWN_32 &&
		       child->ns >= part->ns - part->ns / 10;
	return part->children.count == 1 &&
	       child->finding.is.reason == REASON_RUNNING &&
	       child->finding.is.task == part->finding.is.task &&
	       !child->places.count;
}

static s64 usual_of(const struct explanation *explanation,
		    const struct part *part)
{
	return explanation->compared ? parts_like(&explanation->usual, part) :
				       NO_TIME;
}

static void add_line(struct answer *answer, const struct part *part,
		     s64 usual_ns, int depth)
{
	struct text text = { .ascii = answer->ascii };

	if (part->finding.is.task != answer->explanation->task &&
	    part->finding.is.reason != REASON_CALL) {
		text_explained_task(&text, answer->explanation,
				    part->finding.is.task);
		text_char(&text, ' ');
	}
	text_part(&text, answer, part, NO_TIME);
	*array_push(&answer->lines) = (struct answer_line){
		part,	  (char *)text_string(&text),	   part->ns,
		usual_ns, .cause = part->finding.is.cause, .depth = depth
	};
}

static void add_children(struct answer *answer, const struct part *parent,
			 int depth)
{
	const struct explanation *explanation = answer->explanation;
	const struct parts *parts = &explanation->parts;
	size_t count = parent->children.count, shown = 0;
	s64 rest_ns = parent->ns;

	if (says_it_all(parts, parent) ||
	    !is_detailed(explanation, part_child(parts, parent, 0)))
		return;
	for (; shown < count; shown++) {
		const struct part *part = part_child(parts, parent, shown);

		if (!is_detailed(explanation, part) && shown < count - 1)
			break;
		add_line(answer, part, usual_of(explanation, part), depth);
		add_children(answer, part, depth + 1);
		rest_ns -= part->ns;
	}
	if (shown < count)
		*array_push(&answer->lines) = (struct answer_line){
			NULL,
			new_string("%zu smaller parts", count - shown),
			rest_ns,
			NO_TIME,
			.cause = part_child(parts, parent, shown)
					 ->finding.is.cause,
			.depth = depth,
		};
}

static void add_cause(struct answer *answer, const struct part *cause)
{
	const struct part *part =
		cause->children.count == 1 ?
			part_child(&answer->explanation->parts, cause, 0) :
			cause;

	add_line(answer, part, usual_of(answer->explanation, cause), 0);
	add_children(answer, part, 1);
}

/* Rounds running totals, not the lines, so that no error builds up. */
static void round_lines(struct answer *answer)
{
	s64 step = unit_of(answer->explanation).ns / DIGITS;
	s64 sums[MAX_PATH + 1] = {}, usual_sum = 0;

	array_for_each(line, &answer->lines) {
		s64 before = sums[line->depth];

		sums[line->depth + 1] = before;
		sums[line->depth] += line->ns;
		line->shown = (sums[line->depth] + step / 2) / step -
			      (before + step / 2) / step;
		if (line->usual_ns == NO_TIME)
			continue;
		before = line->depth ? 0 : usual_sum;
		line->usual_shown =
			(before + line->usual_ns + step / 2) / step -
			(before + step / 2) / step;
		usual_sum += line->depth ? 0 : line->usual_ns;
	}
}

void answer_write_lines(struct answer *answer)
{
	const struct parts *parts = &answer->explanation->parts;
	const struct parts *usual = &answer->explanation->usual;

	for (size_t i = 0; i < parts->all.at->children.count; i++)
		add_cause(answer, part_child(parts, parts->all.at, i));
	for (size_t i = 0;
	     usual->all.count && i < usual->all.at->children.count; i++) {
		const struct part *cause = part_child(usual, usual->all.at, i);

		if (!parts_like(parts, cause))
			*array_push(&answer->lines) = (struct answer_line){
				NULL, new_string("not this time"), 0, cause->ns,
				.cause = cause->finding.is.cause
			};
	}
	round_lines(answer);
}

size_t answer_rows(const struct answer *answer)
{
	return answer->lines.count + 2;
}

static void text_times(struct text *text, const struct explanation *explanation,
		       const struct answer_line *line)
{
	text_printf(text, "%5" PRId64 ".%03" PRId64, line->shown / DIGITS,
		    line->shown % DIGITS);
	if (line->usual_ns != NO_TIME)
		text_printf(text, "%5" PRId64 ".%03" PRId64,
			    line->usual_shown / DIGITS,
			    line->usual_shown % DIGITS);
	else if (explanation->compared)
		text_printf(text, "%9s", "");
}

static void text_sums(struct text *text, const struct answer *answer)
{
	struct answer_line sums = { .usual_ns = answer->explanation->compared ?
							0 :
							NO_TIME };

	array_for_each(line, &answer->lines) {
		sums.shown += line->depth ? 0 : line->shown;
		sums.usual_shown += line->depth ? 0 : line->usual_shown;
	}
	text_times(text, answer->explanation, &sums);
}

const char *text_answer_row(struct text *text, const struct answer *answer,
			    size_t row)
{
	const struct explanation *explanation = answer->explanation;
	const struct answer_line *line;

	if (!row) {
		text_printf(text, "%9s%s", unit_of(explanation).name,
			    explanation->compared ? "   median  " : "  ");
		return "cause";
	}
	if (row > answer->lines.count) {
		text_sums(text, answer);
		text_add(text, "  ");
		return "in all";
	}
	line = &answer->lines.at[row - 1];
	text_times(text, explanation, line);
	text_printf(text, "  %-10s %*s",
		    line->depth ? "" : cause_name(line->cause), 2 * line->depth,
		    "");
	return line->text;
}
