// SPDX-License-Identifier: MIT
/*
 * tour COMMAND: runs a shell command between two visits to every CPU.  Two
 * tracers can so agree, for each CPU, on where to start and stop counting.
 */
#include "workload.h"

static void visit_cpus(void)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		pin(cpu);
}

int main(int argc, char **argv)
{
	cpu_set_t all;
	int status;

	fact("tour", getpid());
	MUST(sched_getaffinity(0, sizeof(all), &all));
	visit_cpus();
	MUST(sched_setaffinity(0, sizeof(all), &all));
	status = system(argv[1]);
	visit_cpus();
	return status != 0;
}
