// SPDX-License-Identifier: MIT
/*
 * host PLUGIN...: loads each and has it log; unloads those given by full path.  A
 * call comes from a handler that interrupted malloc, first in a new thread.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#include "steps.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

static __thread volatile bool armed, in_malloc;
static void (*work)(void);

void *malloc(size_t size)
{
	if (in_malloc)
		abort();
	if (armed) {
		in_malloc = true;
		raise(SIGUSR1);
		in_malloc = armed = false;
	}
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	if (in_malloc)
		abort();
	return __libc_calloc(count, size);
}

static void do_work(int signal)
{
	work();
}

static void *allocate(void *unused)
{
	void *(*volatile really_malloc)(size_t) = malloc;

	armed = true;
	free(really_malloc(1));
	return NULL;
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = do_work };

	sigaction(SIGUSR1, &action, NULL);
	for (int i = 1; i < argc; i++) {
		void *plugin = dlopen(argv[i], RTLD_LAZY);
		pthread_t thread;

		if (!plugin)
			errx(1, "%s", dlerror());
		work = dlsym(plugin, "plugin_work");
		require(!pthread_create(&thread, NULL, allocate, NULL));
		pthread_join(thread, NULL);
		allocate(NULL);
		if (argv[i][0] == '/')
			dlclose(plugin);
	}
	return 0;
}
