// SPDX-License-Identifier: MIT
#include "rtmond/sources/sampler_plan.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "rtmond/core/machine.h"
#include "rtmond/sources/source.h"

/* Any user may lock this much for each CPU, beside the mappings' ring. */
#define FREE_RING_SIZE (256 * 1024UL)
/*
 * This holds seconds of the default sampler's samples.  The kernel frees a ring
 * without a reschedule, so a larger one would hold up a real-time task at the
 * stop.
 */
#define DEFAULT_RING_MAX (512 * 1024UL)
/* The size of a sample with the deepest call stack. */
#define SAMPLE_SIZE 1280
#define MIN_POLL_NS NSEC_PER_MSEC
#define MAX_POLL_NS (50 * NSEC_PER_MSEC)
/* This period is assumed for a counter whose speed we cannot know. */
#define GUESSED_PERIOD_NS (100 * NSEC_PER_USEC)

static bool has_processes(const struct recording_config *config)
{
	return config->targets.command || config->targets.processes.count;
}

static bool has_tasks(const struct recording_config *config)
{
	return has_processes(config) || config->targets.threads.count;
}

static int check_targets(const struct recording_config *config,
			 struct error *err)
{
	if (has_tasks(config) && config->targets.cgroup)
		return error_set(
			err, -EINVAL,
			"cannot sample a cgroup and other targets at once: a task in both would count twice");
	if (!has_tasks(config) && !config->targets.cgroup && !config->kernel)
		return error_set(
			err, -EINVAL,
			"with --source none, sampling needs a command, --pid, --tid or --cgroup");
	return config->targets.cgroup ?
		       perf_try_cgroup(config->targets.cgroup, err) :
		       0;
}

static size_t choose_ring_size(const struct sampler_plan *plan, size_t size)
{
	size_t groups = plan->perf.groups.count;
	u64 rings = groups * sysconf(_SC_NPROCESSORS_CONF);
	struct rlimit locked;

	getrlimit(RLIMIT_MEMLOCK, &locked);
	while (geteuid() && size * groups > FREE_RING_SIZE &&
	       size * rings > locked.rlim_cur)
		size /= 2;
	for (size_t i = 0; i < groups; i++)
		while (size < 2UL * (plan->configs[i].copy_size + SAMPLE_SIZE))
			size *= 2;
	return size;
}

/* Polls come often enough that a ring fills by no more than a quarter. */
static s64 choose_poll_ns(const struct sampler_plan *plan)
{
	double bytes_per_ns = 0, ns;

	for (size_t i = 0; i < plan->perf.groups.count; i++) {
		const struct sampler_config *config = &plan->configs[i];
		u64 period = sampler_counter_is_time(config->counters) ?
				     config->period :
				     GUESSED_PERIOD_NS;

		bytes_per_ns =
			MAX(bytes_per_ns,
			    (SAMPLE_SIZE + config->copy_size) / (double)period);
	}
	ns = (double)plan->perf.ring_size / 4 / bytes_per_ns;
	return MAX((s64)MIN(ns, MAX_POLL_NS), MIN_POLL_NS);
}

/* Sampling interrupts a CPU, so an isolated one must be asked for. */
static void choose_cpus(struct sampler_plan *plan,
			const struct recording_config *config)
{
	cpu_set_t isolated = machine_isolated_cpus();

	plan->cpus = config->cpus;
	if (config->cpus_named || has_tasks(config) || config->targets.cgroup)
		return;
	for_each_cpu(cpu, &isolated)
		CPU_CLR(cpu, &plan->cpus);
	plan->spares_isolated = CPU_COUNT(&isolated);
}

int sampler_plan_make(struct sampler_plan *plan,
		      const struct recording_config *config, struct error *err)
{
	size_t count = config->sampler_count, failed;
	int ret = check_targets(config, err);

	memcpy(plan->configs, config->samplers, sizeof(plan->configs));
	if (!ret && !count)
		ret = sampler_config_parse("ns", &plan->configs[count++], err);
	for (size_t i = 0; !ret && i < count; i++) {
		struct perf_group *group = array_push(&plan->perf.groups);

		ret = sample_request(&plan->configs[i], group, err);
		if (!ret && has_processes(config) &&
		    perf_try(group, true, &failed) < 0)
			group->no_inherit = plan->misses_children = true;
	}
	if (ret < 0)
		return ret;
	choose_cpus(plan, config);
	plan->perf.ring_size = choose_ring_size(
		plan, config->sampler_count ?
			      config->buffer_size :
			      MIN(config->buffer_size, DEFAULT_RING_MAX));
	plan->poll_ns = choose_poll_ns(plan);
	return 0;
}

static void append(char *text, const char *separator, const char *item)
{
	stpcpy(stpcpy(text + strlen(text), *text ? separator : ""), item);
}

char *sampler_plan_missing(const struct sampler_plan *plan)
{
	const struct perf_event_attr *attr = plan->perf.groups.at[0].attrs;
	char text[512] = "";

	if (attr->exclude_kernel)
		append(text, "; ",
		       "samples in the kernel: they need root, or kernel.perf_event_paranoid at 1 or less");
	if (plan->spares_isolated)
		append(text, "; ",
		       "samples of isolated CPUs: to interrupt those, name them with -p or give a target");
	if (plan->misses_children)
		append(text, "; ",
		       "samples with read= of threads and children that start later: they need Linux 6.12");
	if (!(attr->read_format & FORMAT_LOST))
		append(text, "; ",
		       "the count of samples lost just before the stop: it needs Linux 6.0");
	return *text ? new_string("not recorded: %s", text) : NULL;
}

int sampler_plan_start(struct sampler_plan *plan,
		       const struct recording_config *config, struct error *err)
{
	array_for_each(pid, &config->targets.processes)
		perf_set_add_process(&plan->perf, *pid, true);
	array_for_each(tid, &config->targets.threads)
		perf_set_add_thread(&plan->perf, *tid, false);
	plan->perf.cgroup = config->targets.cgroup;
	return perf_set_open(&plan->perf, &plan->cpus, err);
}

void sampler_plan_note(const struct sampler_plan *plan,
		       struct run_builder *notes, u64 clock)
{
	for (size_t i = 0; i < plan->perf.groups.count; i++) {
		const struct sampler_config *config = &plan->configs[i];
		char names[sizeof(config->counters)] = "";
		struct rec_sampler *note;

		for (size_t j = 0; j < config->counter_count; j++)
			append(names, "+", config->counters[j].name);
		note = run_add_tail(notes, EV_SAMPLER, clock, names,
				    strlen(names));
		note->sampler = i;
		note->period = config->period;
		note->call_graph = config->call_graph;
	}
}

int sampler_source_check(struct error *err)
{
	struct perf_group group = { { perf_attr(PERF_TYPE_SOFTWARE,
						PERF_COUNT_SW_CPU_CLOCK) },
				    .count = 1 };
	size_t failed;
	int ret;

	group.attrs[0].exclude_kernel = 1;
	ret = perf_try(&group, false, &failed);
	return ret < 0 ? error_set(err, ret, "cannot open perf events: %m") : 0;
}
