// SPDX-License-Identifier: MIT
#include "lib/base/temp_path.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/alloc.h"

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE,
				     SIGTERM, SIGXCPU, SIGXFSZ };

static char *registered;
static pid_t owner; /* its children may exit long before it, and remove nothing */
static pid_t cleaner;
static int cleaner_pipe;

/* This runs in a signal handler, so it cannot use nftw(), which allocates. */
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
		remove_tree(AT_FDCWD, registered);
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

/*
 * The cleaner waits for the pipe's end, which comes when the owner exits.  It
 * blocks all signals, so that one meant for the owner does not kill it too.
 */
static _Noreturn void clean_up_after_owner(int from_owner)
{
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	dup2(from_owner, STDIN_FILENO);
	closefrom(STDERR_FILENO + 1);
	if (!read(STDIN_FILENO, &byte, 1))
		remove_tree(AT_FDCWD, registered);
	_exit(EXIT_SUCCESS);
}

static void start_cleaner(void)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return;
	cleaner = fork();
	if (!cleaner)
		clean_up_after_owner(ends[0]);
	close(ends[0]);
	cleaner_pipe = ends[1];
	/* kill -9 of a job goes to its whole process group. */
	if (cleaner > 0)
		setpgid(cleaner, cleaner);
	else
		close(cleaner_pipe);
}

static void stop_cleaner(void)
{
	if (cleaner > 0) {
		kill(cleaner, SIGKILL);
		waitpid(cleaner, NULL, 0);
		close(cleaner_pipe);
	}
	cleaner = 0;
}

void temp_path_register(const char *path)
{
	registered = must(strdup(path));
	owner = getpid();
	start_cleaner();
	replace_handlers(SIG_DFL, remove_and_die);
}

void temp_path_remove(void)
{
	remove_if_owner();
	temp_path_keep();
}

void temp_path_keep(void)
{
	replace_handlers(remove_and_die, SIG_DFL);
	stop_cleaner();
	owner = 0;
	free(registered);
	registered = NULL;
}
