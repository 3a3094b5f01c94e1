// SPDX-License-Identifier: MIT
/* Starts, renames, moves and ends processes and threads, a phase for each. */
#include <sys/prctl.h>
#include "workload.h"

static void exit_with_codes(void)
{
	for (int code = 0; code < 20; code++) {
		pid_t child = MUST(fork());

		if (!child)
			_exit(code);
		reap(child);
	}
}

static void *rename_self(void *name)
{
	MUST(prctl(PR_SET_NAME, name));
	return NULL;
}

static void be_killed(void)
{
	pid_t child = MUST(fork());

	if (!child)
		pause();
	MUST(kill(child, SIGTERM));
	reap(child);
	fact("killed", child);
}

static void *execute(void *unused)
{
	fact("exec_thread", gettid());
	execl("/busybox/true", "true", NULL);
	err(1, "exec");
}

static void exec_from_thread(void)
{
	pid_t child = MUST(fork());

	if (!child)
		pthread_join(spawn(execute, NULL), NULL);
	reap(child);
	fact("exec_leader", child);
}

int main(void)
{
	fact("main", getpid());
	pin(0);
	rtmon_mark("processes", 0);
	exit_with_codes();

	rtmon_mark("threads", 0);
	for (int i = 0; i < 10; i++)
		pthread_join(spawn(rename_self, "worker"), NULL);

	rtmon_mark("kill", 0);
	be_killed();
	rtmon_mark("exec", 0);
	exec_from_thread();

	rtmon_mark("migrate", 0);
	for (int i = 1; i <= 10; i++)
		pin(i % 2);
	rtmon_mark("end", 0);
	return 0;
}
