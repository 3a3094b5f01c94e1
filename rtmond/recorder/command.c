// SPDX-License-Identifier: MIT
#include "rtmond/recorder/command.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "rtmond/core/memory.h"

#define SIGNAL_STATUS_BASE 128

static _Noreturn void run_when_released(const struct child_command *command,
					int gate, const char *environment)
{
	char go;
	int cause;

	memory_restore_policy();
	if (command->private_fd > STDERR_FILENO)
		close(command->private_fd);
	if (command->stdout_is_log)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (environment)
		putenv((char *)environment);
	sched_setaffinity(0, sizeof(command->affinity), &command->affinity);
	if (read(gate, &go, sizeof(go)) != sizeof(go))
		_exit(EXIT_RECORDER_FAILED);

	sigprocmask(SIG_SETMASK, &command->signal_mask, NULL);
	execvp(command->argv[0], command->argv);
	cause = errno;
	io_write_all(gate, &cause, sizeof(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int command_fork(struct child_command *command, const char *environment,
		 struct error *err)
{
	int gate[2], ret = 0;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) < 0)
		return error_set(err, -errno, "cannot make a socket: %m");
	pid = fork();
	if (pid == 0) {
		close(gate[1]);
		run_when_released(command, gate[0], environment);
	}
	if (pid < 0) {
		ret = error_set(err, -errno, "cannot fork: %m");
		close(gate[1]);
	} else {
		command->pid = pid;
		command->gate = gate[1];
	}
	close(gate[0]);
	return ret;
}

/* A successful exec closes the gate, and a failed one sends its errno. */
int command_release(struct child_command *command, struct error *err)
{
	int cause = -io_write_all(command->gate, "", 1);

	if (!cause && read(command->gate, &cause, sizeof(cause)) < 0)
		cause = errno;
	close(command->gate);
	if (!cause)
		return 0;
	command->failed = true;
	return error_set(err, -cause, "cannot run %s: %m", command->argv[0]);
}

void command_abandon(struct child_command *command)
{
	close(command->gate);
	waitpid(command->pid, NULL, 0);
	command->pid = 0;
}

bool command_reap(struct child_command *command)
{
	int status;

	if (!command->pid || waitpid(command->pid, &status, WNOHANG) <= 0)
		return false;
	command->pid = 0;
	command->status = WIFEXITED(status) ?
				  WEXITSTATUS(status) :
				  SIGNAL_STATUS_BASE + WTERMSIG(status);
	return true;
}
