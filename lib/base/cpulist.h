/* SPDX-License-Identifier: MIT */
/* Sets of CPUs in the kernel's notation: 0,2-3. */
#ifndef BASE_CPULIST_H
#define BASE_CPULIST_H

#include <sched.h>

#include "lib/base/error.h"

#define MAX_CPUS CPU_SETSIZE

#define for_each_cpu(cpu, set)                   \
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) \
		if (!CPU_ISSET(cpu, set)) {      \
		} else

/* An empty @text is the empty set. */
int cpulist_parse(const char *text, cpu_set_t *set, struct error *err);

/* Returns a string to free. */
char *cpulist_format(const cpu_set_t *set);

#endif
