// SPDX-License-Identifier: MIT
#include "viewer/cmdline.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/flags.h"
#include "convert/import/import.h"
#include "viewer/help.h"

#define SWITCH(member) flag_parse_switch, offsetof(struct cmdline, member), NULL
#define VALUE(member, name) \
	flag_parse_word, offsetof(struct cmdline, member), name

/*
 * A flag lists the commands that take it, by name or by group (subcommands.h).
 * A value that is called N must be a whole number.
 */
/* clang-format off */
static const struct flag flags[] = {
	{ "from", 0, VALUE(request.from, "S"), "all",
	  "start S seconds into the log, or at CLOCK_MONOTONIC @S" },
	{ "to", 0, VALUE(request.to, "S"), "all", "end there" },
	{ "thread", 0, VALUE(request.thread, "NAME|TID"), "reports runs browsing",
	  "only this thread" },
	{ "cpu", 0, VALUE(request.cpus, "CPUS"), "reports runs browsing",
	  "only these CPUs, such as 0,2-3" },
	{ "sysroot", 0, VALUE(request.sysroot, "DIR"), "all",
	  "find the recorded machine's programs under DIR" },
	{ "arch", 0, VALUE(input.arch, "ARCH"), "all",
	  "name another tracer's system calls as on x86_64, i386, aarch64 or arm" },
	{ "json", 0, SWITCH(request.json), "reports cycles gate diff",
	  "print JSON" },
	{ "deadline", 0, VALUE(request.deadline, "TIME"), "why lint runs browsing",
	  "the limit of a cycle's response, such as 250us" },
	{ "max-latency", 0, VALUE(request.max_latency, "TIME"), "runs",
	  "the limit of a cycle's latency" },
	{ "latency", 0, SWITCH(request.latency), "why cycles diff report",
	  "rank cycles by their latency, and not their response" },
	{ "span", 0, VALUE(request.span, "NAME"), "why runs",
	  "take these spans for the cycles" },
	{ "between", 0, VALUE(request.between, "A,B"), "why runs",
	  "or the time from user event A to B, in any threads" },
	{ "all", 0, SWITCH(request.all), "stats",
	  "fold nothing: every thread, timing, event and setting" },
	{ "histograms", 0, SWITCH(request.histograms), "stats",
	  "draw a histogram for every row of timings" },
	{ "worst", 0, VALUE(request.worst, "N"), "why",
	  "explain the N worst cycles (1)" },
	{ "csv", 0, SWITCH(request.csv), "cycles",
	  "print a row for each cycle" },
	{ "histogram", 0, VALUE(request.histogram, "STEP"), "cycles",
	  "print the latencies as cyclictest -h does; STEP may be 1us" },
	{ "response", 0, SWITCH(request.response), "cycles",
	  "make that histogram of the responses" },
	{ "percentile", 0, VALUE(request.percentile, "P"), "gate",
	  "only P percent of the cycles need keep the limits (100)" },
	{ "folded", 0, SWITCH(request.folded), "profile",
	  "print a profile as stacks, for a flame graph" },
	{ "lines", 0, SWITCH(request.lines), "profile",
	  "profile source lines, not functions" },
	{ "top", 0, VALUE(request.top, "N"), "profile",
	  "show N functions of a profile (25)" },
	{ "sampler", 0, VALUE(request.sampler, "N"), "profile",
	  "profile by rtmond's Nth --sample, from 0" },
	{ "output", 'o', VALUE(convert.output, "OUT"), "convert report",
	  "what to write; - is standard output" },
	{ "format", 0, VALUE(convert.format, "FORMAT"), "convert",
	  "rtm, text, ctf, perfetto, chrome or csv" },
	{ "redact", 0, SWITCH(convert.redact), "convert report",
	  "leave out names, addresses and arguments" },
	{ "compress", 'z', SWITCH(convert.compress), "convert",
	  "compress it" },
	{ "host", 0, VALUE(input.host, "NAME"), "convert",
	  "the machine that another tracer's file is from" },
	{ "follow", 0, SWITCH(input.follow), "browsing",
	  "browse a log that is still being written" },
	{ "ascii", 0, SWITCH(ascii), "browsing", "draw in ASCII only" },
	{ "help", 'h', SWITCH(help), "all", "print this" },
	{ "version", 'V', SWITCH(version), "browsing", "print the version" },
	{},
};
/* clang-format on */

#define refuse(err, ...) error_set(err, -EINVAL, __VA_ARGS__)

