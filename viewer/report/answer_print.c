// SPDX-License-Identifier: MIT
#include "viewer/report/answer_print.h"

#include "viewer/text/why/where_text.h"
#include "viewer/text/wrap.h"

void json_task(struct text *out, const char *key, const struct model *model,
	       u32 task, s64 ns)
{
	if (task == NO_TASK) {
		json_null(out, key);
		return;
	}
	json_open(out, key, '{');
	json_unsigned(out, "tid", model_task(model, task)->tid);
	json_string(out, "comm", model_task_name(model, task, ns));
	json_close(out, '}');
}

static void json_line(struct text *out, const struct explanation *explanation,
		      const struct answer_line *line)
{
	const struct part *part = line->part;
	s64 ns = explanation->time.to_ns;

	json_string(out, "cause", cause_name(line->cause));
	json_signed(out, "ns", line->ns);
	json_optional(out, "median_ns", line->usual_ns, NO_TIME);
	json_string(out, "text", line->text);
	json_task(out, "thread", explanation->model,
		  part ? part->finding.is.task : NO_TASK, ns);
	json_task(out, "other", explanation->model,
		  part ? part->finding.is.other : NO_TASK, ns);
	json_optional(out, "at_ns", part ? part->longest.from_ns : NO_TIME,
		      NO_TIME);
	json_bool(out, "inferred", part && part->finding.inferred);
}

/* Returns the first line after those at @depth and their children. */
static size_t json_parts(struct text *out, const struct answer *answer,
			 size_t at, int depth)
{
	const struct answer_line *lines = answer->lines.at;
	size_t count = answer->lines.count;

	json_open(out, "parts", '[');
	while (at < count && lines[at].depth == depth) {
		const struct answer_line *line = &lines[at++];

		if (!line->ns)
			continue;
		json_open(out, NULL, '{');
		json_line(out, answer->explanation, line);
		if (at < count && lines[at].depth > depth)
			at = json_parts(out, answer, at, depth + 1);
		json_close(out, '}');
	}
	json_close(out, ']');
	return at;
}

static void json_frame(struct text *out, const struct explanation *explanation)
{
	static const char *const faults[] = {
		[FRAME_UNDERRUN] = "underrun", [FRAME_OVERRUN] = "overrun"
	};
	const struct cycle *cycle = &explanation->cycle;

	if (!explanation->is_cycle ||
	    explanation->loop->info.kind != CYCLE_BY_FRAME) {
		json_null(out, "frame");
		return;
	}
	json_open(out, "frame", '{');
	json_signed(out, "cpu", cycle->cpu);
	json_unsigned(out, "frame", cycle->frame);
	json_unsigned(out, "minor", cycle->minor);
	json_string(out, "error", faults[cycle->fault]);
	json_close(out, '}');
}

static void json_cycle(struct text *out, const struct explanation *explanation)
{
	static const char *const releases[] = { [RELEASE_TIMER] = "timer",
						[RELEASE_INTERRUPT] =
							"interrupt",
						[RELEASE_WAKEUP] = "wakeup",
						[RELEASE_OTHER] = NULL };
	const struct cycle *cycle = &explanation->cycle;

	if (!explanation->is_cycle) {
		json_null(out, "cycle");
		return;
	}
	json_open(out, "cycle", '{');
	json_string(out, "release", releases[cycle->release]);
	json_task(out, "root", explanation->model, cycle->root, cycle->to_ns);
	json_signed(out, "latency_ns", cycle_latency_ns(cycle));
	json_signed(out, "response_ns", cycle_ns(cycle));
	json_bool(out, "whole", cycle_is_whole(cycle));
	json_bool(out, "inferred", cycle->inferences);
	json_close(out, '}');
}

static void json_reason(struct text *out, const struct explanation *explanation)
{
	const struct finding *blamed = blamed_finding(explanation);
	struct text name = {};

	if (blamed)
		text_reason_name(&name, blamed->is.reason);
	json_string(out, "reason", blamed ? text_string(&name) : NULL);
	text_free(&name);
}

static void json_advice(struct text *out, const struct answer *answer)
{
	json_open(out, "advice", '[');
	array_for_each(advice, &answer->advice) {
		json_open(out, NULL, '{');
		json_string(out, "id", advice->id);
		json_string(out, "text", advice->text);
		json_string(out, "command", advice->command);
		json_string(out, "call", advice->call);
		json_close(out, '}');
	}
	json_close(out, ']');
}

void json_answer(struct text *out, const struct explanation *explanation,
		 struct symbols *symbols)
{
	s64 ns = explanation->time.to_ns;
	struct answer answer;

	answer_write(&answer, explanation, symbols, false);
	json_task(out, "thread", explanation->model, explanation->task, ns);
	json_signed(out, "from_ns", explanation->time.from_ns);
	json_signed(out, "to_ns", ns);
	json_string(out, "verdict", answer.verdict);
	if (explanation->is_cycle &&
	    explanation_lateness(explanation) != CANNOT_TELL)
		json_bool(out, "unusual", explanation->unusual);
	else
		json_null(out, "unusual");
	json_bool(out, "clock_in_doubt", explanation->doubt);
	json_frame(out, explanation);
	json_cycle(out, explanation);
	json_string(out, "cause", cause_name(explanation->cause));
	json_reason(out, explanation);
	json_task(out, "culprit", explanation->model, explanation->culprit, ns);
	json_where(out, &answer);
	json_optional(out, "median_ns",
		      explanation->compared ?
			      explanation_usual_ns(explanation) :
			      NO_TIME,
		      NO_TIME);
	json_parts(out, &answer, 0, 0);
	json_advice(out, &answer);
	json_open(out, "notes", '[');
	array_for_each(note, &answer.notes)
		json_string(out, NULL, *note);
	json_close(out, ']');
	answer_free(&answer);
}

/* A command is not wrapped, so that it can be pasted. */
static void text_advice(struct text *out, const struct answer *answer,
			const struct answer *first)
{
	int width = wrap_output_width(), count = 0;

	array_for_each(advice, &answer->advice) {
		if (answer != first && answer_has_advice(first, advice))
			continue;
		if (!count) {
			text_char(out, '\n');
			wrap_line(out, "What to change, best first:", width);
		}
		text_printf(out, "%d. ", ++count);
		wrap_line(out, advice->text, width);
		if (advice->command)
			text_printf(out, "       %s\n", advice->command);
		if (advice->call)
			text_printf(out, "       %s;\n", advice->call);
	}
}

void text_answer(struct text *out, const struct answer *answer,
		 const struct answer *first)
{
	int width = wrap_output_width();
	bool any = false;

	wrap_line(out, answer->verdict, width);
	text_char(out, '\n');
	for (size_t row = 0; row < answer_rows(answer); row++)
		wrap_line(out, text_answer_row(out, answer, row), width);
	text_advice(out, answer, first);
	array_for_each(note, &answer->notes) {
		bool said = false;

		array_for_each(earlier, &first->notes)
			said |= answer != first && !strcmp(*earlier, *note);
		if (said)
			continue;
		if (!any)
			text_char(out, '\n');
		wrap_line(out, *note, width);
		any = true;
	}
}
