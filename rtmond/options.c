// SPDX-License-Identifier: MIT
#include "rtmond/options.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <rtmon/abi.h>
#include <stdio.h>

#include "rtmond/classes.h"
#include "rtmond/machine.h"

#define DEFAULT_BUFFER_SIZE (4UL << 20)
#define LONGEST_SECONDS 1e9

static const char usage[] =
	"Usage: rtmond [OPTION]... [-- COMMAND...]\n"
	"Record events until the time is up, Ctrl-C comes or COMMAND exits.\n"
	"\n"
	"  -o, --output LOG       the log (rtmon.rtm); - is standard output\n"
	"  -t, --time SECONDS     stop after this long\n"
	"  -m, --classes CLASSES  what to record; a leading + adds to the default:\n"
	"                           default: intr,task,signal,timer,user,framesched\n"
	"                           others:  syscall,vm,disk,net,alloc,profile, or all\n"
	"  -p, --cpus CPUS        record only these CPUs, such as 0,2-3\n"
	"  -b, --buffer SIZE      the buffer for each CPU, 64K to 1G (4M)\n"
	"  -z, --compress         compress the log\n"
	"      --locks            also record contention on kernel locks\n"
	"      --all-args         record system calls with all six arguments\n"
	"      --sample HOW       profile; may be repeated.  HOW is a counter (ns, cycles,\n"
	"                         instructions, branches, branch-misses, rHEX...) and any of\n"
	"                         ,period=N ,stack=none|fp|dwarf|lbr ,read=COUNTER+...\n"
	"      --source SOURCE    module, or none: user events alone, unprivileged\n"
	"      --ready-fd FD      write a newline to FD once recording\n"
	"  -q, --quiet            no status line and no summary\n"
	"  -h, --help, --version\n"
	"\n"
	"Targets narrow the other classes; COMMAND and its children are one.\n"
	"      --pid PID,...      these processes and their new children\n"
	"      --tid TID,...      these threads\n"
	"      --cgroup DIR       this cgroup (v2) and those below it\n"
	"  -a, --all-tasks        every task, even with a COMMAND\n";

enum {
	OPTION_LOCKS = 256,
	OPTION_ALL_ARGS,
	OPTION_SAMPLE,
	OPTION_SOURCE,
	OPTION_READY_FD,
	OPTION_PID,
	OPTION_TID,
	OPTION_CGROUP,
	OPTION_VERSION,
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "time", required_argument, NULL, 't' },
	{ "classes", required_argument, NULL, 'm' },
	{ "cpus", required_argument, NULL, 'p' },
	{ "buffer", required_argument, NULL, 'b' },
	{ "compress", no_argument, NULL, 'z' },
	{ "locks", no_argument, NULL, OPTION_LOCKS },
	{ "all-args", no_argument, NULL, OPTION_ALL_ARGS },
	{ "sample", required_argument, NULL, OPTION_SAMPLE },
	{ "source", required_argument, NULL, OPTION_SOURCE },
	{ "ready-fd", required_argument, NULL, OPTION_READY_FD },
	{ "quiet", no_argument, NULL, 'q' },
	{ "pid", required_argument, NULL, OPTION_PID },
	{ "tid", required_argument, NULL, OPTION_TID },
	{ "cgroup", required_argument, NULL, OPTION_CGROUP },
	{ "all-tasks", no_argument, NULL, 'a' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{},
};

struct parser {
	struct options *options;
	struct recording_config *config;
	u32 named_classes;
	struct error *err;
};

static int parse_duration(const char *text, s64 *ns, struct error *err)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds > 0 && seconds <= LONGEST_SECONDS))
		return error_set(err, -EINVAL,
				 "\"%s\" is not a positive number of seconds",
				 text);
	*ns = MAX((s64)(seconds * NSEC_PER_SEC), 1);
	return 0;
}

