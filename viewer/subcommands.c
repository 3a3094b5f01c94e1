// SPDX-License-Identifier: MIT
#include "viewer/subcommands.h"

#include <errno.h>

#include "viewer/cmdline.h"
#include "viewer/report/gate.h"
#include "viewer/ui/ui.h"

#define MOST_WORST 1000

static int check_length(const char *flag, const char *text, struct error *err)
{
	struct error cause;
	s64 ns = 0;
	int ret = text ? time_parse(text, &ns, &cause) : 0;

	if (ret < 0 && ret != -EINVAL)
		return error_set(err, ret, "--%s: %s", flag, cause.text);
	if (ret < 0 || (text && !ns))
		return error_set(
			err, -EINVAL,
			"--%s takes a time above 0, such as 250us, 2ms or 0.5 (seconds), not '%s'",
			flag, text);
	return 0;
}

/* For each command that finds cycles. */
static int check_limits(const struct cmdline *cmdline, struct error *err)
{
	const struct request *request = &cmdline->request;

	if (check_length("deadline", request->deadline, err) < 0 ||
	    check_length("max-latency", request->max_latency, err) < 0)
		return -EINVAL;
	if (request->span && request->between)
		return error_set(
			err, -EINVAL,
			"--span and --between each say what a cycle is: give one");
	if ((request->latency || request->max_latency) &&
	    (request->span || request->between))
		return error_set(
			err, -EINVAL,
			"--%slatency counts from a release, and --span and --between have none",
			request->latency ? "" : "max-");
	return 0;
}

static int check_why(const struct cmdline *cmdline, struct error *err)
{
	const struct request *request = &cmdline->request;
	unsigned long worst = strtoul(request->worst ?: "1", NULL, 10);

	if (!worst || worst > MOST_WORST)
		return error_set(err, -EINVAL, "--worst takes 1 to %d, not %s",
				 MOST_WORST, request->worst);
	return check_limits(cmdline, err);
}

static int check_cycles(const struct cmdline *cmdline, struct error *err)
{
	const struct request *request = &cmdline->request;

	if (request->json + request->csv + !!request->histogram > 1)
		return error_set(
			err, -EINVAL,
			"give only one of --json, --csv and --histogram");
	if (request->response && (!request->histogram || request->latency))
		return error_set(
			err, -EINVAL,
			"--response needs --histogram, and takes no --latency");
	return check_length("histogram", request->histogram, err) ?:
		       check_limits(cmdline, err);
}

static int check_gate(const struct cmdline *cmdline, struct error *err)
{
	const struct request *request = &cmdline->request;
	u64 share;

	if (!request->thread && !request->span && !request->between)
		return error_set(
			err, -EINVAL,
			"gate needs --thread: `rtview cycles` lists the threads that have cycles");
	if (!request->deadline && !request->max_latency)
		return error_set(
			err, -EINVAL,
			"gate needs a limit: give --deadline, --max-latency or both");
	if (request->percentile &&
	    gate_parse_percentile(request->percentile, &share, err) < 0)
		return -EINVAL;
	return check_limits(cmdline, err);
}

static int check_report(const struct cmdline *cmdline, struct error *err)
{
	if (!cmdline->convert.output)
		return error_set(err, -EINVAL,
				 "report needs -o, as in -o run.html");
	return check_limits(cmdline, err);
}

static int check_diff(const struct cmdline *cmdline, struct error *err)
{
	char *const *logs = cmdline->logs;

	if (!logs[0] || !logs[1] || logs[2])
		return error_set(
			err, -EINVAL,
			"diff takes two runs, OLD and NEW: put a run of several logs in a folder");
	if (!strcmp(logs[0], "-") && !strcmp(logs[1], "-"))
		return error_set(err, -EINVAL,
				 "only one run can come from standard input");
	return check_limits(cmdline, err);
}

static int check_profile(const struct cmdline *cmdline, struct error *err)
{
	const struct request *request = &cmdline->request;

	if (request->folded && (request->json || request->top))
		return error_set(
			err, -EINVAL,
			"--folded prints every stack, as text: it takes no --json or --top");
	return 0;
}

static int check_convert(const struct cmdline *cmdline, struct error *err)
{
	return convert_check(&cmdline->convert, err);
}

