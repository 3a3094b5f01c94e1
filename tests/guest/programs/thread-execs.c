// SPDX-License-Identifier: MIT
/*
 * thread-execs COUNT: a thread execs this again, so many times, and takes the tid
 * of a leader that is exiting on another CPU.
 */
#include "workload.h"

static int left;

static void *exec_again(void *path)
{
	char count[16];

	pin(0);
	snprintf(count, sizeof(count), "%d", left - 1);
	MUST(execl(path, path, count, NULL));
	return NULL;
}

int main(int argc, char **argv)
{
	left = atoi(argv[1]);
	if (!left)
		return 0;
	pin(1);
	spawn(exec_again, "/proc/self/exe");
	for (;;)
		pause();
}