static const struct subcommand *command_named(const char *word)
{
	const struct subcommand *command = word ? subcommand_find(word) : NULL;

	return command && command->help ? command : subcommand_find(BROWSING);
}

/* After a bad option the operands are unknown, but some help has to be chosen. */
static const struct subcommand *guess_command(char **words)
{
	while (*words && !command_named(*words)->help)
		words++;
	return command_named(*words);
}

static int take_words(struct cmdline *cmdline, char **words, struct error *err)
{
	bool is_named = cmdline->command->help;

	cmdline->logs = words += is_named;
	if (!words[0])
		return refuse(err, "name a log, such as rtmon.rtm");
	if (words[1] && !is_named && access(words[0], F_OK) < 0 &&
	    !strchr(words[0], '.'))
		return refuse(err, "unknown command '%s'", words[0]);
	return 0;
}

/* Reads the value of --from or --to, if it was given. */
static int check_time(const char *flag, const char *text, s64 *ns,
		      struct error *err)
{
	struct error cause;
	int ret = text ? time_parse(text + (*text == '@'), ns, &cause) : 0;

	if (ret == -EINVAL)
		return refuse(
			err,
			"--%s takes seconds from the log's start (1.5) or of CLOCK_MONOTONIC (@8012.25), not '%s'",
			flag, text);
	return ret < 0 ? refuse(err, "--%s: %s", flag, cause.text) : 0;
}

static int refuse_for_command(const struct flag *flag, struct error *err)
{
	struct text names = {};

	for (const struct subcommand *command = subcommands; command->name;
	     command++)
		if (subcommand_is_among(command, flag->commands))
			text_printf(&names, " %s", command->name);
	refuse(err, "--%s is only for:%s", flag->name, text_string(&names));
	text_free(&names);
	return -EINVAL;
}

static int check_flag(const struct cmdline *cmdline, const struct flag *flag,
		      struct error *err)
{
	const void *member = (const void *)cmdline + flag->offset;
	const char *value = flag->value_name ? *(const char *const *)member :
					       NULL;

	if (flag->value_name ? !value : !*(const bool *)member)
		return 0;
	if (!subcommand_is_among(cmdline->command, flag->commands))
		return refuse_for_command(flag, err);
	if (value && !*value)
		return refuse(err, "--%s needs a value", flag->name);
	if (value && !strcmp(flag->value_name, "N") &&
	    value[strspn(value, "0123456789")])
		return refuse(err, "--%s takes a whole number, not '%s'",
			      flag->name, value);
	return 0;
}

static int check_flags(const struct cmdline *cmdline, struct error *err)
{
	const struct request *request = &cmdline->request;
	const char *arch = cmdline->input.arch;
	s64 from_ns = 0, to_ns = 0;
	struct error cause;
	cpu_set_t cpus;

	if (check_time("from", request->from, &from_ns, err) < 0 ||
	    check_time("to", request->to, &to_ns, err) < 0)
		return -EINVAL;
	for (const struct flag *flag = flags; flag->name; flag++)
		if (check_flag(cmdline, flag, err) < 0)
			return -EINVAL;
	if (request->from && request->to && from_ns > to_ns &&
	    (*request->from == '@') == (*request->to == '@'))
		return refuse(err, "--from %s is after --to %s", request->from,
			      request->to);
	if (cmdline->command->check &&
	    cmdline->command->check(cmdline, err) < 0)
		return -EINVAL;
	if (arch && import_abi_of_arch(arch) == UNKNOWN_8)
		return refuse(
			err,
			"--arch takes x86_64, i386, aarch64 or arm, not '%s'",
			arch);
	if (request->cpus && cpulist_parse(request->cpus, &cpus, &cause) < 0)
		return refuse(err, "--cpu: %s", cause.text);
	return 0;
}

int cmdline_parse(int argc, char **argv, struct cmdline *cmdline,
		  struct error *err)
{
	const struct flag_group group = { flags, flag_set, cmdline };
	int rest;

	*cmdline = (struct cmdline){};
	rest = flags_parse_anywhere(argc, argv, &group, err);
	cmdline->command = rest < 0 ? guess_command(argv + 1) :
				      command_named(argv[rest]);
	if (cmdline->help)
		help_print(cmdline->command, flags);
	else if (cmdline->version)
		puts("rtview " RTMON_VERSION);
	if (cmdline->help || cmdline->version)
		exit(EXIT_SUCCESS);
	if (rest < 0)
		return rest;
	return take_words(cmdline, argv + rest, err) ?:
						       check_flags(cmdline, err);
}
