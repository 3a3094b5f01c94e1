// SPDX-License-Identifier: MIT
/* The scheduler's settings are read from facts, or are unknown. */
#include "lib/log/scheduler_facts.h"

#include <criterion/criterion.h>

static struct rt_limit budget(const char *runtime, const char *throttling)
{
	return facts_rt_budget(
		(const struct log_fact[]){ { FACT_RT_RUNTIME, runtime },
					   { FACT_RT_PERIOD, "1000" },
					   { FACT_RT_THROTTLING, throttling },
					   {} });
}

static struct rt_limit server(const char *value, int cpu)
{
	return facts_fair_server(
		(const struct log_fact[]){ { FACT_FAIR_SERVER, value }, {} },
		cpu);
}

Test(scheduler_facts, a_budget_is_on_only_if_it_is_enforced_and_limits)
{
	cr_expect_eq(budget("950", "yes").state, LIMIT_ON);
	cr_expect_eq(budget("950", "yes").runtime_ns, 950000);
	cr_expect_eq(budget("950", "yes").period_ns, 1000000);
	cr_expect_eq(budget("950", "no").state, LIMIT_OFF);
	cr_expect_eq(budget("950", "").state, LIMIT_UNKNOWN);
	cr_expect_eq(budget("-1", "").state, LIMIT_OFF);
	cr_expect_eq(budget("1000", "yes").state, LIMIT_OFF);
	cr_expect_eq(budget("1000", "cgroups").state, LIMIT_ON);
}

Test(scheduler_facts, each_cpu_has_its_own_fair_server)
{
	const char *value = "0,2-3:50/1000 1:0/1000";

	cr_expect_eq(server(value, 3).state, LIMIT_ON);
	cr_expect_eq(server(value, 3).runtime_ns, 50);
	cr_expect_eq(server(value, 1).state, LIMIT_OFF);
	cr_expect_eq(server(value, 4).state, LIMIT_ON);
	cr_expect_eq(server(value, 4).period_ns, 0);
	cr_expect_eq(server("yes", 0).state, LIMIT_ON);
	cr_expect_eq(server("no", 0).state, LIMIT_OFF);
}

Test(scheduler_facts, what_cannot_be_read_is_unknown)
{
	static const char *const bad[] = {
		"",
		"x",
		"-2",
		"9x",
		"99999999999999999999",
		"0:5",
		"0:/9",
		"0:5/0",
		"0:-5/9",
		"0:0/x",
		"x:5/9",
		"0:5/9/",
		"99999:5/9",
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		cr_expect_eq(budget(bad[i], "yes").state, LIMIT_UNKNOWN, "%s",
			     bad[i]);
		cr_expect_eq(server(bad[i], 0).state, LIMIT_UNKNOWN, "%s",
			     bad[i]);
	}
	cr_expect_null(facts_preemption(
		(const struct log_fact[]){ { FACT_PREEMPTION, "\033" }, {} }));
}
