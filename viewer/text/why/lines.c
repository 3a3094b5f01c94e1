// SPDX-License-Identifier: MIT
/* The tree of parts, pruned to what is worth reading, and laid out in a table. */
#include "viewer/why/explain.h"

/* Parts of parts that are under this share of the whole are put together. */
#define DETAIL_SHARE 25
#define DIGITS 1000

struct unit {
	s64 ns;
	const char *name;
};

static struct unit unit_of(const struct explanation *explanation)
{
	s64 ns = piece_ns(explanation->time);

	if (ns < NSEC_PER_MSEC)
		return (struct unit){ NSEC_PER_USEC, "us" };
	return ns < 10 * NSEC_PER_SEC ? (struct unit){ NSEC_PER_MSEC, "ms" } :
					(struct unit){ NSEC_PER_SEC, "s" };
}

static bool is_detailed(const struct explanation *explanation,
			const struct part *part)
{
	return part->ns >= piece_ns(explanation->time) / DETAIL_SHARE;
}

/* Whether @part's children would only repeat it. */
static bool says_it_all(const struct parts *parts, const struct part *part)
{
	const struct part *child;

	if (!part->children.count)
		return true;
	child = part_child(parts, part, 0);
	if (child->finding.is.reason == FOR_CALL)
		return child->finding.is.id == UNKNOWN_32 &&
		       child->ns >= part->ns - part->ns / 10;
	return part->children.count == 1 &&
	       child->finding.is.reason == FOR_RUNNING &&
	       child->finding.is.task == part->finding.is.task &&
	       !child->places.count;
}

static s64 usual_of(const struct explanation *explanation,
		    const struct part *part)
{
	return explanation->compared ? parts_like(&explanation->usual, part) :
				       NO_TIME;
}

static void add_line(struct explanation *explanation, const struct part *part,
		     s64 usual_ns, int depth)
{
	struct text text = { .ascii = explanation->ascii };

	if (part->finding.is.task != explanation->task &&
	    part->finding.is.reason != FOR_CALL) {
		text_actor(&text, explanation, part->finding.is.task);
		text_char(&text, ' ');
	}
	text_part(&text, explanation, part, NO_TIME);
	*array_push(&explanation->lines) = (struct line){
		part,	  (char *)text_string(&text),	   part->ns,
		usual_ns, .cause = part->finding.is.cause, .depth = depth
	};
}

static void add_children(struct explanation *explanation,
			 const struct part *parent, int depth)
{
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
		add_line(explanation, part, usual_of(explanation, part), depth);
		add_children(explanation, part, depth + 1);
		rest_ns -= part->ns;
	}
	if (shown < count)
		*array_push(&explanation->lines) = (struct line){
			NULL,
			new_string("%zu smaller parts", count - shown),
			rest_ns,
			NO_TIME,
			.cause = part_child(parts, parent, shown)
					 ->finding.is.cause,
			.depth = depth,
		};
}

static void add_cause(struct explanation *explanation, const struct part *cause)
{
	const struct part *part =
		cause->children.count == 1 ?
			part_child(&explanation->parts, cause, 0) :
			cause;

	add_line(explanation, part, usual_of(explanation, cause), 0);
	add_children(explanation, part, 1);
}

/* Rounds running totals, not the lines, so that no error builds up. */
static void round_lines(struct explanation *explanation)
{
	s64 step = unit_of(explanation).ns / DIGITS;
	s64 sums[MAX_PATH + 1] = {}, usual_sum = 0;

	array_for_each(line, &explanation->lines) {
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

void write_lines(struct explanation *explanation)
{
	const struct parts *parts = &explanation->parts;
	const struct parts *usual = &explanation->usual;

	for (size_t i = 0; i < parts->all.at->children.count; i++)
		add_cause(explanation, part_child(parts, parts->all.at, i));
	for (size_t i = 0;
	     usual->all.count && i < usual->all.at->children.count; i++) {
		const struct part *cause = part_child(usual, usual->all.at, i);

		if (!parts_like(parts, cause))
			*array_push(&explanation->lines) = (struct line){
				NULL, new_string("not this time"), 0, cause->ns,
				.cause = cause->finding.is.cause
			};
	}
	round_lines(explanation);
}

size_t explanation_rows(const struct explanation *explanation)
{
	return explanation->lines.count + 2;
}

static void text_times(struct text *text, const struct explanation *explanation,
		       const struct line *line)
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

static void text_sums(struct text *text, const struct explanation *explanation)
{
	struct line sums = { .usual_ns = explanation->compared ? 0 : NO_TIME };

	array_for_each(line, &explanation->lines) {
		sums.shown += line->depth ? 0 : line->shown;
		sums.usual_shown += line->depth ? 0 : line->usual_shown;
	}
	text_times(text, explanation, &sums);
}

const char *text_explanation_row(struct text *text,
				 const struct explanation *explanation,
				 size_t row)
{
	const struct line *line;

	if (!row) {
		text_printf(text, "%9s%s", unit_of(explanation).name,
			    explanation->compared ? "   median  " : "  ");
		return "cause";
	}
	if (row > explanation->lines.count) {
		text_sums(text, explanation);
		text_add(text, "  ");
		return "in all";
	}
	line = &explanation->lines.at[row - 1];
	text_times(text, explanation, line);
	text_printf(text, "  %-10s %*s",
		    line->depth ? "" : cause_name(line->cause), 2 * line->depth,
		    "");
	return line->text;
}
