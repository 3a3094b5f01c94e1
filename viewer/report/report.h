/* SPDX-License-Identifier: MIT */
/* What the commands that print share: the log, the selection and the output. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "lib/model/replay.h"
#include "viewer/text/describe.h"
#include "viewer/text/json.h"

/* The command line, as typed.  An option that was not given is NULL. */
struct request {
	const char *path; /* for messages */
	const char *file; /* to open */
	bool took_input; /* it is, or was copied from, standard input */
	bool damaged; /* it was joined from several, of which one is */
	bool flawed; /* it was imported, but not all of it could be */

	const char *arch;
	const char *host;
	const char *from;
	const char *to;
	const char *thread;
	const char *cpus;
	const char *sysroot;
	const char *json;
	const char *follow;
	const char *ascii;
	const char *folded;
	const char *lines;
	const char *top;
	const char *sampler;
	const char *worst;
	const char *deadline;
	const char *span;
	const char *between;
	const char *histograms;
	const char *output;
	const char *format;
	const char *redact;
	const char *compress;
};

struct report {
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

report_fn report_dump, report_stats, report_check, report_profile, report_why,
	report_convert;

/* Prints @what straight after @path, on standard error.  Both are anyone's text. */
void report_warn(const char *path, const char *what);
/* Warns of it, if there is any. */
void report_damage(const char *path, const struct log *log);

/* Whether an import, now or before the log was saved, left something unread. */
static inline bool report_is_partial(const struct report *report)
{
	return report->request->flawed ||
	       log_fact(model_log(report->model), "partial");
}

/* Opens the log, runs @command, and warns of what is amiss with the log. */
int report_run(const struct request *request, report_fn *command,
	       struct error *err);

/* Fills report->tasks, for a command that has itself been through the log. */
int report_choose_thread(struct report *report, struct error *err);

/* Prints report->out, once it is large enough to be worth a system call. */
int report_drain(struct report *report, struct error *err);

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
