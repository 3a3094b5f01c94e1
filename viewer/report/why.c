// SPDX-License-Identifier: MIT
/* rtview why: chooses the threads and the cycles to explain. */
#include "viewer/report/why.h"

#include <errno.h>

#include "lib/log/facts.h"
#include "viewer/text/omissions.h"

#define MISSES_LISTED 10

static struct explanation *new_explanation(struct why *why)
{
	return memset(array_push(&why->explanations), 0,
		      sizeof(struct explanation));
}

static void explain_first_thread(struct why *why)
{
	struct ranked *thread = why->ranking.threads.at;
	const struct loop *loop = thread->loop;
	const struct cycle *first = why->ranking.triggered ?:
					    lateness_witness(loop);

	new_explanation(why)->cycle = *first;
	array_for_each(cycle, &loop->worst)
		if (why->explanations.count < loop->options->worst &&
		    (cycle->from_ns != first->from_ns ||
		     cycle->to_ns != first->to_ns) &&
		    cycle_ns(cycle) > loop->options->deadline_ns)
			new_explanation(why)->cycle = *cycle;
	explain_cycles(why->explanations.at, why->explanations.count, why->scan,
		       thread->task);
	if (!thread->explained && !why->ranking.triggered)
		ranking_take_cause(thread, why->explanations.at);
	if (why->ranking.triggered)
		why->remark =
			first->from_ns == loop->worst.at->from_ns ?
				"This is the cycle that the snapshot was taken for." :
				"This is the cycle that the snapshot was taken for. --worst 1 explains a worse one.";
}

/* A thread may get its priority late, so this is the last that it had. */
static bool is_realtime(const struct report *report, u32 task)
{
	return prio_is_realtime(model_task(report->model, task)->prio);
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
 * Among threads with one name, this explains the real-time one, and then the one that
 * lived longest in the selection.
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
		if (chosen == NO_TASK ||
		    (is_realtime(report, task) == is_realtime(report, chosen) ?
			     interval_ns(life) > interval_ns(time) :
			     is_realtime(report, task))) {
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
	struct text reason = {};
	int ret;

	text_all_omissions(&reason, report->model);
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
			"%s has no thread that logs the user events %s there. %s",
			why->report->input->path, request->between,
			log_fact(model_log(why->report->model), FACT_REDACTED) ?
				"A redacted log has no names of marks, and no qualifiers." :
				"In two threads, they must have the same first qualifier.");
	if (!request->thread)
		return refuse_without_thread(why->report, err);
	why->remark =
		"It has no cycles there, so this is all of its time. --from and --to, --span or --between choose a part.";
	return explain_selection(why, err);
}

static bool asks_for_interval(const struct request *request)
{
	return request->thread && (request->from || request->to) &&
	       !request->span && !request->between && !request->worst &&
	       !request->deadline && !request->latency;
}

static void remark_on_normal_thread(struct why *why)
{
	const struct model *model = why->report->model;
	struct text *text = &why->own_remark;
	u32 task = why->ranking.overran;

	text_add(text, "Normal threads are not ranked here, but ");
	text_task(text, model, task, END_OF_TIME);
	text_printf(text, " overran its period: --thread %u explains that.",
		    model_task(model, task)->tid);
	why->remark = text_string(text);
}

static int find_answers(struct why *why, struct error *err)
{
	const struct request *request = why->report->request;

	if (asks_for_interval(request))
		return explain_selection(why, err);
	ranking_make(&why->ranking, why->scan, why->report->tasks);
	if (!why->ranking.threads.count)
		return explain_without_cycles(why, err);
	if (!why->ranking.has_urgent && !request->thread)
		why->remark =
			cycle_scan_saw(why->scan, EV_DROPPED) ?
				"No real-time thread is seen to run in cycles, so these are the normal ones. But one may have run while events were lost." :
				"No real-time thread runs in cycles, so these are the normal ones.";
	if (why->ranking.overran != NO_TASK)
		remark_on_normal_thread(why);
	if (!request->worst && !request->from && !request->to)
		ranking_begin_at_trigger(&why->ranking, why->scan);
	explain_first_thread(why);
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
		.measure = request->latency ? BY_LATENCY : BY_RESPONSE,
		.marks.span = request->span,
	};

	if (request->worst)
		options.worst = strtoul(request->worst, NULL, 10);
	if (request->deadline)
		time_parse(request->deadline, &options.deadline_ns,
			   &(struct error){});
	options.marks.begin = strsep(&pair, ",");
	options.marks.end = pair ?: options.marks.begin;
	/* An interval is compared with all of the thread's cycles. */
	if (asks_for_interval(request)) {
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
	struct why why = { report };
	int ret;

	why.scan = cycle_scan_new(report->model, &options);
	cycle_scan_work(why.scan, UINT64_MAX);
	ret = report_choose_thread(report, err) ?: find_answers(&why, err);
	if (!ret && report->request->json)
		why_put_json(&why);
	else if (!ret)
		why_put_text(&why);
	array_for_each(explanation, &why.explanations)
		explanation_free(explanation);
	free(why.explanations.at);
	free(why.ranking.threads.at);
	text_free(&why.own_remark);
	cycle_scan_free(why.scan);
	free(pair);
	return ret;
}
