// SPDX-License-Identifier: MIT
/* rtview's command line. */
#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/log/change.h"
#include "convert/convert.h"
#include "convert/import/assembly.h"
#include "viewer/input.h"
#include "viewer/index/index.h"
#include "viewer/ui/ui.h"

#define MOST_WORST 1000
#define BROWSE "browsing"
#define REPORTS "dump stats why check profile"
#define READERS REPORTS " " BROWSE
#define ALL READERS " convert"

struct command {
	const char *name;
	report_fn *run;
	const char *help;
};

struct flag {
	const char *name;
	const char *value; /* what it takes, or NULL */
	size_t member; /* of struct request */
	const char *commands; /* that take it */
	const char *help;
};

static const struct command commands[] = {
	{ "dump", report_dump, "print each event" },
	{ "stats", report_stats,
	  "count events, and the time of CPUs, threads and calls" },
	{ "why", report_why, "explain a thread's worst cycle, or an interval" },
	{ "check", report_check,
	  "verify that the log is whole and accounts for every event" },
	{ "profile", report_profile,
	  "rank the functions that samples were in" },
	{ "convert", report_convert,
	  "write the log in another format, or cut, merge or redact it" },
};

#define IN(member) offsetof(struct request, member)

/* Those of one command alone stand together, after the rest. */
static const struct flag flags[] = {
	{ "from", "S", IN(from), ALL,
	  "start S seconds into the log, or at CLOCK_MONOTONIC @S" },
	{ "to", "S", IN(to), ALL, "end there" },
	{ "thread", "NAME|TID", IN(thread), READERS, "only this thread" },
	{ "cpu", "CPUS", IN(cpus), READERS, "only these CPUs, such as 0,2-3" },
	{ "sysroot", "DIR", IN(sysroot), ALL,
	  "find the recorded machine's programs under DIR" },
	{ "arch", "ARCH", IN(arch), ALL,
	  "name another tracer's system calls as on x86_64, i386, aarch64 or arm" },
	{ "json", NULL, IN(json), REPORTS, "print JSON" },
	{ "histograms", NULL, IN(histograms), "stats",
	  "draw a histogram for every row of timings" },
	{ "worst", "N", IN(worst), "why", "explain the N worst cycles (1)" },
	{ "deadline", "TIME", IN(deadline), "why",
	  "explain the cycles that took longer, such as 250us" },
	{ "span", "NAME", IN(span), "why", "take these spans for the cycles" },
	{ "between", "A,B", IN(between), "why",
	  "or the time from user event A to B" },
	{ "folded", NULL, IN(folded), "profile",
	  "print a profile as stacks, for a flame graph" },
	{ "lines", NULL, IN(lines), "profile",
	  "profile source lines, not functions" },
	{ "top", "N", IN(top), "profile",
	  "show N functions of a profile (25)" },
	{ "sampler", "N", IN(sampler), "profile",
	  "profile by rtmond's Nth --sample, from 0" },
	{ "output", "OUT", IN(output), "convert",
	  "or -o: what to write; - is standard output" },
	{ "format", "FORMAT", IN(format), "convert",
	  "rtm, text, ctf, perfetto, chrome or csv" },
	{ "redact", NULL, IN(redact), "convert",
	  "leave out names, addresses and arguments" },
	{ "compress", NULL, IN(compress), "convert", "or -z: compress it" },
	{ "host", "NAME", IN(host), "convert",
	  "the machine that another tracer's file is from" },
	{ "follow", NULL, IN(follow), BROWSE,
	  "browse a log that is still being written" },
	{ "ascii", NULL, IN(ascii), BROWSE, "draw in ASCII only" },
};

