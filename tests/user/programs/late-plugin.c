// SPDX-License-Identifier: MIT
/* late-plugin PLUGIN: logs, loads it, and has it log with no system call allowed. */
#include <dlfcn.h>

#include "steps.h"

int main(int argc, char **argv)
{
	void (*work)(void);
	void *plugin;

	rtmon_mark("first", 0);
	plugin = dlopen(argv[1], RTLD_NOW);
	if (!plugin)
		errx(1, "%s", dlerror());
	work = dlsym(plugin, "plugin_work");
	allow_only_exit(0);
	work();
	return 0;
}
