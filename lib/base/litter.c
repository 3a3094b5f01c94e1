// SPDX-License-Identifier: MIT
#include "lib/base/litter.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "lib/base/alloc.h"

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE,
				     SIGTERM, SIGXCPU, SIGXFSZ };

static char *litter;
static pid_t owner; /* not a child, which may end long before */

/* nftw() allocates, which a signal's handler must not. */
static void remove_tree(int parent, const char *name)
{
	struct dirent64 entries[4], *entry;
	ssize_t size;
	int fd;

	if (!unlinkat(parent, name, 0))
		return;
	fd = openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return;
	while ((size = getdents64(fd, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			entry = (void *)entries + at;
			if (strcmp(entry->d_name, ".") != 0 &&
			    strcmp(entry->d_name, "..") != 0)
				remove_tree(fd, entry->d_name);
		}
	}
	close(fd);
	unlinkat(parent, name, AT_REMOVEDIR);
}

static __attribute__((destructor)) void remove_if_owner(void)
{
	if (owner == getpid())
		remove_tree(AT_FDCWD, litter);
}

static void remove_and_die(int number)
{
	remove_if_owner();
	signal(number, SIG_DFL);
	raise(number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void replace_handlers(sighandler_t from, sighandler_t to)
{
	struct sigaction old;

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], NULL, &old) &&
		    old.sa_handler == from)
			signal(fatal_signals[i], to);
}

void litter_watch(const char *path)
{
	litter = must(strdup(path));
	owner = getpid();
	replace_handlers(SIG_DFL, remove_and_die);
}

void litter_remove(void)
{
	remove_if_owner();
	litter_forget();
}

void litter_forget(void)
{
	replace_handlers(remove_and_die, SIG_DFL);
	owner = 0;
	free(litter);
	litter = NULL;
}