static void print_help(void)
{
	puts("usage: rtview [OPTION]... LOG          browse the log; ? lists the keys\n"
	     "       rtview COMMAND [OPTION]... LOG\n"
	     "LOG may be - for standard input, several logs of one machine, or another\n"
	     "tracer's file: ftrace text, trace.dat, a CTF directory or an OCaml eventlog.\n\nCommands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-20s%s\n", commands[i].name, commands[i].help);
	printf("\nOptions:\n  %-20s%s\n  %-20s%s\n", "-h, --help", "print this",
	       "-V, --version", "print the version");
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags);
	     flag++) {
		if (!strchr(flag->commands, ' ') &&
		    strcmp(flag->commands, flag[-1].commands) != 0)
			printf("\nFor %s:\n", flag->commands);
		printf("  --%s %-*s%s\n", flag->name,
		       17 - (int)strlen(flag->name), flag->value ?: "",
		       flag->help);
	}
}

/* Messages quote paths and names, which are anyone's text. */
static void print_error(const char *message)
{
	struct text text = {};

	text_untrusted(&text, message, SIZE_MAX);
	fprintf(stderr, "rtview: %s\n", text_string(&text));
	text_free(&text);
}

static __printf(1, 2)
	__attribute__((noreturn)) void refuse(const char *format, ...)
{
	struct error err;
	va_list args;

	va_start(args, format);
	vsnprintf(err.text, sizeof(err.text), format, args);
	va_end(args);
	print_error(err.text);
	fputs("Try 'rtview --help'.\n", stderr);
	exit(EXIT_USAGE);
}

static const char **value_of(struct request *request, const struct flag *flag)
{
	return (void *)request + flag->member;
}

static void parse_flags(int argc, char **argv, struct request *request)
{
	struct option options[ARRAY_SIZE(flags) + 3] = {
		[ARRAY_SIZE(flags)] = { "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
	};
	int letter, index;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		options[i] = (struct option){ .name = flags[i].name,
					      .has_arg = !!flags[i].value };
	for (;;) {
		letter = getopt_long(argc, argv, ":hVo:z", options, &index);
		if (!letter)
			*value_of(request, &flags[index]) = optarg ?: "";
		else if (letter == 'o')
			request->output = optarg;
		else if (letter == 'z')
			request->compress = "";
		else
			break;
	}
	if (letter == ':')
		refuse("%s needs a value", argv[optind - 1]);
	if (letter == '?' && optopt)
		refuse("unknown option -%c", optopt);
	if (letter == '?')
		refuse("unknown option %s", argv[optind - 1]);
	if (letter == 'h')
		print_help();
	if (letter == 'V')
		puts("rtview " RTMON_VERSION);
	if (letter != -1)
		exit(EXIT_SUCCESS);
}

/* Returns NULL to browse. */
static const struct command *parse_words(char **words)
{
	const struct command *command = NULL;

	for (size_t i = 0; *words && i < ARRAY_SIZE(commands); i++)
		if (!strcmp(*words, commands[i].name))
			command = &commands[i];
	words += !!command;
	if (!words[0])
		refuse("name a log, such as rtmon.rtm");
	if (words[1] && !command && access(words[0], F_OK) < 0 &&
	    !strchr(words[0], '.'))
		refuse("unknown command '%s'", words[0]);
	return command;
}

/* Returns false if @text is no time at all, so that the caller says what is. */
static bool read_time(const char *flag, const char *text, s64 *ns)
{
	struct error err;
	int ret = time_parse(text, ns, &err);

	if (ret < 0 && ret != -EINVAL)
		refuse("--%s: %s", flag, err.text);
	return !ret;
}

static s64 check_time(const char *flag, const char *text)
{
	s64 ns = 0;

	if (text && !read_time(flag, text + (*text == '@'), &ns))
		refuse("--%s takes seconds from the log's start (1.5) or of CLOCK_MONOTONIC (@8012.25), not '%s'",
		       flag, text);
	return ns;
}

static void check_why(const struct request *request)
{
	unsigned long worst = strtoul(request->worst ?: "1", NULL, 10);
	s64 ns;

	if (!worst || worst > MOST_WORST)
		refuse("--worst takes 1 to %d, not %s", MOST_WORST,
		       request->worst);
	if (request->deadline &&
	    (!read_time("deadline", request->deadline, &ns) || !ns))
		refuse("--deadline takes a time above 0, such as 250us, 2ms or 0.5 (seconds), not '%s'",
		       request->deadline);
	if (request->span && request->between)
		refuse("--span and --between each say what a cycle is: give one");
}

static void check_request(struct request *request, const char *command)
{
	s64 from = check_time("from", request->from),
	    to = check_time("to", request->to);
	struct error err;
	cpu_set_t cpus;

	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags);
	     flag++) {
		const char *value = *value_of(request, flag);

		if (value && !strstr(flag->commands, command))
			refuse("--%s is only for: %s", flag->name,
			       flag->commands);
		if (value && flag->value && !*value)
			refuse("--%s needs a value", flag->name);
		if (value && flag->value && !strcmp(flag->value, "N") &&
		    value[strspn(value, "0123456789")])
			refuse("--%s takes a whole number, not '%s'",
			       flag->name, value);
	}
	if (request->from && request->to && from > to &&
	    (*request->from == '@') == (*request->to == '@'))
		refuse("--from %s is after --to %s", request->from,
		       request->to);
	if (request->folded && (request->json || request->top))
		refuse("--folded prints every stack, as text: it takes no --json or --top");
	check_why(request);
	if (!strcmp(command, "convert") && convert_check(request, &err) < 0)
		refuse("%s", err.text);
	if (request->arch && abi_of_arch(request->arch) == UNKNOWN_8)
		refuse("--arch takes x86_64, i386, aarch64 or arm, not '%s'",
		       request->arch);
	if (request->cpus && cpulist_parse(request->cpus, &cpus, &err) < 0)
		refuse("--cpu: %s", err.text);
}

