// SPDX-License-Identifier: MIT
#include "rtmond/core/report.h"
#include "rtmond/options.h"
#include "rtmond/service/service.h"

static int serve(const struct options *options)
{
	const struct service_options service = {
		.socket = options->socket,
		.kernel = options->recording.settings.config.kernel,
		.quiet = options->recording.quiet,
		.ready_fd = options->recording.ready_fd,
	};
	struct error err;

	if (service_run(&service, &err) >= 0)
		return EXIT_SUCCESS;
	report_line("%s", err.text);
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	static struct options options;
	struct error err;

	if (options_parse(argc, argv, &options, &err) < 0) {
		report_line("%s (see rtmond --help)", err.text);
		return EXIT_USAGE;
	}
	return options.serve ? serve(&options) :
			       standalone_run(&options.recording);
}
