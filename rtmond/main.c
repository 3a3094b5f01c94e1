// SPDX-License-Identifier: MIT
#include "rtmond/report.h"
#include "rtmond/service/service.h"
#include "rtmond/single.h"

int main(int argc, char **argv)
{
	static struct options options;
	struct error err;

	if (options_parse(argc, argv, &options, &err) < 0) {
		report("%s (see rtmond --help)", err.text);
		return EXIT_USAGE;
	}
	if (!options.serve)
		return record_once(&options);
	if (serve(&options, &err) >= 0)
		return EXIT_SUCCESS;
	report("%s", err.text);
	return EXIT_FAILURE;
}
