// SPDX-License-Identifier: MIT
/*
 * pollers COMMAND...: runs it beside processes that never sleep, but that are often
 * preempted just after they have asked to.
 */
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include "workload.h"

#define POLLERS 30

/* waitpid() asks to sleep before it looks at the children, even with WNOHANG. */
static void poll_children(atomic_int *started)
{
	MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
	MUST(prctl(PR_SET_NAME, "poller"));
	pin(1);
	for (++*started;;)
		waitpid(-1, NULL, WNOHANG);
}

int main(int argc, char **argv)
{
	atomic_int *started = (void *)MUST(
		mmap(NULL, sizeof(*started), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0));

	pin(0);
	for (int i = 0; i < POLLERS; i++)
		if (!MUST(fork()))
			poll_children(started);
	while (*started < POLLERS)
		usleep(10000);
	usleep(200000);
	fact("pollers", POLLERS);
	return MUST(execvp(argv[1], argv + 1));
}