static int browse(const struct request *request, struct spool *spool,
		  struct error *err)
{
	struct ui_options options = {
		.path = request->path,
		.file = request->file,
		.spool = spool->started ? spool : NULL,
		.keys_from_tty = request->took_input,
		.follow = request->follow,
		.flawed = request->flawed,
		.ascii = request->ascii,
		.from = request->from,
		.to = request->to,
		.thread = request->thread,
		.cpus = request->cpus,
		.sysroot = request->sysroot,
	};

	return ui_run(&options, err);
}

/* The log's reader knows only the copy that it was given. */
static void name_the_input(const struct request *request, struct error *err)
{
	size_t size = request->file ? strlen(request->file) : 0;
	struct error cause = *err;

	if (size && !strncmp(cause.text, request->file, size))
		error_set(err, 0, "%s%s", request->path, cause.text + size);
}

static struct request the_request;

/* A report stops at once, so all that it has printed is true. */
static void end_at_change(void)
{
	struct error err;

	error_set(&err, 0, "%s " INPUT_CHANGED, the_request.path);
	print_error(err.text);
	exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	const struct command *command;
	struct request *request = &the_request;
	struct spool spool = {};
	struct error err;
	int ret;

	setlocale(LC_CTYPE, "");
	/* A write past `ulimit -f` then fails like any other, with a message. */
	signal(SIGXFSZ, SIG_IGN);
	parse_flags(argc, argv, request);
	command = parse_words(argv + optind);
	check_request(request, command ? command->name : BROWSE);
	index_sweep_cache();
	log_on_change(end_at_change);
	ret = input_prepare(request, argv + optind + !!command,
			    !command && isatty(STDOUT_FILENO) ? &spool : NULL,
			    &err);
	if (!ret)
		ret = command ? report_run(request, command->run, &err) :
				browse(request, &spool, &err);
	if (ret >= 0)
		return ret;
	name_the_input(request, &err);
	print_error(err.text);
	return EXIT_FAILURE;
}
