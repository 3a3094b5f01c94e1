// SPDX-License-Identifier: MIT
/*
 * Spends 70% of its time in one function and 30% in another, for as many
 * milliseconds as its argument says; then a marked stretch in a third alone.
 */
#include "workload.h"

#define UNIT 50000
#define OWN_FRAME __attribute__((noipa))

/* The variable gives even a leaf a frame. */
#define SPIN(units) for (volatile long i = 0; i < (long)(units)*UNIT; i++)

static OWN_FRAME void seventy(void)
{
	SPIN(7);
	sched_getcpu();
}

static OWN_FRAME void thirty(void)
{
	SPIN(3);
	sched_getcpu();
}

static OWN_FRAME void late(void)
{
	SPIN(7);
	sched_getcpu();
}

static OWN_FRAME void cycle(void)
{
	seventy();
	thirty();
	/* Not a tail call: this function must stay on the stack. */
	__asm__ __volatile__("");
}

static long long cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

int main(int argc, char **argv)
{
	long long length = strtol(argv[1], NULL, 10) * MILLISECOND;

	fact("main", getpid());
	rtmon_mark("split", 0);
	for (long long end = cpu_time() + length; cpu_time() < end;)
		cycle();
	rtmon_mark("late", 0);
	for (long long end = cpu_time() + length / 10; cpu_time() < end;)
		late();
	rtmon_mark("end", 0);
	return 0;
}
