// SPDX-License-Identifier: MIT
#include "viewer/report/html/redaction.h"

#include <unistd.h>

#include "lib/base/io.h"
#include "lib/log/rewrite/copy.h"
#include "lib/log/rewrite/redact.h"

#define REDACTED "(redacted)"

static void scan_copy(struct html_redacted_log *copy,
		      const struct cycle_options *original)
{
	const struct cycle_options options = {
		.from_ns = original->from_ns,
		.to_ns = original->to_ns,
		.cpus = original->cpus,
		.deadline_ns = original->deadline_ns,
		.max_latency_ns = original->max_latency_ns,
		.measure = original->measure,
		.worst = 1,
	};

	copy->symbols = symbols_open(model_log(copy->model), NULL);
	copy->scan = cycle_scan_new(copy->model, &options);
	cycle_scan_work(copy->scan, UINT64_MAX);
	copy->explainer = explainer_new(copy->scan);
}

int html_redacted_log_open(struct html_redacted_log *copy,
			   const struct run_part *part, struct error *err)
{
	struct log *log = (struct log *)model_log(part->model);
	char *path;
	int ret;

	copy->fd = io_scratch_file(err);
	if (copy->fd < 0)
		return copy->fd;
	path = new_string("/proc/self/fd/%d", copy->fd);
	ret = log_copy(&log, 1, copy->fd,
		       &(struct copy_options){ .redact = true }, err);
	if (ret < 0) {
		struct error cause = *err;

		error_set(err, ret, "cannot make a redacted copy in %s: %s",
			  io_scratch_directory(), cause.text);
	}
	ret = ret ?: model_open(path, false, &copy->model, err);
	free(path);
	if (ret < 0)
		close(copy->fd);
	else
		scan_copy(copy, cycle_scan_options(part->scan));
	return ret;
}

static u32 tid_of(const struct model *model, u32 task)
{
	return task == NO_TASK ? NO_TID : model_task(model, task)->tid;
}

static u32 task_in_copy(const struct html_redacted_log *copy,
			const struct explanation *original, u32 task)
{
	if (task == NO_TASK)
		return NO_TASK;
	return model_find_task(copy->model, tid_of(original->model, task),
			       original->time.to_ns);
}

static int reason_of(const struct explanation *explanation)
{
	const struct finding *blamed = blamed_finding(explanation);

	return blamed ? (int)blamed->is.reason : -1;
}

static bool agree(const struct explanation *a, const struct explanation *b)
{
	if (b->is_cycle ? explanation_lateness(a) != explanation_lateness(b) :
			  explanation_lateness(a) != LATE)
		return false;
	return a->cause == b->cause && reason_of(a) == reason_of(b) &&
	       tid_of(a->model, a->culprit) == tid_of(b->model, b->culprit);
}

void html_redacted_log_explain(struct html_redacted_log *copy,
			       const struct cycle_place *place,
			       struct html_sources *sources)
{
	const struct explanation *original = sources->original;
	u32 task = task_in_copy(copy, original, original->task);
	const struct loop *loop = cycle_scan_loop(copy->scan, task);
	struct cycle cycle = place->cycle;

	cycle.root = task_in_copy(copy, original, cycle.root);
	if (loop && loop->info.kind == original->loop->info.kind &&
	    loop->cycles == original->loop->cycles) {
		sources->shown = explainer_explain(copy->explainer, loop,
						   &cycle, place->measure);
	} else {
		explanation_free(&copy->interval);
		copy->interval = (struct explanation){};
		explain_interval(&copy->interval, copy->scan, task,
				 original->time);
		sources->shown = &copy->interval;
	}
	sources->symbols = copy->symbols;
	sources->agree = agree(original, sources->shown);
}

void html_redacted_log_close(struct html_redacted_log *copy)
{
	if (!copy->scan)
		return;
	explanation_free(&copy->interval);
	explainer_free(copy->explainer);
	cycle_scan_free(copy->scan);
	symbols_close(copy->symbols);
	model_close(copy->model);
	close(copy->fd);
}

static void replace(char **string, char *with)
{
	free(*string);
	*string = with;
}

static void redact_group(struct tail_group *group)
{
	replace(&group->key, new_string(REDACTED));
	replace(&group->victim, NULL);
	replace(&group->caller, NULL);
	replace(&group->culprit, NULL);
	replace(&group->function, NULL);
	replace(&group->where, NULL);
	replace(&group->words,
		group->culprit_tid == NO_TID ?
			must(strdup("")) :
			new_string("tid %u", group->culprit_tid));
}

static void redact_facts(struct facts *facts)
{
	struct facts kept = {};

	for_each_fact(fact, facts_list(facts))
		redact_fact(&kept, fact);
	facts_free(facts);
	*facts = kept;
}

static void redact_typed(const char **typed)
{
	if (*typed && (*typed)[strspn(*typed, "0123456789")])
		*typed = REDACTED;
}

void html_redact_run(struct whole_run *run)
{
	array_for_each(thread, &run->threads) {
		replace(&(*thread)->comm, NULL);
		array_for_each(stage, &(*thread)->stages.all)
			replace(&stage->name, NULL);
		array_for_each(group, &(*thread)->tail.groups)
			redact_group(*group);
	}
	array_for_each(part, &run->parts)
		redact_facts(&part->facts);
	/* Like the paths that they replace, these last as long as the process. */
	array_for_each(input, &run->input.all)
		input->log.path =
			new_string("log %td", input - run->input.all.at + 1);
	replace(&run->input.path, new_string("a redacted run"));
	strncpy(run->omitted.late_comm, "tid", sizeof(run->omitted.late_comm));
	redact_typed(&run->options.thread);
	redact_typed(&run->options.marks.begin);
	redact_typed(&run->options.marks.end);
	if (run->options.marks.span)
		run->options.marks.span = REDACTED;
}
