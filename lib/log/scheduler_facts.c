// SPDX-License-Identifier: MIT
/* A value that cannot be read counts as unknown. */
#include "lib/log/scheduler_facts.h"

#include <limits.h>
#include <string.h>

/* The kernel keeps the budget's microseconds in an int. */
#define LONGEST_NS (INT_MAX * NSEC_PER_USEC)

bool fact_is_of_scheduler(const char *key)
{
	return fact_has_word(FACT_PREEMPTION
			     "," FACT_RT_RUNTIME "," FACT_RT_PERIOD
			     "," FACT_RT_THROTTLING "," FACT_FAIR_SERVER,
			     key);
}

static bool has_value(const struct log_fact *facts, const char *key,
		      const char *value)
{
	return !strcmp(fact_find(facts, key) ?: "", value);
}

/* Returns -1 unless @text is a number in range. */
static s64 time_of(const char *text, s64 unit_ns)
{
	char *end;
	s64 number = strtoll(text, &end, 10);

	if (end == text || *end || number < 0 || number > LONGEST_NS / unit_ns)
		return -1;
	return number * unit_ns;
}

static struct rt_limit limit_of(s64 runtime_ns, s64 period_ns)
{
	if (runtime_ns < 0 || period_ns <= 0)
		return (struct rt_limit){ LIMIT_UNKNOWN };
	return (struct rt_limit){ LIMIT_UNKNOWN, runtime_ns, period_ns };
}

bool facts_have_rt_cgroups(const struct log_fact *facts)
{
	return has_value(facts, FACT_RT_THROTTLING, "cgroups");
}

struct rt_limit facts_rt_budget(const struct log_fact *facts)
{
	const char *runtime = fact_find(facts, FACT_RT_RUNTIME) ?: "";
	const char *period = fact_find(facts, FACT_RT_PERIOD) ?: "";
	struct rt_limit limit = limit_of(time_of(runtime, NSEC_PER_USEC),
					 time_of(period, NSEC_PER_USEC));

	if (!strcmp(runtime, "-1") ||
	    has_value(facts, FACT_RT_THROTTLING, "no"))
		limit.state = LIMIT_OFF;
	else if (limit.period_ns && facts_have_rt_cgroups(facts))
		limit.state = LIMIT_ON;
	else if (limit.period_ns && has_value(facts, FACT_RT_THROTTLING, "yes"))
		limit.state = limit.runtime_ns < limit.period_ns ? LIMIT_ON :
								   LIMIT_OFF;
	return limit;
}

/* @word is CPUS:RUNTIME/PERIOD. */
static bool parse_servers(char *word, struct fair_servers *servers)
{
	const char *cpus = strsep(&word, ":"), *runtime = strsep(&word, "/");
	struct error err;

	if (!word || cpulist_parse(cpus, &servers->cpus, &err) < 0)
		return false;
	servers->limit = limit_of(time_of(runtime, 1), time_of(word, 1));
	servers->limit.state = servers->limit.runtime_ns ? LIMIT_ON : LIMIT_OFF;
	return servers->limit.period_ns;
}

bool fact_next_fair_servers(const char **value, struct fair_servers *servers)
{
	size_t size = strcspn(*value, " ");
	char *word = must(strndup(*value, size));
	bool found = parse_servers(word, servers);

	free(word);
	*value += size + strspn(*value + size, " ");
	return found;
}

struct rt_limit facts_fair_server(const struct log_fact *facts, int cpu)
{
	const char *value = fact_find(facts, FACT_FAIR_SERVER) ?: "";
	struct rt_limit other = { !strcmp(value, "yes") ? LIMIT_ON :
				  !strcmp(value, "no")	? LIMIT_OFF :
							  LIMIT_UNKNOWN };
	struct fair_servers servers;

	while (fact_next_fair_servers(&value, &servers)) {
		if (cpu >= 0 && CPU_ISSET(cpu, &servers.cpus))
			return servers.limit;
		other.state = LIMIT_ON;
	}
	return other;
}

const char *facts_preemption(const struct log_fact *facts)
{
	static const char *const models[] = { "none", "voluntary", "full",
					      "lazy", "rt" };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (has_value(facts, FACT_PREEMPTION, models[i]))
			return models[i];
	return NULL;
}
