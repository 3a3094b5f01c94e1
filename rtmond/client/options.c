// SPDX-License-Identifier: MIT
#include "rtmond/client/options.h"

#include <errno.h>

#include "rtmond/core/settings.h"
#include "rtmond/service/protocol.h"

#define LONGEST_VALUE (PROTOCOL_LINE_MAX - 64)

static const char usage[] =
	"Usage: rtmon-client [OPTION]...\n"
	"Record through `rtmond --serve` until the time is up or Ctrl-C comes.\n"
	"\n"
	"  -f, --output LOG       the log (rtmon.rtm); - is standard output\n"
	"  -h, --host HOST        use the service on HOST, through ssh\n"
	"  -v, --verbose          show events, bytes, buffer use and drops as it runs\n"
	"  -q, --quiet            no summary\n"
	"      --list             only list the service's sources and programs\n"
	"      --trigger          only trigger the service's flight recorders\n"
	"      --relay            only connect standard input and output to the service\n"
	"      --socket PATH      where the service is (" SERVICE_SOCKET ")\n"
	"      --remote-program PATH  where rtmon-client is on HOST\n"
	"      --ready-fd FD      write a newline to FD once recording\n"
	"      --help, --version\n"
	"\n";

#define IN(member) offsetof(struct client_options, member)

static const struct flag flags[] = {
	{ "output", 'f', flag_parse_word, IN(files.path) },
	{ "keep", 0, flag_parse_count, IN(files.keep) },
	{ "hold", 0, settings_parse_log_size, IN(files.hold) },
	{ "overwrite", 0, flag_parse_switch, IN(files.overwrite) },
	{ "host", 'h', flag_parse_word, IN(host) },
	{ "verbose", 'v', flag_parse_switch, IN(verbose) },
	{ "quiet", 'q', flag_parse_switch, IN(quiet) },
	{ "list", 0, flag_parse_switch, IN(list) },
	{ "trigger", 0, flag_parse_switch, IN(trigger) },
	{ "relay", 0, flag_parse_switch, IN(relay) },
	{ "socket", 0, flag_parse_word, IN(socket) },
	{ "remote-program", 0, flag_parse_word, IN(remote_program) },
	{ "ready-fd", 0, settings_parse_ready_fd, IN(ready_fd) },
	{ "help", 0, flag_parse_switch, IN(help) },
	{ "version", 0, flag_parse_switch, IN(version) },
	{},
};

static int pass_on(void *owner, const struct flag *flag, const char *text,
		   struct error *err)
{
	struct client_options *options = owner;

	if (text && (strpbrk(text, "\r\n") || strlen(text) > LONGEST_VALUE))
		return error_set(err, -EINVAL,
				 "a value must be one line of at most %d bytes",
				 LONGEST_VALUE);
	options->files.per_cpu |= !strcmp(flag->name, "per-cpu");
	options->files.flight |= !strcmp(flag->name, "ring");
	options->files.rotation |= !!strstr(flag->name, "rotate");
	/* A bad value is left for the service to report. */
	if (!strcmp(flag->name, "time"))
		flag_parse_length(&options->duration_ns, text,
				  &(struct error){});
	*array_push(&options->requests) = new_string(
		"set %s%s%s", flag->name, text ? " " : "", text ?: "");
	return 0;
}

static int check(const struct client_options *options, const char *rest,
		 struct error *err)
{
	int modes = options->list + options->trigger + options->relay;

	if (rest)
		return error_set(
			err, -EINVAL,
			"unexpected \"%s\": put -f before a log's name", rest);
	if (modes > 1 || (modes && options->requests.count))
		return error_set(
			err, -EINVAL,
			"choose one of --list, --trigger, --relay and a recording");
	return file_options_check(&options->files, err);
}

int client_options_parse(int argc, char **argv, struct client_options *options,
			 struct error *err)
{
	const struct flag_group groups[] = { { flags, flag_set, options },
					     { settings_flags, pass_on,
					       options } };
	bool dashes;
	int rest;

	*options = (struct client_options){ .files.path = DEFAULT_LOG,
					    .remote_program = "rtmon-client",
					    .ready_fd = -1 };
	rest = flags_parse(argc, argv, groups, &dashes, err);
	if (rest < 0)
		return rest;
	settings_answer_help(options->help, options->version, usage);
	return check(options, argv[rest], err);
}
