// SPDX-License-Identifier: MIT
/* Prints a row for each cycle, as it is judged. */
#include "viewer/report/cycles.h"

#include "viewer/text/csv.h"
#include "viewer/text/why/answer.h"

#define TITLES                                                       \
	"tid,comm,release_ns,latency_ns,response_ns,running_ns,cpu," \
	"whole,inferred,missed,late,cause,reason,culprit,function,log\n"

struct cycle_rows {
	const struct whole_run *run;
	struct text *out;
	struct error *err;
	int ret;
};

static void put_number(struct text *out, s64 number, bool is_known)
{
	if (is_known)
		text_signed(out, number);
	text_char(out, ',');
}

static void put_text(struct text *out, const char *text)
{
	text_csv(out, text);
	text_char(out, ',');
}

static void put_cause(struct text *out, const struct tail_group *group)
{
	if (!group) {
		text_add(out, "0,,,,,");
		return;
	}
	text_printf(out, "1,%s,%s,", cause_name(group->cause),
		    group->reason ?: "");
	put_text(out, group->culprit);
	put_text(out, group->function);
}

static void put_row(void *arg, const struct run_part *part,
		    const struct judged_cycle *judged)
{
	const struct run_thread *thread = judged->thread;
	const struct cycle *cycle = &judged->cycle;
	const struct loop *loop = judged->loop;
	bool is_timed = cycle_has_measure(loop, cycle, BY_RESPONSE);
	struct cycle_rows *rows = arg;
	struct text *out = rows->out;

	if (rows->ret < 0)
		return;
	put_number(out, thread->last_tid, true);
	put_text(out, thread->comm);
	put_number(out, part->input->start_ns + cycle->from_ns, true);
	put_number(out, cycle_latency_ns(cycle),
		   cycle_has_measure(loop, cycle, BY_LATENCY));
	put_number(out, cycle_ns(cycle), is_timed);
	put_number(out, cycle->ran_ns, !cycle_kind_is_marked(loop->info.kind));
	put_number(out, cycle->cpu, cycle->cpu != NO_CPU);
	put_number(out, cycle_is_whole(cycle), true);
	put_number(out, !!cycle->inferences, true);
	put_number(out,
		   lateness_is_over(loop, cycle, BY_RESPONSE) ||
			   lateness_is_over(loop, cycle, BY_LATENCY),
		   is_timed && run_thread_has_limit(rows->run, thread));
	put_cause(out, judged->group);
	text_csv(out, part->input->log.path);
	text_char(out, '\n');
	rows->ret = report_drain(out, rows->err);
}

int cycles_read_as_csv(struct run_command *command, struct whole_run *run,
		       struct error *err)
{
	struct cycle_rows rows = { run, &command->out, err };

	text_add(rows.out, TITLES);
	return whole_run_read(run, &(struct run_observer){ put_row, .arg = &rows }, err) ?:
		       rows.ret;
}
