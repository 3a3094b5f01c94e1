// SPDX-License-Identifier: MIT
/* The tree of parts, pruned to what is worth reading, and laid out in a table. */
#include "viewer/text/why/phrase.h"
#include "viewer/why/causes.h"

/* With its titles, its sums and the verdict, such a table fits a screen of 24. */
#define MOST_LINES 18
#define DIGITS 1000

/* How far a table is pruned. */
struct pruning {
	struct answer *answer;
	size_t most_lines;
	s64 least_ns; /* shorter parts share a line */
	int depth; /* from here on, only the ends of chains are shown */
};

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

/* The index of @part among the links of @chain that a verdict can tell, or -1. */
static int find_link(const struct chain *chain, const struct part *part)
{
	for (size_t i = 0; i < chain->count; i++)
		if (chain->links[i] == part)
			return i < chain_length(chain) ? (int)i : -1;
	return -1;
}

static bool is_detailed(const struct pruning *pruning, const struct part *part)
{
	const struct chain *chains = pruning->answer->explanation->chains;

	return part->ns >= pruning->least_ns ||
	       find_link(&chains[0], part) >= 0 ||
	       find_link(&chains[1], part) >= 0;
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
		       child->ns >= part->ns - part->ns / NEGLIGIBLE_SHARE;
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

/* @between tasks are left out between the line above and this one. */
static void add_line(struct answer *answer, const struct part *part,
		     s64 usual_ns, int depth, size_t between)
{
	struct text text = { .ascii = answer->ascii };
	struct phrase phrase = phrase_of(&text, answer, part, NO_TIME);

	if (between)
		text_printf(&text, "through %zu other task%s, ", between,
			    between == 1 ? "" : "s");
	if (part->finding.is.task != answer->explanation->task &&
	    part->finding.is.reason != REASON_CALL) {
		text_explained_task(&text, answer->explanation,
				    part->finding.is.task);
		text_char(&text, ' ');
	}
	phrase_add_part(&phrase);
	*array_push(&answer->lines) = (struct answer_line){
		part,	  (char *)text_string(&text),	   part->ns,
		usual_ns, .cause = part->finding.is.cause, .depth = depth
	};
}

/* Adds a line that stands for several parts, and takes @text over. */
static void add_sum(struct answer *answer, char *text, s64 ns, enum cause cause,
		    int depth)
{
	*array_push(&answer->lines) =
		(struct answer_line){ NULL,    text,	       ns,
				      NO_TIME, .cause = cause, .depth = depth };
}

/* Adds up the leaves under @part by their cause, but for those under @shown. */
static void sum_ends(const struct parts *parts, const struct part *part,
		     const struct part *const shown[2], s64 *sums)
{
	if (part == shown[0] || part == shown[1])
		return;
	if (!part->children.count)
		sums[part->finding.is.cause] += part->ns;
	for (size_t i = 0; i < part->children.count; i++)
		sum_ends(parts, part_child(parts, part, i), shown, sums);
}

/* Adds the end of @chain, if that lies under @parent and is not @shown.  Returns it. */
static const struct part *add_chain_end(struct answer *answer,
					const struct chain *chain,
					const struct part *parent,
					const struct part *shown, int depth)
{
	size_t length = chain_length(chain);
	int at = find_link(chain, parent);
	const struct part *end;

	if (at < 0 || at + 1 == length || chain->links[length - 1] == shown)
		return NULL;
	end = chain->links[length - 1];
	add_line(answer, end, usual_of(answer->explanation, end), depth,
		 chain_tasks_between(chain, at + 1, length - 1));
	return end;
}

/* Stands for all under @parent by how its chains end.  Those of the verdict are named. */
static void add_ends(const struct pruning *pruning, const struct part *parent,
		     int depth)
{
	struct answer *answer = pruning->answer;
	const struct explanation *explanation = answer->explanation;
	s64 sums[CAUSE_UNKNOWN + 1] = {}, rest_ns = 0;
	const struct part *shown[2] = {};

	for (size_t i = 0; i < ARRAY_SIZE(shown); i++)
		shown[i] = add_chain_end(answer, &explanation->chains[i],
					 parent, shown[0], depth);
	sum_ends(&explanation->parts, parent, shown, sums);
	for (enum cause cause = 0; cause < ARRAY_SIZE(sums); cause++) {
		if (sums[cause] && sums[cause] >= pruning->least_ns)
			add_sum(answer,
				new_string("further on, a task %s",
					   cause_phrase(cause)),
				sums[cause], cause, depth);
		else
			rest_ns += sums[cause];
	}
	if (rest_ns)
		add_sum(answer, new_string("smaller parts further on"), rest_ns,
			parent->finding.is.cause, depth);
}

/* Whether a child of @parent is the wait of another task, for yet another. */
static bool leads_far(const struct parts *parts, const struct part *parent)
{
	for (size_t i = 0; i < parent->children.count; i++) {
		const struct part *part = part_child(parts, parent, i);

		if (part->finding.is.task != parent->finding.is.task &&
		    part->children.count &&
		    part_child(parts, part, 0)->finding.is.task !=
			    part->finding.is.task)
			return true;
	}
	return false;
}

static void add_children(const struct pruning *pruning,
			 const struct part *parent, int depth)
{
	struct answer *answer = pruning->answer;
	const struct parts *parts = &answer->explanation->parts;
	size_t count = parent->children.count, hidden = 0;
	const struct part *longest_hidden = NULL;
	s64 rest_ns = parent->ns;

	if (says_it_all(parts, parent) ||
	    answer->lines.count > pruning->most_lines)
		return;
	if (depth >= pruning->depth && leads_far(parts, parent)) {
		add_ends(pruning, parent, depth);
		return;
	}
	for (size_t i = 0; i < count; i++)
		hidden += !is_detailed(pruning, part_child(parts, parent, i));
	for (size_t i = 0; hidden < count && i < count; i++) {
		const struct part *part = part_child(parts, parent, i);

		if (hidden > 1 && !is_detailed(pruning, part)) {
			longest_hidden = longest_hidden ?: part;
			continue;
		}
		add_line(answer, part, usual_of(answer->explanation, part),
			 depth, 0);
		add_children(pruning, part, depth + 1);
		rest_ns -= part->ns;
	}
	if (longest_hidden)
		add_sum(answer, new_string("%zu smaller parts", hidden),
			rest_ns, longest_hidden->finding.is.cause, depth);
}

/* Replaces the lines.  Returns whether they are few enough. */
static bool add_causes(const struct pruning *pruning)
{
	struct answer *answer = pruning->answer;
	const struct parts *parts = &answer->explanation->parts;

	array_for_each(line, &answer->lines)
		free(line->text);
	answer->lines.count = 0;
	for (size_t i = 0; i < parts->all.at->children.count; i++) {
		const struct part *cause = part_child(parts, parts->all.at, i);
		const struct part *part = cause->children.count == 1 ?
						  part_child(parts, cause, 0) :
						  cause;

		add_line(answer, part, usual_of(answer->explanation, cause), 0,
			 0);
		add_children(pruning, part, 1);
	}
	return answer->lines.count <= pruning->most_lines;
}

/*
 * Gives up the middles of chains first, and then the smaller parts.  The causes
 * and the ends of the verdict's chains stay, however many lines they take.
 */
static void add_pruned(struct answer *answer)
{
	s64 whole_ns = interval_ns(answer->explanation->time);
	struct pruning pruning = { answer, MOST_LINES, whole_ns / DETAIL_SHARE,
				   MOST_LINES };

	while (!add_causes(&pruning)) {
		if (pruning.depth > 1)
			pruning.depth--;
		else if (pruning.least_ns <= whole_ns)
			pruning.least_ns = 2 * pruning.least_ns + 1;
		else
			pruning.most_lines = SIZE_MAX;
	}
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

	add_pruned(answer);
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
