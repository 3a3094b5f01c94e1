// SPDX-License-Identifier: MIT
#include "rtmond/core/sampler_config.h"

#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "lib/base/alloc.h"
#include "lib/base/sizes.h"
#include "lib/base/times.h"

/*
 * The period is a prime, near 997 Hz, so as not to keep step with a control
 * loop.
 */
#define DEFAULT_PERIOD 1003001
/* The kernel would silently raise a shorter period to this. */
#define MIN_PERIOD_NS 10000
#define DEFAULT_COPY 8192
/* A sample, with all else in it, has a 16-bit size. */
#define MAX_COPY 61440

static const struct sampler_counter counters[] = {
	{ "ns", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches", PERF_TYPE_SOFTWARE,
	  PERF_COUNT_SW_CONTEXT_SWITCHES },
};

bool sampler_counter_is_time(const struct sampler_counter *counter)
{
	return counter->type == PERF_TYPE_SOFTWARE &&
	       counter->config == PERF_COUNT_SW_CPU_CLOCK;
}

static bool parse_number(const char *text, int base, u64 *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return isxdigit((u8)*text) && !*end && !errno;
}

static int add_counter(struct sampler_config *config, const char *name,
		       struct error *err)
{
	struct sampler_counter *counter =
		&config->counters[config->counter_count];

	if (config->counter_count++ == ARRAY_SIZE(config->counters))
		return error_set(
			err, -EINVAL,
			"a sample can read at most %d further counters",
			MAX_FURTHER_COUNTERS);
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		if (!strcmp(name, counters[i].name)) {
			*counter = counters[i];
			return 0;
		}
	}
	if (name[0] != 'r' || !parse_number(name + 1, 16, &counter->config))
		return error_set(
			err, -EINVAL,
			"'%s' is not a counter: use ns, cycles, instructions, branches, branch-misses, cache-misses, page-faults, context-switches, or r and a raw code in hex",
			name);
	counter->type = PERF_TYPE_RAW;
	snprintf(counter->name, sizeof(counter->name), "r%" PRIx64,
		 counter->config);
	return 0;
}

/* A period with no unit counts what is sampled, so there it is nanoseconds. */
static int parse_time_period(struct sampler_config *config, const char *value,
			     struct error *err)
{
	struct error cause;
	s64 ns;

	if (time_parse(value, &ns, &cause) < 0)
		return error_set(err, -EINVAL, "period: %s", cause.text);
	if (ns < MIN_PERIOD_NS)
		return error_set(err, -EINVAL, "period=%s: give at least 10us",
				 value);
	config->period = ns;
	return 0;
}

static int parse_period(struct sampler_config *config, const char *value,
			struct error *err)
{
	u64 least = sampler_counter_is_time(config->counters) ? MIN_PERIOD_NS :
								1;
	struct quantity parts;

	if (sampler_counter_is_time(config->counters) &&
	    quantity_split(value, &parts) && parts.unit_size)
		return parse_time_period(config, value, err);
	if (!parse_number(value, 10, &config->period) ||
	    config->period < least || config->period > INT64_MAX)
		return error_set(
			err, -EINVAL,
			"period=%s: give a whole number of %s, at least %" PRIu64,
			value, config->counters[0].name, least);
	return 0;
}

static int parse_call_graph(struct sampler_config *config, const char *value,
			    struct error *err)
{
	for (const struct enum_value *known = enum_values(MEANS_CALL_GRAPH);
	     known->name; known++) {
		if (!strcmp(value, known->name)) {
			config->call_graph = known->number;
			return 0;
		}
	}
	return error_set(err, -EINVAL,
			 "stack=%s: use none, fp, dwarf, lbr or shadow", value);
}

static int parse_copy(struct sampler_config *config, const char *value,
		      struct error *err)
{
	u64 size;

	if (size_parse(value, &size) < 0 || !size || size > MAX_COPY)
		return error_set(err, -EINVAL,
				 "copy=%s: give a number of bytes, up to %d",
				 value, MAX_COPY);
	config->copy_size = roundup(size, sizeof(u64));
	return 0;
}

static int parse_setting(struct sampler_config *config, char *value,
			 struct error *err)
{
	const char *key = strsep(&value, "=");
	int ret = 0;

	if (value && !strcmp(key, "period"))
		return parse_period(config, value, err);
	if (value && !strcmp(key, "stack"))
		return parse_call_graph(config, value, err);
	if (value && !strcmp(key, "copy"))
		return parse_copy(config, value, err);
	if (!value || strcmp(key, "read") != 0)
		return error_set(
			err, -EINVAL,
			"'%s' is not a setting of a sample: use period=, stack=, copy= or read=",
			key);
	while (!ret && value)
		ret = add_counter(config, strsep(&value, "+"), err);
	return ret;
}

int sampler_config_parse(const char *text, struct sampler_config *config,
			 struct error *err)
{
	char *copy = must(strdup(text)), *rest = copy;
	const struct sampler_counter *sampled = config->counters;
	int ret;

	*config = (struct sampler_config){ .period = DEFAULT_PERIOD,
					   .call_graph = CALL_GRAPH_FP };
	ret = add_counter(config, strsep(&rest, ","), err);
	/* The kernel's own events are rare enough to take every one. */
	if (sampled->type == PERF_TYPE_SOFTWARE &&
	    !sampler_counter_is_time(sampled))
		config->period = 1;
	while (!ret && rest)
		ret = parse_setting(config, strsep(&rest, ","), err);
	free(copy);
	if (ret < 0)
		return ret;
	if (config->call_graph == CALL_GRAPH_DWARF)
		config->copy_size = config->copy_size ?: DEFAULT_COPY;
	else if (config->copy_size)
		return error_set(err, -EINVAL, "copy= is only for stack=dwarf");
	return 0;
}
