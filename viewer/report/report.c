// SPDX-License-Identifier: MIT
#include "viewer/report/report.h"

#include <errno.h>
#include <stdio.h>

#include "viewer/text/warn.h"

#define DRAIN_SIZE (64 * 1024UL)

int report_print(struct text *out, struct error *err)
{
	size_t size = out->count;

	text_clear(out);
	if (size && (fwrite(out->at, size, 1, stdout) != 1 || fflush(stdout)))
		return error_set(err, -errno, "cannot write the report: %m");
	return 0;
}

int report_drain(struct text *out, struct error *err)
{
	return out->count < DRAIN_SIZE ? 0 : report_print(out, err);
}

bool report_has_loss(const struct report *report, const struct event *event)
{
	const struct rec_dropped *dropped = event->record.data;

	if (dropped->source != LOSS_PROCESS)
		return report_has_cpu(report, event->record.cpu);
	for (u32 task = 0;
	     report->tasks && task < model_task_count(report->model); task++)
		if (report->tasks[task] &&
		    model_task(report->model, task)->pid == event->record.pid)
			return true;
	return !report->tasks;
}

void report_put_dropped(struct report *report, u64 count, bool has_uncounted)
{
	struct text *out = &report->out;

	if (!count && !has_uncounted && report_hides_losses(report)) {
		text_add(out, "losses unknown");
		return;
	}
	text_grouped(out, count);
	text_add(out, has_uncounted || report_hides_losses(report) ?
			      " or more dropped" :
			      " dropped");
}

u64 report_dropped(const struct report *report, const struct event *event)
{
	const struct rec_dropped *dropped = event->record.data;
	s64 to_ns = log_clock_to_ns(model_log(report->model), &event->record,
				    dropped->to_ns);

	if (event->record.ns > report->to_ns ||
	    MAX(to_ns, event->record.ns) < report->from_ns ||
	    !report_has_loss(report, event))
		return 0;
	return record_dropped_count(dropped);
}

int report_choose_thread(struct report *report, struct error *err)
{
	const char *thread = report->request->thread;

	if (!thread)
		return 0;
	report->tasks = new_zeroed(bool, model_task_count(report->model) + 1);
	if (model_choose_tasks(report->model, thread, report->tasks))
		return 0;
	return error_set(err, -ESRCH,
			 "%s has no thread '%s': `rtview stats` lists them",
			 report->input->path, thread);
}

/* A thread may get its name late, so choosing one takes a pass of its own. */
static int select_thread(struct report *report, struct error *err)
{
	struct replay *replay = replay_new(report->model);

	while (replay_next(replay))
		;
	replay_free(replay);
	return report_choose_thread(report, err);
}

static int make_selection(struct report *report, struct error *err)
{
	const struct request *request = report->request;
	int ret;

	report->to_ns = END_OF_TIME;
	report->all_cpus = !request->cpus;
	ret = model_parse_time(report->model, request->from, &report->from_ns,
			       err);
	if (!ret)
		ret = model_parse_time(report->model, request->to,
				       &report->to_ns, err);
	if (!ret && request->cpus)
		ret = cpulist_parse(request->cpus, &report->cpus, err);
	return ret;
}

int report_run(const struct input_log *input, const struct request *request,
	       report_fn *command, struct error *err)
{
	struct report report = { .input = input, .request = request };
	int ret = model_open(input->file, false, &report.model, err);

	if (ret < 0)
		return ret;
	report.symbols =
		symbols_open(model_log(report.model), request->sysroot);
	ret = make_selection(&report, err);
	if (!ret && request->thread && command != report_why)
		ret = select_thread(&report, err);
	if (!ret)
		ret = command(&report, err);
	if (ret >= 0)
		ret = report_print(&report.out, err) ?: ret;
	/* The verdict of `rtview check` has said all this already. */
	if (command != report_check)
		warn_of_log(input->path, model_log(report.model),
			    input->flawed);
	warn_of_symbols(report.symbols);
	free(report.tasks);
	text_free(&report.out);
	symbols_close(report.symbols);
	model_close(report.model);
	return ret;
}
