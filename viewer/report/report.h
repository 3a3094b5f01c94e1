/* SPDX-License-Identifier: MIT */
/* What the commands that print share: the log, the selection and the output. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "lib/model/replay.h"
#include "viewer/input/input.h"
#include "viewer/text/describe.h"
#include "viewer/text/json.h"

/* What the user asks of a report.  A value is as typed, or NULL if not given. */
struct request {
	const char *from;
	const char *to;
	const char *thread;
	const char *cpus;
	const char *sysroot;
	bool json;

	/* stats */
	bool all;
	bool histograms;

	/* those that find cycles */
	const char *deadline;
	const char *max_latency;
	bool latency;
	const char *span;
	const char *between;

	/* why */
	const char *worst;

	/* cycles */
	bool csv;
	const char *histogram;
	bool response;

	/* gate */
	const char *percentile;

	/* profile */
	bool folded;
	bool lines;
	const char *top;
	const char *sampler;
};

struct report {
	const struct input_log *input;
	const struct request *request;
	struct model *model;
	struct symbols *symbols;
	struct text out; /* for standard output */

	/* Both ends are included. */
	s64 from_ns;
	s64 to_ns;
	bool all_cpus;
	cpu_set_t cpus;
	bool *tasks; /* by id; NULL without --thread */
};

/*
 * A command returns its exit status, or a negative errno with the reason in
 * @err.  The caller prints what is left in report->out.
 */
typedef int report_fn(struct report *report, struct error *err);

report_fn report_dump, report_stats, report_check, report_profile, report_why;
report_fn report_lint;

/* Whether an import, now or before the log was saved, left something unread. */
static inline bool report_is_partial(const struct report *report)
{
	return report->input->flawed ||
	       log_fact(model_log(report->model), "partial");
}

static inline bool report_hides_losses(const struct report *report)
{
	return log_fact(model_log(report->model), FACT_LOSSES_UNKNOWN);
}

/* Adds "5 dropped" to report->out, or as much of that as is known. */
void report_put_dropped(struct report *report, u64 count, bool has_uncounted);

/* Opens the log, runs @command, and warns of what is amiss with the log. */
int report_run(const struct input_log *input, const struct request *request,
	       report_fn *command, struct error *err);

/* Fills report->tasks, for a command that has itself been through the log. */
int report_choose_thread(struct report *report, struct error *err);

/* Writes @out to standard output, and empties it. */
int report_print(struct text *out, struct error *err);
/* The same, once it is large enough to be worth a system call. */
int report_drain(struct text *out, struct error *err);

static inline bool report_has_task(const struct report *report, u32 task)
{
	return !report->tasks || (task != NO_TASK && report->tasks[task]);
}

static inline bool report_has_cpu(const struct report *report, s64 cpu)
{
	return report->all_cpus || (cpu >= 0 && CPU_ISSET(cpu, &report->cpus));
}

/* Whether a DROPPED may have taken events of the chosen CPUs and tasks. */
bool report_has_loss(const struct report *report, const struct event *event);
/* How many events a DROPPED counts, if its span meets the selection. */
u64 report_dropped(const struct report *report, const struct event *event);

static inline bool report_has_event(const struct report *report,
				    const struct event *event)
{
	if (event->record.ns < report->from_ns ||
	    event->record.ns > report->to_ns)
		return false;
	if (unlikely(event->record.id == EV_DROPPED))
		return report_has_loss(report, event);
	return report_has_cpu(report, event->record.cpu) &&
	       report_has_task(report, event->task);
}

#endif
