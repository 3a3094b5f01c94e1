// SPDX-License-Identifier: MIT
#include "convert/import/perf_header.h"

#include <fnmatch.h>

#include "lib/base/prefix.h"

/* These are the letters of perf record's options that take a value. */
#define SHORT_WITH_VALUE "cCDeFGjkmoprtu"
#define SHORT_LIMITS "CGptu"
#define LONG_LIMITS \
	"--@(cpu|cgroup|pid|tid|uid|filter|exclude-perf|per-thread)?(=*)"
#define LONG_WITH_VALUE                                                      \
	"--@(event|count|freq|delay|output|mmap-pages|clockid|call-graph|"   \
	"realtime|branch-filter|max-size|control|affinity|mmap-flush|synth|" \
	"vmlinux|proc-map-timeout)"

struct perf_command {
	bool is_system_wide;
	bool is_limited; /* by an option */
	bool value_is_next;
};

static bool is_like(const char *word, const char *pattern)
{
	return !fnmatch(pattern, word, FNM_EXTMATCH);
}

static void take_option(struct perf_command *command, const char *word)
{
	size_t flags = strcspn(word, SHORT_WITH_VALUE);

	if (has_prefix(word, "--")) {
		command->is_system_wide |= !strcmp(word, "--all-cpus");
		command->is_limited |= is_like(word, LONG_LIMITS);
		command->value_is_next = is_like(word, LONG_WITH_VALUE);
		return;
	}
	command->is_system_wide |= !!memchr(word, 'a', flags);
	command->is_limited |= word[flags] && strchr(SHORT_LIMITS, word[flags]);
	command->value_is_next = word[flags] && !word[flags + 1];
}

/*
 * Whether the command recorded only some tasks or CPUs.  Without -a, perf
 * follows the program that it starts, but `perf sched` always adds -a.
 */
static bool is_filtered(char *words)
{
	struct perf_command command = {};
	char *word, *rest;

	for (word = strtok_r(words, " ", &rest);
	     word && strcmp(word, "record") != 0;
	     word = strtok_r(NULL, " ", &rest))
		command.is_system_wide |=
			is_like(word, "@(sched|kmem|kwork|timechart)");
	while (word && (word = strtok_r(NULL, " ", &rest))) {
		if (command.value_is_next)
			command.value_is_next = false;
		else if (*word == '-' && strcmp(word, "--") != 0)
			take_option(&command, word);
		else
			break;
	}
	return command.is_limited || (word && !command.is_system_wide);
}

/* Returns a copy of the value if @line is "# KEY : VALUE", and else NULL. */
static char *value_of(const char *line, const char *label)
{
	return has_prefix(line, label) ? must(strdup(line + strlen(label))) :
					 NULL;
}

void perf_header_take(struct log_builder *builder, const char *line)
{
	char *cpus = value_of(line, "# nrcpus online : ");
	char *command = value_of(line, "# cmdline : ");

	builder->host = builder->host ?: value_of(line, "# hostname : ");
	builder->kernel = builder->kernel ?: value_of(line, "# os release : ");
	builder->arch = builder->arch ?: value_of(line, "# arch : ");
	if (cpus)
		log_builder_expect_cpus(builder, strtoull(cpus, NULL, 10));
	if (command)
		builder->filtered |= is_filtered(command);
	free(cpus);
	free(command);
}
