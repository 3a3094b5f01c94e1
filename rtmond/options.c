// SPDX-License-Identifier: MIT
#include "rtmond/options.h"

#include <errno.h>

#include "rtmond/service/protocol.h"

static const char usage[] =
	"Usage: rtmond [OPTION]... [-- COMMAND...]\n"
	"       rtmond --serve [--socket PATH] [--source SOURCE]\n"
	"Record events until the time is up, Ctrl-C comes or COMMAND exits;\n"
	"or make recordings for rtmon-client.\n"
	"\n"
	"  -o, --output LOG       the log (rtmon.rtm); - is standard output\n"
	"  -a, --all-tasks        do not make COMMAND and its children a target\n"
	"      --ready-fd FD      write a newline to FD once recording, or serving\n"
	"  -q, --quiet            no status line and no summary\n"
	"      --socket PATH      where to serve (" SERVICE_SOCKET ")\n"
	"  -h, --help, --version\n"
	"\n";

#define IN(member) offsetof(struct options, member)

static const struct flag flags[] = {
	{ "output", 'o', flag_parse_word, IN(recording.files.path) },
	{ "keep", 0, flag_parse_count, IN(recording.files.keep) },
	{ "hold", 0, settings_parse_log_size, IN(recording.files.hold) },
	{ "overwrite", 0, flag_parse_switch, IN(recording.files.overwrite) },
	{ "all-tasks", 'a', flag_parse_switch,
	  IN(recording.settings.all_tasks) },
	{ "ready-fd", 0, settings_parse_ready_fd, IN(recording.ready_fd) },
	{ "quiet", 'q', flag_parse_switch, IN(recording.quiet) },
	{ "serve", 0, flag_parse_switch, IN(serve) },
	{ "socket", 0, flag_parse_word, IN(socket) },
	{ "help", 'h', flag_parse_switch, IN(help) },
	{ "version", 0, flag_parse_switch, IN(version) },
	{},
};

static int take_own(void *owner, const struct flag *flag, const char *text,
		    struct error *err)
{
	struct options *options = owner;

	/* The members before @quiet are the settings and the files. */
	if (flag->offset < IN(recording.quiet))
		options->for_one_recording = flag->name;
	return flag_set(options, flag, text, err);
}

static int take_setting(void *owner, const struct flag *flag, const char *text,
			struct error *err)
{
	struct options *options = owner;

	if (strcmp(flag->name, "source") != 0)
		options->for_one_recording = flag->name;
	return flag_set(&options->recording.settings, flag, text, err);
}

static int take_command(struct standalone_options *options, char **words,
			bool dashes, struct error *err)
{
	if (*words && !dashes)
		return error_set(
			err, -EINVAL,
			"unexpected \"%s\": put -o before a log's name, or -- before a command",
			*words);
	if (!*words && dashes)
		return error_set(err, -EINVAL, "no command follows --");
	options->command = dashes ? words : NULL;
	options->settings.config.targets.command = dashes &&
						   !options->settings.all_tasks;
	return 0;
}

static int finish_service(struct options *options, struct error *err)
{
	if (options->recording.command)
		return error_set(err, -EINVAL, "--serve runs no command");
	if (options->for_one_recording)
		return error_set(
			err, -EINVAL,
			"--serve takes no --%s: each client chooses its own",
			options->for_one_recording);
	options->socket = options->socket ?: SERVICE_SOCKET;
	return 0;
}

static int finish_recording(struct options *options, struct error *err)
{
	struct settings *settings = &options->recording.settings;
	struct file_options *files = &options->recording.files;

	if (options->socket)
		return error_set(err, -EINVAL, "--socket needs --serve");
	files->per_cpu = settings->config.per_cpu;
	files->flight = settings->config.flight.size;
	files->rotation = config_rotates(&settings->config);
	return settings_finish(settings, err) ?: file_options_check(files, err);
}

int options_parse(int argc, char **argv, struct options *options,
		  struct error *err)
{
	const struct flag_group groups[] = { { flags, take_own, options },
					     { settings_flags, take_setting,
					       options } };
	bool dashes;
	int rest;

	*options = (struct options){ .recording.files.path = DEFAULT_LOG,
				     .recording.ready_fd = -1,
				     .recording.argv = argv };
	settings_init(&options->recording.settings);
	rest = flags_parse(argc, argv, groups, &dashes, err);
	if (rest < 0)
		return rest;
	settings_answer_help(options->help, options->version, usage);
	if (take_command(&options->recording, argv + rest, dashes, err) < 0)
		return -EINVAL;
	return options->serve ? finish_service(options, err) :
				finish_recording(options, err);
}
