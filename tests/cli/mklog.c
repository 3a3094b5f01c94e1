// SPDX-License-Identifier: MIT
/* mklog LOG < SCRIPT: see tests/unit/script.h. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/script.h"

int main(int argc, char **argv)
{
	struct script *script;
	char *line = NULL;
	size_t size;

	if (argc != 2)
		errx(EXIT_USAGE, "usage: mklog LOG < SCRIPT");
	script = script_open(argv[1]);
	while (getline(&line, &size, stdin) > 0)
		script_add(script, "%s", line);
	script_close(script);
	free(line);
	return 0;
}
