// SPDX-License-Identifier: MIT
#include <sys/rtmon.h>

void plugin_work(void);

void plugin_work(void)
{
	rtmon_mark("plugin", 0);
	rtmon_counter("calls", 1);
}
