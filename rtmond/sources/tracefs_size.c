// SPDX-License-Identifier: MIT
#include "rtmond/sources/tracefs_size.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "rtmond/core/machine.h"

/* Throttling gives ordinary tasks a turn once a second. */
#define TURN_WAIT_SECONDS 2
#define TRIAL_STACK_SIZE (256 * 1024UL)

static void *do_nothing(void *unused)
{
	return NULL;
}

/* This fails if @cpu is outside our cpuset. */
static bool start_trial(pthread_t *thread, int cpu)
{
	pthread_attr_t attributes;
	cpu_set_t only = {};
	int ret;

	CPU_SET(cpu, &only);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, TRIAL_STACK_SIZE);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
	pthread_attr_setaffinity_np(&attributes, sizeof(only), &only);
	ret = pthread_create(thread, &attributes, do_nothing, NULL);
	pthread_attr_destroy(&attributes);
	return !ret;
}

/* Unlike the kernel's worker, a thread of ours can be called back. */
static bool end_trial(pthread_t thread, const struct timespec *deadline)
{
	struct sched_param priority;
	cpu_set_t here = {};
	int policy;

	if (!pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, deadline))
		return true;
	CPU_SET(sched_getcpu(), &here);
	pthread_setaffinity_np(thread, sizeof(here), &here);
	/* Our own CPU may be the starved one, if we outrank what spins there. */
	pthread_getschedparam(pthread_self(), &policy, &priority);
	pthread_setschedparam(thread, policy & ~SCHED_RESET_ON_FORK, &priority);
	pthread_join(thread, NULL);
	return false;
}

/* Returns those of @cpus on which no ordinary thread is seen to run. */
static cpu_set_t find_starved(const cpu_set_t *cpus)
{
	cpu_set_t started = {}, starved = *cpus;
	pthread_t threads[MAX_CPUS];
	struct timespec deadline;

	for_each_cpu(cpu, cpus)
		if (start_trial(&threads[cpu], cpu))
			CPU_SET(cpu, &started);
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += TURN_WAIT_SECONDS;
	for_each_cpu(cpu, &started)
		if (end_trial(threads[cpu], &deadline))
			CPU_CLR(cpu, &starved);
	return starved;
}

int instance_forbid_resize(const struct instance *instance)
{
	return openat(instance->parent, instance->trace_path,
		      O_RDONLY | O_CLOEXEC);
}

/*
 * Before Linux 6.7, enabling the first event resizes the top instance's buffers,
 * unless some resize has been asked for.  One that fails will do.
 */
static void prevent_expansion(struct instance *instance, size_t kilobytes)
{
	int guard = instance_forbid_resize(instance);

	if (guard < 0)
		return;
	tracefs_instance_set_buffer_size(instance->files, kilobytes, -1);
	close(guard);
}

static bool is_starved(int cpu)
{
	cpu_set_t only = {};

	CPU_SET(cpu, &only);
	only = find_starved(&only);
	return CPU_COUNT(&only);
}

static int resize_each(struct instance *instance, const cpu_set_t *cpus,
		       cpu_set_t *starved, size_t kilobytes)
{
	cpu_set_t online = machine_cpus("online");

	prevent_expansion(instance, kilobytes);
	for_each_cpu(cpu, cpus) {
		/* The first trial may be seconds old by now. */
		if (CPU_ISSET(cpu, starved) ||
		    (CPU_ISSET(cpu, &online) && is_starved(cpu)))
			CPU_SET(cpu, starved);
		else if (tracefs_instance_set_buffer_size(instance->files,
							  kilobytes, cpu) < 0)
			return -1;
	}
	return 0;
}

static char *describe_unsized(struct instance *instance,
			      const cpu_set_t *starved)
{
	char *list = cpulist_format(starved), *text;
	ssize_t kilobytes = 0;

	for_each_cpu(cpu, starved)
		kilobytes =
			tracefs_instance_get_buffer_size(instance->files, cpu);
	text = new_string(
		"CPU %s keeps ftrace's own buffer of %zdK: a resize waits for an ordinary task to run there, and a real-time task or a cpuset kept rtmond's from doing so",
		list, kilobytes);
	free(list);
	return text;
}

int instance_resize(struct instance *instance,
		    const struct recording_config *config, struct error *err)
{
	cpu_set_t online = machine_cpus("online"), recorded, starved;
	size_t kilobytes = config->buffer_size >> 10;
	int ret;

	CPU_AND(&recorded, &online, &config->cpus);
	starved = find_starved(&recorded);
	/* Only a size for all is also that of a CPU that comes online later. */
	if (CPU_EQUAL(&recorded, &online) && !CPU_COUNT(&starved))
		ret = tracefs_instance_set_buffer_size(instance->files,
						       kilobytes, -1);
	else
		ret = resize_each(instance, &config->cpus, &starved, kilobytes);
	if (ret < 0)
		return error_set(
			err, -errno,
			"cannot have ftrace buffers of %zuK: %m; give a smaller -b",
			kilobytes);
	if (CPU_COUNT(&starved))
		instance->unsized = describe_unsized(instance, &starved);
	return 0;
}
