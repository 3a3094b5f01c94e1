// SPDX-License-Identifier: MIT
#include "viewer/text/scheduler.h"

bool text_rt_limit(struct text *text, struct rt_limit limit)
{
	if (!limit.period_ns)
		return false;
	text_duration(text, limit.runtime_ns);
	text_add(text, " of every ");
	text_duration(text, limit.period_ns);
	return true;
}

static void text_budget(struct text *text, const struct log_fact *facts,
			const char *label)
{
	struct rt_limit budget = facts_rt_budget(facts);

	if (!budget.period_ns && budget.state != LIMIT_OFF)
		return;
	text_printf(text, "%sreal-time budget: ", label);
	if (!text_rt_limit(text, budget))
		text_add(text, "no limit");
	else if (budget.state == LIMIT_OFF)
		text_add(text, ", not enforced");
	text_char(text, '\n');
}

static void text_servers(struct text *text, const struct fair_servers *servers)
{
	char *cpus = cpulist_format(&servers->cpus);

	if (servers->limit.state == LIMIT_OFF)
		text_add(text, "off");
	else
		text_rt_limit(text, servers->limit);
	text_printf(text, " on CPU%s %s\n",
		    CPU_COUNT(&servers->cpus) > 1 ? "s" : "", cpus);
	free(cpus);
}

static void text_fair_server(struct text *text, const struct log_fact *facts,
			     const char *label)
{
	const char *value = fact_find(facts, FACT_FAIR_SERVER) ?: "";
	struct fair_servers servers;

	if (!strcmp(value, "no"))
		text_printf(text, "%sfair server: none\n", label);
	if (!strcmp(value, "yes"))
		text_printf(text, "%sfair server: present, share unknown\n",
			    label);
	while (fact_next_fair_servers(&value, &servers)) {
		text_printf(text, "%sfair server: ", label);
		text_servers(text, &servers);
	}
}

void text_scheduler(struct text *text, const struct log_fact *facts,
		    const char *label)
{
	const char *preemption = facts_preemption(facts);

	if (preemption)
		text_printf(text, "%spreemption: %s\n", label, preemption);
	text_budget(text, facts, label);
	text_fair_server(text, facts, label);
}