static int parse_buffer_size(const char *text, size_t *size, struct error *err)
{
	static const char units[] = "KMG";
	char *end;
	double bytes = strtod(text, &end);
	const char *unit = *end ? strchr(units, toupper(*end)) : NULL;

	if (unit)
		bytes *= (double)BIT(10 * (unit - units + 1));
	if (end[unit != NULL] ||
	    !(bytes >= RTMON_RING_MIN && bytes <= RTMON_RING_MAX))
		return error_set(err, -EINVAL,
				 "\"%s\" is not a size from 64K to 1G", text);
	for (*size = RTMON_RING_MIN; (double)*size < bytes;)
		*size *= 2;
	return 0;
}

static int parse_cpus(const char *text, cpu_set_t *cpus, struct error *err)
{
	cpu_set_t possible = machine_cpus("possible");
	int ret = cpulist_parse(text, cpus, err);

	if (ret < 0)
		return ret;
	if (!CPU_COUNT(cpus))
		return error_set(err, -EINVAL, "the list of CPUs is empty");
	for_each_cpu(cpu, cpus)
		if (!CPU_ISSET(cpu, &possible))
			return error_set(err, -EINVAL,
					 "this machine has no CPU %d", cpu);
	return 0;
}

/* Returns -1 unless *@text starts with digits that make an int. */
static int take_number(const char **text)
{
	char *end;
	long number = strtol(*text, &end, 10);

	if (!isdigit(**text) || number > INT32_MAX)
		return -1;
	*text = end;
	return (int)number;
}

static int parse_ids(const char *text, bool threads, struct parser *parser)
{
	struct targets *targets = &parser->config->targets;
	const char *at = text;

	do {
		pid_t id = take_number(&at);

		if (id <= 0 || (*at && !strchr(", ", *at)))
			return error_set(parser->err, -EINVAL,
					 "\"%s\" is not a list of task ids",
					 text);
		if (threads)
			*array_push(&targets->threads) = id;
		else
			*array_push(&targets->processes) = id;
	} while (*at++);
	return 0;
}