static int run_convert(const struct cmdline *cmdline, struct input_log *input,
		       struct error *err)
{
	struct convert_options options = cmdline->convert;

	options.file = input->file;
	options.path = input->path;
	options.flawed = input->flawed;
	options.sysroot = cmdline->request.sysroot;
	options.from = cmdline->request.from;
	options.to = cmdline->request.to;
	return convert_run(&options, err);
}

static int browse(const struct cmdline *cmdline, struct input_log *input,
		  struct error *err)
{
	const struct request *request = &cmdline->request;
	struct ui_options options = {
		.path = input->path,
		.file = input->file,
		.spool = input->spool.started ? &input->spool : NULL,
		.keys_from_tty = input->from_stdin,
		.follow = input->follow,
		.flawed = input->flawed,
		.ascii = cmdline->ascii,
		.from = request->from,
		.to = request->to,
		.thread = request->thread,
		.cpus = request->cpus,
		.sysroot = request->sysroot,
	};

	if (request->deadline)
		time_parse(request->deadline, &options.deadline_ns, err);
	return ui_run(&options, err);
}

const struct subcommand subcommands[] = {
	{ "dump", "print each event", report_dump },
	{ "stats", "count events, and the time of CPUs, threads and calls",
	  report_stats },
	{ "why", "explain a thread's worst cycle, or an interval", report_why,
	  check_why,
	  .success = "it has answered, whether or not a cycle was late",
	  .failure = "there is nothing to explain, or an error" },
	{ "cycles", "sum up every cycle, and the late ones by cause",
	  .check = check_cycles, .judge = report_cycles,
	  .operands = "LOG|FOLDER...",
	  .success = "it has answered, whether or not a cycle was late",
	  .failure =
		  "the thread or the events asked for have no cycles, or an error" },
	{ "gate", "pass only if a thread is shown to have kept its limits",
	  .check = check_gate, .judge = report_gate,
	  .operands = "--thread NAME|TID LOG|FOLDER...",
	  .success = "the limits are shown to be met",
	  .failure =
		  "a miss; a doubt, such as a loss, a cut log or no cycles; or an error" },
	{ "diff", "say what got better or worse from one run to another",
	  .check = check_diff, .judge = report_diff, .operands = "OLD NEW",
	  .success = "it has compared them, whatever its verdicts",
	  .failure = "neither run has a thread with cycles, or an error" },
	{ "report", "write one HTML page about a run, to send or to print",
	  .check = check_report, .judge = report_html,
	  .operands = "-o OUT.html LOG|FOLDER...",
	  .success = "the page is written, whatever its verdict",
	  .failure =
		  "the thread or the events asked for have no cycles, or an error" },
	{ "lint", "find what can make a real-time loop miss, before it does",
	  report_lint, check_limits, .success = "it has found nothing",
	  .failure = "a finding, or an error" },
	{ "check", "verify that the log is whole and accounts for every event",
	  report_check,
	  .success = "the log is whole, and counts any events that it lost",
	  .failure =
		  "the log is cut or damaged, lacks events that it does not count, or has a wrong clock; or an error" },
	{ "profile", "rank the functions that samples were in", report_profile,
	  check_profile },
	{ "convert",
	  "write a log in another format, or cut, merge or redact it",
	  .check = check_convert, .run = run_convert,
	  .operands = "LOG... -o OUT" },
	{ BROWSING, .check = check_limits, .run = browse },
	{},
};

const struct subcommand *subcommand_find(const char *name)
{
	for (const struct subcommand *command = subcommands; command->name;
	     command++)
		if (!strcmp(command->name, name))
			return command;
	return NULL;
}

int subcommand_judge(const struct cmdline *cmdline, struct error *err)
{
	struct run_command command = {
		cmdline->logs,
		&cmdline->input,
		&cmdline->request,
		.output = cmdline->convert.output,
		.redact = cmdline->convert.redact,
	};

	return run_command_run(&command, cmdline->command->judge, err);
}

bool subcommand_is_among(const struct subcommand *command, const char *names)
{
	return fact_has_word(names, command->name) ||
	       fact_has_word(names, "all") ||
	       (command->report && fact_has_word(names, "reports")) ||
	       (command->judge && fact_has_word(names, "runs"));
}
