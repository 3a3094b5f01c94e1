// SPDX-License-Identifier: MIT
/* Four named threads each log 100 events that say whose they are. */
#include <sys/prctl.h>
#include "workload.h"

#define THREADS 4

static void *log_events(void *argument)
{
	int index = (intptr_t)argument;
	char name[16];

	snprintf(name, sizeof(name), "logger-%d", index);
	MUST(prctl(PR_SET_NAME, name));
	pin(index % 2);
	for (int i = 0; i < 100; i++) {
		rtmon_log_user_tstamp(index, gettid(), i, 0, 0);
		sched_yield();
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (intptr_t i = 0; i < THREADS; i++)
		threads[i] = spawn(log_events, (void *)i);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	rtmon_log_user_tstamp(20000, 0, 0, 0, 0);
	return 0;
}
