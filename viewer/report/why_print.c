// SPDX-License-Identifier: MIT
/* Prints what `rtview why` has found. */
#include "viewer/report/why.h"

#include "viewer/report/answer_print.h"
#include "viewer/report/table.h"
#include "viewer/text/anomalies.h"
#include "viewer/text/wrap.h"

/* A longer table would push the verdict off a terminal. */
#define THREADS_LISTED 20

/* A count of 0 misses is not known while some cycles cannot be judged. */
static bool knows_missed(const struct loop *loop)
{
	return loop_deadline_ns(loop) &&
	       (loop->missed || !lateness_is_unknown(loop));
}

static void json_ranked(struct text *out, const struct why *why,
			const struct ranked *thread)
{
	const struct model *model = why->report->model;
	const struct loop *loop = thread->loop;
	s64 ns = loop->worst.at->to_ns;

	json_open(out, NULL, '{');
	json_unsigned(out, "tid", model_task(model, thread->task)->tid);
	json_string(out, "comm", model_task_name(model, thread->task, ns));
	json_unsigned(out, "cycles", loop->cycles);
	json_unsigned(out, "doubtful_cycles", loop->doubted);
	json_unsigned(out, "unknown", lateness_count_unknown(loop));
	json_unsigned(out, "skipped", loop->skipped);
	json_optional(out, "deadline_ns", loop_deadline_ns(loop), 0);
	json_optional(out, "period_ns", loop->period_ns, 0);
	json_signed(out, "median_ns", loop_measure_ns(loop, &loop->usual));
	json_signed(out, "worst_ns", loop_measure_ns(loop, loop->worst.at));
	json_signed(out, "worst_at_ns", loop->worst.at->from_ns);
	json_optional(out, "missed",
		      knows_missed(loop) ? (s64)loop->missed : -1, -1);
	json_string(out, "cause",
		    thread->explained ? cause_name(thread->cause) : NULL);
	json_task(out, "culprit", model,
		  thread->explained ? thread->culprit : NO_TASK, ns);
	json_close(out, '}');
}

void why_put_json(struct why *why)
{
	struct text *out = &why->report->out;

	json_open(out, NULL, '{');
	json_answer(out, why->explanations.at, why->report->symbols);
	json_string(out, "remark", why->remark);
	json_clock(out, log_anomalies(model_log(why->report->model)));
	json_open(out, "next_worst", '[');
	for (size_t i = 1; i < why->explanations.count; i++) {
		json_open(out, NULL, '{');
		json_answer(out, &why->explanations.at[i],
			    why->report->symbols);
		json_close(out, '}');
	}
	json_close(out, ']');
	json_open(out, "threads", '[');
	array_for_each(thread, &why->ranking.threads)
		json_ranked(out, why, thread);
	json_close(out, ']');
	json_close(out, '}');
	json_finish(out);
}

/* Lists the later cycles that are like number @at, and marks them as @folded. */
static void text_folded(struct why *why, size_t at, bool *folded)
{
	const struct explanation *all = why->explanations.at;
	struct text times = {}, line = {};
	size_t count = 0;

	for (size_t i = at + 1; i < why->explanations.count; i++) {
		if (!answers_are_alike(&all[at], &all[i], why->report->symbols))
			continue;
		folded[i] = true;
		text_add(&times, count++ ? ", " : "");
		text_duration(&times, interval_ns(all[i].time));
		text_add(&times, " at ");
		text_seconds(&times, all[i].time.from_ns, 6);
		text_add(&times, " s");
	}
	if (count) {
		text_printf(
			&line,
			"%zu more of its %zu worst misses %s the same cause, culprit and code: %s. --worst %zu explains each.",
			count, why->explanations.count,
			count == 1 ? "has" : "have", text_string(&times),
			why->explanations.count);
		text_char(&why->report->out, '\n');
		wrap_line(&why->report->out, text_string(&line),
			  wrap_output_width());
	}
	text_free(&times);
	text_free(&line);
}

/* Whoever asks for a number of cycles gets each of them in full. */
static void text_answers(struct why *why)
{
	struct report *report = why->report;
	bool *folded = new_zeroed(bool, why->explanations.count);
	struct answer first, next;

	answer_write(&first, why->explanations.at, report->symbols, false);
	text_answer(&report->out, &first, &first);
	for (size_t i = 0; i < why->explanations.count; i++) {
		if (folded[i])
			continue;
		if (i) {
			answer_write(&next, &why->explanations.at[i],
				     report->symbols, false);
			text_char(&report->out, '\n');
			text_answer(&report->out, &next, &first);
			answer_free(&next);
		}
		if (!report->request->worst)
			text_folded(why, i, folded);
	}
	answer_free(&first);
	free(folded);
}

static const char *cause_word(const struct ranked *thread)
{
	const struct loop *loop = thread->loop;

	if (thread->explained)
		return cause_name(thread->cause);
	if (loop->lateness == NOT_LATE)
		return "none";
	return loop->lateness == CANNOT_TELL && lateness_is_unknown(loop) ?
		       cause_name(CAUSE_UNKNOWN) :
		       "-";
}

static void table_ranked(struct report_table *table, const struct why *why,
			 const struct ranked *thread)
{
	const struct model *model = why->report->model;
	const struct loop *loop = thread->loop;
	const struct cycle *worst = loop->worst.at;

	text_task(table_row(table), model, thread->task, worst->to_ns);
	if (!cycle_kind_is_marked(loop->info.kind) || loop_is_realtime(loop))
		text_policy(table_cell(table), loop->info.policy,
			    loop->info.prio);
	else
		text_char(table_cell(table), '-');
	text_grouped(table_cell(table), loop->cycles);
	if (knows_missed(loop))
		text_grouped(table_cell(table), loop->missed);
	else
		text_char(table_cell(table), '-');
	table_duration(table, loop->period_ns ?: NO_TIME);
	table_duration(table, loop_measure_ns(loop, &loop->usual));
	table_duration(table, loop_measure_ns(loop, worst));
	text_add(table_cell(table), cause_word(thread));
	if (thread->explained && thread->culprit != NO_TASK)
		text_task(table_cell(table), model, thread->culprit,
			  worst->to_ns);
	else
		text_char(table_cell(table), '-');
}

static void text_unlisted(struct why *why, int width)
{
	const struct ranking *ranking = &why->ranking;
	struct text line = {};
	size_t late = 0;

	for (size_t i = THREADS_LISTED; i < ranking->threads.count; i++)
		late += ranking->threads.at[i].loop->lateness == LATE;
	text_printf(&line, "--json ranks %zu more, of which %zu %s late.",
		    ranking->threads.count - THREADS_LISTED, late,
		    late == 1 ? "was" : "were");
	wrap_line(&why->report->out, text_string(&line), width);
	text_free(&line);
}

void why_put_text(struct why *why)
{
	static const char *const optional[] = { "period", "cycles", "priority",
						"median", NULL };
	struct text *out = &why->report->out;
	struct report_table table = {};
	size_t count = why->ranking.threads.count;
	int width = wrap_output_width();

	text_answers(why);
	if (why->remark) {
		text_char(out, '\n');
		wrap_line(out, why->remark, width);
	}
	if (count < 2 && why->report->request->thread)
		return;
	table_titles(&table, "thread", "priority", "cycles", "missed", "period",
		     "median", "worst", "cause", "culprit", NULL);
	for (size_t i = 0; i < MIN(count, THREADS_LISTED); i++)
		table_ranked(&table, why, &why->ranking.threads.at[i]);
	table_print_within(&table, out, width, optional);
	if (count > THREADS_LISTED)
		text_unlisted(why, width);
}
