/* SPDX-License-Identifier: MIT */
/* The facts that say how the kernel's scheduler was set. */
#ifndef LOG_SCHEDULER_FACTS_H
#define LOG_SCHEDULER_FACTS_H

#include "lib/base/cpulist.h"
#include "lib/log/facts.h"

/* doc/internals/log-format.md gives the values. */
#define FACT_PREEMPTION "preemption"
#define FACT_RT_RUNTIME "rt_runtime_us"
#define FACT_RT_PERIOD "rt_period_us"
#define FACT_RT_THROTTLING "rt_throttling"
#define FACT_FAIR_SERVER "fair_server"

enum limit_state { LIMIT_UNKNOWN, LIMIT_OFF, LIMIT_ON };

/* A rule that can take a CPU from real-time tasks. */
struct rt_limit {
	enum limit_state state;
	s64 runtime_ns;
	s64 period_ns; /* 0 if the two are unknown */
};

/* The CPUs whose fair servers are set alike. */
struct fair_servers {
	cpu_set_t cpus;
	struct rt_limit limit;
};

bool fact_is_of_scheduler(const char *key);

/* The runtime is what real-time tasks may have of a CPU. */
struct rt_limit facts_rt_budget(const struct log_fact *facts);
/* Whether a cgroup can have a smaller budget of its own. */
bool facts_have_rt_cgroups(const struct log_fact *facts);
/* The runtime is what starved normal tasks get of @cpu. */
struct rt_limit facts_fair_server(const struct log_fact *facts, int cpu);
/* Steps through the @value of FACT_FAIR_SERVER; false at its end. */
bool fact_next_fair_servers(const char **value, struct fair_servers *servers);

/* "none", "voluntary", "full", "lazy" or "rt"; NULL if it is unknown. */
const char *facts_preemption(const struct log_fact *facts);

#endif
