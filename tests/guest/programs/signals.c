// SPDX-License-Identifier: MIT
/* Sends itself signals that are handled, merged, ignored and from a timer. */
#include "workload.h"

static void on_signal(int number)
{
	rtmon_log_user_tstamp(7, number, 2, 3, UINT64_MAX);
	/* Not a tail call: the caller that is logged must be this function. */
	__asm__ __volatile__("");
}

int main(void)
{
	sigset_t blocked, none;

	fact("main", getpid());
	fact("handler", (long)on_signal);
	signal(SIGUSR1, on_signal);
	signal(SIGALRM, on_signal);
	signal(SIGUSR2, SIG_IGN);
	sigemptyset(&none);
	sigfillset(&blocked);

	rtmon_mark("handled", 0);
	for (int i = 0; i < 100; i++)
		raise(SIGUSR1);

	rtmon_mark("ignored", 0);
	raise(SIGUSR2);

	rtmon_mark("merged", 0);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	for (int i = 0; i < 3; i++)
		kill(getpid(), SIGUSR1);
	sigsuspend(&none);

	rtmon_mark("timer", 0);
	ualarm(10000, 0);
	sigsuspend(&none);
	rtmon_mark("end", 0);
	return 0;
}
