// SPDX-License-Identifier: MIT
/* rtview why: chooses the threads and the cycles to explain. */
#include "viewer/report/why.h"

#include <errno.h>

#include "lib/base/sorted.h"
#include "lib/cycles/doubts.h"
#include "viewer/text/omissions.h"

#define MISSES_LISTED 10
/* Each thread that is explained costs two more passes over part of the log. */
#define THREADS_EXPLAINED 10

static bool is_unusual(const struct loop *loop)
{
	return !loop_is_all_doubted(loop) &&
	       cycle_is_unusual(loop, loop->worst.at, 0);
}

static int latest_first(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return COMPARE(!!b->loop->missed, !!a->loop->missed)		 ?:
		       COMPARE(is_unusual(b->loop), is_unusual(a->loop)) ?:
		       loop_compare_lateness(b->loop, a->loop)		 ?:
		       COMPARE(a->task, b->task);
}

static void rank(struct why *why, bool realtime_only)
{
	const struct cycle_options *options = cycle_scan_options(why->scan);
	const struct report *report = why->report;

	for (u32 task = 0; task < model_task_count(report->model); task++) {
		const struct loop *loop = cycle_scan_loop(why->scan, task);

		if (!loop || !report_has_task(report, task) ||
		    (!report->tasks &&
		     cycle_scan_is_system_thread(why->scan, task)) ||
		    (realtime_only && !loop_is_realtime(loop)))
			continue;
		*array_push(&why->threads) = (struct ranked){
			task, loop,
			doubt_between(options, loop, options->from_ns,
				      options->to_ns) ||
				cycle_scan_omits(why->scan, loop)
		};
	}
	array_sort(&why->threads, latest_first);
}

static struct explanation *new_explanation(struct why *why)
{
	return memset(array_push(&why->explanations), 0,
		      sizeof(struct explanation));
}

static void explain_worst(struct why *why)
{
	const struct ranked *thread = why->threads.at;
	s64 deadline_ns = cycle_scan_options(why->scan)->deadline_ns;

	array_for_each(cycle, &thread->loop->worst)
		if (!why->explanations.count || cycle_ns(cycle) > deadline_ns)
			explain_cycle(new_explanation(why), why->scan,
				      thread->task, cycle);
}

static void explain_ranking(struct why *why)
{
	for (size_t i = 0; i < MIN(why->threads.count, THREADS_EXPLAINED);
	     i++) {
		struct ranked *thread = &why->threads.at[i];
		const struct explanation *explanation = why->explanations.at;
		struct explanation other = {};

		if (i) {
			explain_cycle(&other, why->scan, thread->task,
				      thread->loop->worst.at);
			explanation = &other;
		}
		thread->explained = explanation->unusual;
		thread->cause = explanation->cause;
		thread->culprit = explanation->culprit;
		explanation_free(&other);
	}
}

static struct interval life_in_selection(const struct report *report, u32 id)
{
	const struct task *task = model_task(report->model, id);

	return (struct interval){
		MAX(report->from_ns,
		    task->parent == NO_TASK ? 0 : task->first_ns),
		MIN(MIN(report->to_ns, model_end_ns(report->model)),
		    task->gone_ns),
	};
}

/*
 * Among threads with one name, this explains the one that lived longest in the
 * selection.
 */
static int explain_selection(struct why *why, struct error *err)
{
	const struct report *report = why->report;
	const struct request *request = report->request;
	struct interval time = {};
	u32 chosen = NO_TASK, count = 0;

	for (u32 task = 0; task < model_task_count(report->model); task++) {
		struct interval life = life_in_selection(report, task);

		if (!report->tasks[task] || life.to_ns <= life.from_ns)
			continue;
		count++;
		if (interval_ns(life) > interval_ns(time)) {
			chosen = task;
			time = life;
		}
	}
	if (chosen == NO_TASK)
		return error_set(err, -ERANGE,
				 "%s has no time of '%s' in that interval",
				 report->input->path, request->thread);
	if (count > 1)
		why->remark =
			"Several threads have that name: give a tid to choose another.";
	if (request->from)
		time.from_ns = MAX(report->from_ns, 0);
	if (request->to)
		time.to_ns = MIN(report->to_ns, model_end_ns(report->model));
	explain_interval(new_explanation(why), why->scan, chosen, time);
	return 0;
}

