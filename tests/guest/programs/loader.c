// SPDX-License-Identifier: MIT
/*
 * Loads each library in turn, most likely at one address, and takes a signal in
 * its handler; then in its own, in a child and after an exec.  It logs no event,
 * so rtmond learns of its code from the kernel alone.
 */
#include <dlfcn.h>

#include "workload.h"

static void in_program(int number)
{
}

static void take_signal(void (*handler)(int))
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
}

int main(int argc, char **argv)
{
	pid_t child;

	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);

		if (!library)
			errx(1, "%s", dlerror());
		take_signal(*(void (**)(int))dlsym(library, "handler"));
		dlclose(library);
	}
	child = (pid_t)MUST(fork());
	take_signal(in_program);
	if (child)
		reap(child);
	else if (argc > 1)
		MUST(execl("/proc/self/exe", "loader", NULL));
	return 0;
}
