// SPDX-License-Identifier: MIT
/* Puts each setting in one form, so that two are equal if they have the same effect. */
#include "lib/log/machine_facts.h"
#include "viewer/run/compare_settings.h"
#include "viewer/text/scheduler.h"

/* The kernel's CPUIDLE_STATE_MAX. */
#define IDLE_STATES 10

static char *copy(const char *value)
{
	return value ? must(strdup(*value ? value : "none")) : NULL;
}

static char *take_string(struct text *text)
{
	char *string = copy(text_string(text));

	text_free(text);
	return string;
}

char *setting_of_duration(s64 ns)
{
	struct text text = {};

	text_duration(&text, ns);
	return take_string(&text);
}

static char *cpus_value(const cpu_set_t *cpus)
{
	return CPU_COUNT(cpus) ? cpulist_format(cpus) : copy("");
}

static char *limit_value(struct rt_limit limit)
{
	struct text text = {};

	if (limit.state == LIMIT_OFF)
		return copy("off");
	return text_rt_limit(&text, limit) ? take_string(&text) : NULL;
}

static char *read_plain(const struct log_fact *facts, const char *key, int cpu)
{
	return copy(fact_find(facts, key));
}

static char *read_words(const struct log_fact *facts, const char *key, int cpu)
{
	const char *value = fact_find(facts, key);

	return value ? must(strdup(value)) : NULL;
}

static char *read_list(const struct log_fact *facts, const char *key, int cpu)
{
	char *words = read_words(facts, key, cpu);

	for (char *at = words; at && *at; at++)
		if (*at == ',')
			*at = ' ';
	return words;
}

static char *read_optional(const struct log_fact *facts, const char *key,
			   int cpu)
{
	return copy(fact_find(facts, key) ?: "");
}

static char *read_presence(const struct log_fact *facts, const char *key,
			   int cpu)
{
	return copy(fact_find(facts, key) ? "yes" : "no");
}

/* A recorder that read these other settings also looked for a hypervisor. */
static char *read_hypervisor(const struct log_fact *facts, const char *key,
			     int cpu)
{
	if (fact_find(facts, FACT_CMDLINE) ||
	    fact_find(facts, FACT_CONSOLE_LEVEL))
		return read_optional(facts, key, cpu);
	return read_plain(facts, key, cpu);
}

static char *read_isolated(const struct log_fact *facts, const char *key,
			   int cpu)
{
	cpu_set_t cpus;

	return facts_isolated_cpus(facts, &cpus) ? cpus_value(&cpus) : NULL;
}

static char *read_throttling(const struct log_fact *facts, const char *key,
			     int cpu)
{
	return limit_value(facts_rt_budget(facts));
}

static char *read_fair_server(const struct log_fact *facts, const char *key,
			      int cpu)
{
	struct rt_limit limit = facts_fair_server(facts, cpu);

	return limit_value(limit) ?:
				    copy(limit.state == LIMIT_ON ? "on" : NULL);
}

/* Only those that are enabled. */
static char *read_idle_states(const struct log_fact *facts, const char *key,
			      int cpu)
{
	struct text text = {};
	struct idle_state state;
	bool is_known = false;

	for (unsigned int index = 0; index < IDLE_STATES; index++) {
		if (!facts_idle_state(facts, cpu, index, &state))
			continue;
		is_known = true;
		if (state.enabled)
			text_printf(&text, "%s%s (%" PRId64 " us)",
				    text.count ? ", " : "", state.name,
				    state.exit_ns / NSEC_PER_USEC);
	}
	return is_known ? take_string(&text) : NULL;
}

static char *read_latency_limit(const struct log_fact *facts, const char *key,
				int cpu)
{
	s64 ns;

	if (!facts_latency_limit(facts, cpu, &ns))
		return NULL;
	return ns == NO_LATENCY_LIMIT ? copy("") : setting_of_duration(ns);
}

static char *read_governor(const struct log_fact *facts, const char *key,
			   int cpu)
{
	struct cpu_frequency frequency;

	return facts_frequency(facts, cpu, &frequency) ?
		       copy(frequency.governor) :
		       NULL;
}

static char *read_frequencies(const struct log_fact *facts, const char *key,
			      int cpu)
{
	struct cpu_frequency frequency;

	if (!facts_frequency(facts, cpu, &frequency))
		return NULL;
	return new_string("%u to %u MHz", frequency.min_khz / 1000,
			  frequency.max_khz / 1000);
}

static char *read_source(const struct log_fact *facts, const char *key, int cpu)
{
	return copy(fact_find(facts, "tracer")		 ?:
			    fact_find(facts, "imported") ?:
							   fact_find(facts, key));
}

/* An import's recorder is the rtview that read it. */
static char *read_recorder(const struct log_fact *facts, const char *key,
			   int cpu)
{
	return fact_find(facts, "imported") ? NULL :
					      read_plain(facts, key, cpu);
}

static char *read_stacks(const struct log_fact *facts, const char *key, int cpu)
{
	const char *ns = fact_find(facts, key);

	return ns ? setting_of_duration(MAX(strtoll(ns, NULL, 10), 0)) :
		    copy("off");
}

const struct setting_reader machine_readers[] = {
	{ "host", read_plain },
	{ "arch", read_plain },
	{ "kernel", read_plain },
	{ FACT_PREEMPTION, read_plain },
	{ FACT_CMDLINE, read_words, OF_WORDS },
	{ FACT_HYPERVISOR, read_hypervisor },
	{ "clocksource", read_plain },
	{ "online", read_plain },
	{ FACT_ISOLATED_CPUS, read_isolated },
	{ FACT_WORKQUEUE_CPUS, read_plain },
	{ FACT_RT_THROTTLING, read_throttling },
	{ FACT_FAIR_SERVER, read_fair_server, OF_CPU },
	{ "idle_states", read_idle_states, OF_CPU },
	{ FACT_LATENCY_LIMIT, read_latency_limit, OF_CPU },
	{ "governor", read_governor, OF_CPU },
	{ FACT_FREQUENCY, read_frequencies, OF_CPU },
	{ FACT_CONSOLES, read_plain },
	{ FACT_CONSOLE_LEVEL, read_plain },
	{ FACT_CGROUP_VERSION, read_plain },
	{},
};

const struct setting_reader recording_readers[] = {
	{ "source", read_source },	    { "recorder", read_recorder },
	{ "classes", read_list, OF_WORDS }, { "cpus", read_plain },
	{ FACT_STACKS, read_stacks },	    { "missing", read_optional },
	{ "filtered", read_presence },	    { "trigger", read_presence },
	{ FACT_REDACTED, read_presence },   {},
};

char *setting_of_irq(const struct log_fact *facts, u32 irq)
{
	cpu_set_t cpus;

	return facts_irq_affinity(facts, irq, &cpus) ? cpus_value(&cpus) : NULL;
}

char *setting_of_quota(const struct log_fact *facts, u32 pid)
{
	struct cpu_quota quota;

	if (!facts_cpu_quota(facts, pid, &quota))
		return copy(fact_find(facts, FACT_CGROUP_VERSION) ? "" : NULL);
	return limit_value(
		(struct rt_limit){ LIMIT_ON, quota.quota_ns, quota.period_ns });
}
