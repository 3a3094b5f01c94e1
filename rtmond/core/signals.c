// SPDX-License-Identifier: MIT
/* Takes a process's signals, and tells its starter when it is ready. */
#include "rtmond/core/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "rtmond/core/report.h"

/*
 * SIGPIPE and SIGXFSZ are blocked and never read, so that the write fails
 * instead.  SIGCONT is blocked so that it shows, later, that we were stopped.
 * Under nohup, a hang-up stays ignored.
 */
int signals_catch(sigset_t *original, struct error *err)
{
	struct sigaction hangup;
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGUSR1);
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	/* If it were left ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (fd < 0)
		return error_set(err, -errno, "cannot catch signals: %m");
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	sigaddset(&signals, SIGCONT);
	sigprocmask(SIG_BLOCK, &signals, original);
	return fd;
}

void signals_say_ready(int fd)
{
	if (fd >= 0 && write(fd, "\n", 1) < 0)
		report_line("cannot write to --ready-fd %d: %m", fd);
	if (fd > STDERR_FILENO)
		close(fd);
}
