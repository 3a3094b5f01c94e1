// SPDX-License-Identifier: MIT
/* The module answers first, since debugfs may be unmounted or locked down. */
#include "rtmond/core/scheduler_settings.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "rtmond/core/machine.h"

#define MODULE "/sys/module/rtmon/parameters/"
#define SYSCTL "/proc/sys/kernel/"
#define DEBUGFS "/sys/kernel/debug/"
#define FAIR_SERVER DEBUGFS "sched/fair_server"

/* The CPUs whose fair servers are set alike. */
struct server_group {
	char *share;
	cpu_set_t cpus;
};

struct server_groups {
	ARRAY(struct server_group) all;
};

/* Takes @value, and returns whether it says anything. */
static bool add_known(struct facts *facts, const char *key, char *value)
{
	bool known = value && *value;

	if (known)
		facts_add(facts, key, value);
	free(value);
	return known;
}

static bool add_file(struct facts *facts, const char *key, const char *path)
{
	return add_known(facts, key, machine_read_line(path));
}

/* A locked-down kernel prints a message for each file of debugfs that it refuses. */
static char *read_debugfs(const char *path)
{
	return machine_is_locked_down() ? must(strdup("")) :
					  machine_read_line(path);
}

/* debugfs lists the models, with the present one in brackets. */
static char *preemption_without_module(void)
{
	char *models, *model = NULL;
	struct utsname system;

	if (!uname(&system) && strstr(system.version, " PREEMPT_RT "))
		return must(strdup("rt"));
	models = read_debugfs(DEBUGFS "sched/preempt");
	if (sscanf(strchrnul(models, '('), "(%m[a-z]", &model) != 1)
		model = NULL;
	free(models);
	return model;
}

static char *read_server_file(int cpu, const char *name)
{
	char path[sizeof(FAIR_SERVER) + 32];

	snprintf(path, sizeof(path), FAIR_SERVER "/cpu%d/%s", cpu, name);
	return read_debugfs(path);
}

/* Returns "RUNTIME/PERIOD" to free, or NULL. */
static char *read_share(int cpu)
{
	char *runtime = read_server_file(cpu, "runtime");
	char *period = read_server_file(cpu, "period");
	/* A server that has never started has a period of 0, and no settings. */
	bool known = *runtime && *period && strcmp(period, "0") != 0;
	char *share = known ? new_string("%s/%s", runtime, period) : NULL;

	free(runtime);
	free(period);
	return share;
}

static void add_to_group(struct server_groups *groups, int cpu, char *share)
{
	struct server_group *group;

	array_for_each(old, &groups->all) {
		if (!strcmp(old->share, share)) {
			CPU_SET(cpu, &old->cpus);
			free(share);
			return;
		}
	}
	group = array_push(&groups->all);
	*group = (struct server_group){ share };
	CPU_SET(cpu, &group->cpus);
}

/* Returns words such as "0-2:50000000/1000000000" to free, or NULL. */
static char *read_shares(void)
{
	cpu_set_t online = machine_cpus("online");
	struct server_groups groups = {};
	char *words = NULL;

	for_each_cpu(cpu, &online) {
		char *share = read_share(cpu);

		if (share)
			add_to_group(&groups, cpu, share);
	}
	array_for_each(group, &groups.all) {
		char *before = words, *cpus = cpulist_format(&group->cpus);

		words = new_string("%s%s%s:%s", before ?: "", before ? " " : "",
				   cpus, group->share);
		free(before);
		free(cpus);
		free(group->share);
	}
	free(groups.all.at);
	return words;
}

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

static void add_fair_server(struct facts *facts)
{
	bool shown = exists(FAIR_SERVER);

	if ((shown && add_known(facts, FACT_FAIR_SERVER, read_shares())) ||
	    add_file(facts, FACT_FAIR_SERVER, MODULE "fair_server"))
		return;
	/* The scheduler's files had no directory before Linux 5.13. */
	if (exists(DEBUGFS "sched/features") ||
	    exists(DEBUGFS "sched_features"))
		facts_add(facts, FACT_FAIR_SERVER, shown ? "yes" : "no");
}

/*
 * Some kernels with the fair server rebuild their scheduling domains whenever one of
 * these is read, so a budget that is not enforced is left unread.
 */
static void add_budget(struct facts *facts)
{
	add_file(facts, FACT_RT_THROTTLING, MODULE "rt_throttling");
	if (facts_rt_budget(facts_list(facts)).state == LIMIT_OFF)
		return;
	add_file(facts, FACT_RT_RUNTIME, SYSCTL "sched_rt_runtime_us");
	add_file(facts, FACT_RT_PERIOD, SYSCTL "sched_rt_period_us");
}

void scheduler_settings_read(struct facts *facts)
{
	if (!add_file(facts, FACT_PREEMPTION, MODULE "preemption"))
		add_known(facts, FACT_PREEMPTION, preemption_without_module());
	add_budget(facts);
	add_fair_server(facts);
}
