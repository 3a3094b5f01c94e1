// SPDX-License-Identifier: MIT
#include "viewer/report/report.h"

#include <errno.h>
#include <stdio.h>

#include "viewer/text/anomalies.h"

#define DRAIN_SIZE (64 * 1024UL)

static int print_out(struct report *report, struct error *err)
{
	size_t size = report->out.count;

	text_clear(&report->out);
	if (size &&
	    (fwrite(report->out.at, size, 1, stdout) != 1 || fflush(stdout)))
		return error_set(err, -errno, "cannot write the report: %m");
	return 0;
}

int report_drain(struct report *report, struct error *err)
{
	return report->out.count < DRAIN_SIZE ? 0 : print_out(report, err);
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

/* A child starts with its parent's name, so a last name says most. */
static bool choose_tasks(struct report *report, bool by_last_name)
{
	const char *thread = report->request->thread;
	bool any = false;

	for (u32 task = 0; task < model_task_count(report->model); task++) {
		report->tasks[task] =
			by_last_name ?
				model_task_ends_as(report->model, task,
						   thread) :
				model_task_matches(report->model, task, thread);
		any |= report->tasks[task];
	}
	return any;
}

int report_choose_thread(struct report *report, struct error *err)
{
	const char *thread = report->request->thread;
	bool is_number;

	if (!thread)
		return 0;
	is_number = !thread[strspn(thread, "0123456789")];
	report->tasks = new_zeroed(bool, model_task_count(report->model) + 1);
	if ((!is_number && choose_tasks(report, true)) ||
	    choose_tasks(report, false))
		return 0;
	return error_set(err, -ESRCH,
			 "%s has no thread '%s': `rtview stats` lists them",
			 report->request->path, thread);
}

/* A thread may get its name late, so this takes a pass of its own. */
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
	int ret = 0;

	report->to_ns = END_OF_TIME;
	report->all_cpus = !request->cpus;
	if (request->from)
		ret = model_parse_time(report->model, request->from,
				       &report->from_ns, err);
	if (!ret && request->to)
		ret = model_parse_time(report->model, request->to,
				       &report->to_ns, err);
	if (!ret && request->cpus)
		ret = cpulist_parse(request->cpus, &report->cpus, err);
	return ret;
}

void report_warn(const char *path, const char *what)
{
	struct text line = {};

	text_add(&line, "rtview: warning: ");
	text_untrusted(&line, path, SIZE_MAX);
	text_untrusted(&line, what, SIZE_MAX);
	fprintf(stderr, "%s\n", text_string(&line));
	text_free(&line);
}

void report_damage(const char *path, const struct log *log)
{
	struct log_status status = log_status(log);
	struct text what = {};

	if (!status.damaged_chunks)
		return;
	text_printf(
		&what,
		" is damaged: skipped %u chunk%s, the first at byte %" PRIu64,
		status.damaged_chunks, status.damaged_chunks == 1 ? "" : "s",
		status.first_damage_offset);
	report_warn(path, text_string(&what));
	text_free(&what);
}

static void warn_of_clock(const struct report *report)
{
	const struct anomalies *anomalies =
		log_anomalies(model_log(report->model));
	struct text what = {};

	if (!anomalies_worst(anomalies))
		return;
	text_add(&what, " has a clock that is in doubt: ");
	text_doubts(&what, anomalies);
	report_warn(report->request->path, text_string(&what));
	text_free(&what);
}

static void warn_of_log(const struct report *report)
{
	if (log_status(model_log(report->model)).cut)
		report_warn(report->request->path,
			    " is cut short, or is still being written");
	if (report_is_partial(report) && !report->request->flawed)
		report_warn(
			report->request->path,
			" was imported from a trace that could not all be read");
	report_damage(report->request->path, model_log(report->model));
	warn_of_clock(report);
}

static void warn_of_symbols(const struct report *report)
{
	const char *notice;

	for (size_t i = 0; (notice = symbols_notice(report->symbols, i)); i++)
		report_warn("", notice);
}

int report_run(const struct request *request, report_fn *command,
	       struct error *err)
{
	struct report report = { .request = request };
	int ret = model_open(request->file, false, &report.model, err);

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
		ret = print_out(&report, err) ?: ret;
	/* Its verdict has said so. */
	if (command != report_check)
		warn_of_log(&report);
	warn_of_symbols(&report);
	free(report.tasks);
	text_free(&report.out);
	symbols_close(report.symbols);
	model_close(report.model);
	return ret;
}