static int refuse_without_thread(const struct report *report, struct error *err)
{
	const struct model *model = report->model;
	struct text reason = {};
	int ret;

	if (!model_has_class(model, CLASS_TASK)) {
		text_add(&reason, " The log has no switches: ");
		text_recording(&reason, model, CLASS_TASK);
		text_add(&reason, " records them.");
	}
	for_each_omission(omission, model) {
		text_char(&reason, ' ');
		reason.count -= !text_omission(&reason, model, omission);
	}
	ret = error_set(
		err, -ESRCH,
		"%s has no thread that runs in cycles: name one with --thread%s%s",
		report->input->path, reason.count ? "." : "",
		text_string(&reason));
	text_free(&reason);
	return ret;
}

static int explain_without_cycles(struct why *why, struct error *err)
{
	const struct request *request = why->report->request;

	if (request->span)
		return error_set(
			err, -ESRCH,
			"%s has no whole span named '%s' there: `rtview stats` lists them",
			why->report->input->path, request->span);
	if (request->between)
		return error_set(
			err, -ESRCH,
			"%s has no thread that logs the user events %s there",
			why->report->input->path, request->between);
	if (!request->thread)
		return refuse_without_thread(why->report, err);
	why->remark =
		"It has no cycles there, so this is all of its time. --from and --to, --span or --between choose a part.";
	return explain_selection(why, err);
}

static int find_answers(struct why *why, struct error *err)
{
	const struct request *request = why->report->request;
	bool by_user = request->span || request->between;

	if (request->thread && (request->from || request->to) && !by_user &&
	    !request->worst && !request->deadline)
		return explain_selection(why, err);
	rank(why, !request->thread && !by_user);
	if (!why->threads.count && !request->thread && !by_user) {
		why->remark =
			"No real-time thread runs in cycles, so these are the normal ones.";
		rank(why, false);
	}
	if (!why->threads.count)
		return explain_without_cycles(why, err);
	explain_worst(why);
	explain_ranking(why);
	return 0;
}

static struct cycle_options options_of(const struct report *report, char *pair)
{
	const struct request *request = report->request;
	struct cycle_options options = {
		.from_ns = report->from_ns,
		.to_ns = report->to_ns,
		.cpus = report->all_cpus ? NULL : &report->cpus,
		.worst = request->deadline ? MISSES_LISTED : 1,
		.span = request->span,
	};

	if (request->worst)
		options.worst = strtoul(request->worst, NULL, 10);
	if (request->deadline)
		time_parse(request->deadline, &options.deadline_ns,
			   &(struct error){});
	options.begin = strsep(&pair, ",");
	options.end = pair ?: options.begin;
	/* An interval is compared with all of the thread's cycles. */
	if (request->thread && !request->worst && !request->deadline &&
	    !options.span && !options.begin) {
		options.from_ns = 0;
		options.to_ns = END_OF_TIME;
	}
	return options;
}

int report_why(struct report *report, struct error *err)
{
	const char *between = report->request->between;
	char *pair = between ? must(strdup(between)) : NULL;
	struct cycle_options options = options_of(report, pair);
	struct why why = { report, cycle_scan_new(report->model, &options) };
	int ret;

	cycle_scan_work(why.scan, UINT64_MAX);
	ret = report_choose_thread(report, err) ?: find_answers(&why, err);
	if (!ret && report->request->json)
		why_put_json(&why);
	else if (!ret)
		why_put_text(&why);
	array_for_each(explanation, &why.explanations)
		explanation_free(explanation);
	free(why.explanations.at);
	free(why.threads.at);
	cycle_scan_free(why.scan);
	free(pair);
	return ret;
}
