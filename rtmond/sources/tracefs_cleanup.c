// SPDX-License-Identifier: MIT
#include "rtmond/sources/tracefs_cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rtmond/core/memory.h"
#include "rtmond/sources/tracefs_size.h"

/* A killed rtmond's other files may be closed a little after its pipe. */
#define BUSY_TRIES 250
#define BUSY_PAUSE_US 20000

static void close_free_buffer(struct instance *instance)
{
	int guard = instance_forbid_resize(instance);

	close(instance->free_buffer);
	if (guard >= 0)
		close(guard);
}

static bool remove_is_refused(const struct instance *instance)
{
	return unlinkat(instance->parent, instance->name, AT_REMOVEDIR) < 0 &&
	       errno == EBUSY;
}

/* A log or a socket that stayed open here would keep its reader waiting. */
static void close_others(const struct instance *instance, int pipe_end)
{
	int last = MAX(pipe_end, MAX(instance->parent, instance->free_buffer));

	for (int fd = 0; fd < last; fd++)
		if (fd != pipe_end && fd != instance->parent &&
		    fd != instance->free_buffer)
			close(fd);
	closefrom(last + 1);
}

static _Noreturn void await_death(struct instance *instance, int pipe_end)
{
	sigset_t all;
	char none;

	/*
	 * Signals sent to rtmond's name, group or terminal must not end this
	 * process.
	 */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, "rtmon-cleanup");
	setsid();
	memory_restore_policy();
	close_others(instance, pipe_end);

	if (read(pipe_end, &none, sizeof(none)) != 0)
		_exit(EXIT_FAILURE);
	close_free_buffer(instance);
	for (int try = 0; try < BUSY_TRIES && remove_is_refused(instance);
	     try++)
		usleep(BUSY_PAUSE_US);
	_exit(EXIT_SUCCESS);
}

int instance_cleanup_start(struct instance *instance)
{
	int ends[2], ret;

	instance->free_buffer = tracefs_instance_file_open(
		instance->files, "free_buffer", O_WRONLY | O_CLOEXEC);
	if (instance->free_buffer < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return -errno;
	instance->cleanup_pipe = ends[1];
	instance->cleanup = fork();
	if (instance->cleanup == 0)
		await_death(instance, ends[0]);
	ret = instance->cleanup < 0 ? -errno : 0;
	close(ends[0]);
	return ret;
}

void instance_cleanup_now(struct instance *instance)
{
	if (instance->cleanup > 0) {
		kill(instance->cleanup, SIGKILL);
		waitpid(instance->cleanup, NULL, 0);
	}
	if (instance->cleanup_pipe >= 0)
		close(instance->cleanup_pipe);
	if (instance->free_buffer >= 0)
		close_free_buffer(instance);
	unlinkat(instance->parent, instance->name, AT_REMOVEDIR);
}
