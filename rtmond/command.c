// SPDX-License-Identifier: MIT
#include "rtmond/command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rtmond/report.h"

#define SIGNAL_STATUS_BASE 128

static _Noreturn void run_when_released(const struct command *command, int gate,
					const char *environment)
{
	char go;
	int cause;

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
	report("cannot run %s: %m", command->argv[0]);
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int command_fork(struct command *command, const char *environment,
		 struct error *err)
{
	int gate[2], ret = 0;
	pid_t pid;

	if (pipe2(gate, O_CLOEXEC) < 0)
		return error_set(err, -errno, "cannot make a pipe: %m");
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

void command_release(struct command *command)
{
	if (write(command->gate, "", 1) < 0)
		report("cannot start %s: %m", command->argv[0]);
	close(command->gate);
}

void command_abandon(struct command *command)
{
	close(command->gate);
	waitpid(command->pid, NULL, 0);
	command->pid = 0;
}

bool command_reap(struct command *command)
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
