// SPDX-License-Identifier: MIT
#include "lib/ftrace/levels.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

static const struct {
	u8 kind;
	const char *pattern;
	u8 level;
} name_rules[] = {
	{ LABEL_TICK, "*", LEVEL_TICK },
	{ LABEL_IPI, "*", LEVEL_IPI },
	{ LABEL_SOFTIRQ, "*TIMER", LEVEL_TIMER },
	{ LABEL_SOFTIRQ, "NET_?X", LEVEL_NETWORK },
	{ LABEL_NMI, "perf_*", LEVEL_PROFILER },
	{ LABEL_DEVICE, "arm-pmu", LEVEL_PROFILER },
	{ LABEL_DEVICE, "vfio-*", LEVEL_USER },
};

u8 ftrace_level_by_name(const struct rec_label *label)
{
	char name[NAME_MAX];

	snprintf(name, sizeof(name), "%.*s", label->name_size, label->name);
	for (size_t i = 0; i < ARRAY_SIZE(name_rules); i++)
		if (label->kind == name_rules[i].kind &&
		    !fnmatch(name_rules[i].pattern, name, 0))
			return name_rules[i].level;
	return LEVEL_OTHER;
}