static int parse_ready_fd(const char *text, int *fd, struct error *err)
{
	const char *end = text;
	int flags;

	*fd = take_number(&end);
	flags = fcntl(*fd, F_GETFL);
	if (*end || flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		return error_set(err, -EINVAL,
				 "\"%s\" is not a descriptor open for writing",
				 text);
	return 0;
}

static int parse_source(const char *text, bool *kernel, struct error *err)
{
	*kernel = !strcmp(text, "module");
	if (*kernel || !strcmp(text, "none"))
		return 0;
	return error_set(
		err, -EINVAL,
		"this version has the sources module and none, not \"%s\"",
		text);
}

static int parse_sample(const char *text, struct recording_config *config,
			struct error *err)
{
	if (config->sampler_count == MAX_SAMPLERS)
		return error_set(err, -EINVAL, "at most %d can run at once",
				 MAX_SAMPLERS);
	return sampler_config_parse(
		text, &config->samplers[config->sampler_count++], err);
}

static int take_option(struct parser *parser, int option, const char *value)
{
	struct recording_config *config = parser->config;
	struct options *options = parser->options;

	switch (option) {
	case 'o':
		options->path = value;
		return 0;
	case 't':
		return parse_duration(value, &options->duration_ns,
				      parser->err);
	case 'm':
		return classes_parse(value, &config->classes,
				     &parser->named_classes, parser->err);
	case 'p':
		config->cpus_named = true;
		return parse_cpus(value, &config->cpus, parser->err);
	case 'b':
		return parse_buffer_size(value, &config->buffer_size,
					 parser->err);
	case 'z':
		options->compress = true;
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	case 'a':
		options->all_tasks = true;
		return 0;
	case OPTION_LOCKS:
		config->locks = true;
		return 0;
	case OPTION_ALL_ARGS:
		config->all_args = true;
		return 0;
	case OPTION_SAMPLE:
		return parse_sample(value, config, parser->err);
	case OPTION_SOURCE:
		return parse_source(value, &config->kernel, parser->err);
	case OPTION_READY_FD:
		return parse_ready_fd(value, &options->ready_fd, parser->err);
	case OPTION_PID:
	case OPTION_TID:
		return parse_ids(value, option == OPTION_TID, parser);
	case OPTION_CGROUP:
		if (config->targets.cgroup)
			return error_set(parser->err, -EINVAL,
					 "only one cgroup can be a target");
		config->targets.cgroup = value;
		return 0;
	case OPTION_VERSION:
		puts("rtmond " RTMON_VERSION);
		exit(EXIT_SUCCESS);
	default:
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	}
}

/* Refuses options that would quietly do nothing. */
static int reconcile(struct parser *parser)
{
	struct recording_config *config = parser->config;
	const struct targets *targets = &config->targets;
	bool narrows = targets->processes.count || targets->threads.count ||
		       targets->cgroup;
	u32 wanted = parser->named_classes |
		     (config->locks ? BIT(CLASS_TASK) : 0) |
		     (config->sampler_count ? BIT(CLASS_PROFILE) : 0) |
		     (config->all_args ? BIT(CLASS_SYSCALL) : 0);

	config->classes |= wanted;
	if (!config->kernel && wanted & CLASSES_OF_KERNEL)
		return error_set(
			parser->err, -EINVAL,
			"--source none cannot record the class %s, which needs the module",
			class_name(__builtin_ctz(wanted & CLASSES_OF_KERNEL)));
	if (!config->kernel)
		config->classes &= CLASSES_OF_PROGRAMS | wanted;
	if (narrows && parser->options->all_tasks)
		return error_set(parser->err, -EINVAL,
				 "--all-tasks contradicts a target");
	if (narrows && !(config->classes & CLASSES_NARROWED))
		return error_set(
			parser->err, -EINVAL,
			"a target narrows only syscall, vm, disk, net, alloc and profile: add one, as in -m +syscall");
	return 0;
}

static int take_command(int argc, char **argv, const char *last_value,
			struct parser *parser)
{
	const char *before = argv[optind - 1];
	bool dashes = !strcmp(before, "--") && before != last_value;

	if (optind < argc && !dashes)
		return error_set(
			parser->err, -EINVAL,
			"unexpected \"%s\": put -o before a log's name, or -- before a command",
			argv[optind]);
	if (optind == argc && dashes)
		return error_set(parser->err, -EINVAL, "no command follows --");
	parser->options->command = dashes ? argv + optind : NULL;
	parser->config->targets.command = dashes && !parser->options->all_tasks;
	return 0;
}

int options_parse(int argc, char **argv, struct options *options,
		  struct error *err)
{
	struct parser parser = { options, &options->config, 0, err };
	const char *last_value = NULL;

	*options = (struct options){
		.config = { .classes = CLASSES_DEFAULT,
			    .cpus = machine_cpus("present"),
			    .buffer_size = DEFAULT_BUFFER_SIZE,
			    .kernel = true },
		.path = "rtmon.rtm",
		.ready_fd = -1,
		.argv = argv,
	};
	for (optind = 0;;) {
		const char *word = argv[MAX(optind, 1)];
		int option = getopt_long(argc, argv, "+:o:t:m:p:b:zqah",
					 long_options, NULL);
		struct error cause;

		if (option == -1)
			break;
		if (option == '?')
			return error_set(err, -EINVAL, "unknown option %s",
					 word);
		if (option == ':' || (optarg && !*optarg))
			return error_set(err, -EINVAL, "%s needs a value",
					 word);
		last_value = optarg;
		if (take_option(&parser, option, optarg) < 0) {
			cause = *err;
			return error_set(err, -EINVAL, "%.*s: %s",
					 (int)strcspn(word, "="), word,
					 cause.text);
		}
	}
	return take_command(argc, argv, last_value, &parser) ?:
							       reconcile(&parser);
}
