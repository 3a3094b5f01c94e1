// SPDX-License-Identifier: MIT
/*
 * Listens, and gives each client a process of its own.  Whatever becomes of one
 * recording, the others have their own rings, cursors and address space.
 */
#include "rtmond/service/service.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rtmond/machine.h"
#include "rtmond/memory.h"
#include "rtmond/service/session.h"
#include "rtmond/signals.h"
#include "rtmond/sockets.h"

struct service {
	const struct options *options;
	struct seats *seats;
	int listener;
	int signal_fd;
};

static void refuse(int fd, const char *code, const struct error *err)
{
	dprintf(fd, "error %s %s\n", code, err->text);
}

static int fork_session(const struct service *service, struct seat *seat,
			int fd, struct error *err)
{
	pid_t pid = fork();

	if (pid < 0)
		return error_set(err, -errno, "the service cannot fork: %m");
	if (pid) {
		seat->session = pid;
		return 0;
	}
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	close(service->listener);
	memory_set_policy();
	session_run(fd, service->signal_fd, service->seats, seat,
		    service->options->settings.config.kernel);
	exit(EXIT_SUCCESS);
}

static void admit(const struct service *service, int fd)
{
	struct ucred peer;
	struct error err;
	struct seat *seat;

	if (seats_check_peer(fd, &peer, &err) < 0) {
		refuse(fd, "denied", &err);
		return;
	}
	seat = seats_find_free(service->seats, peer.uid, &err);
	if (!seat)
		refuse(fd, "limit", &err);
	else if (fork_session(service, seat, fd, &err) < 0)
		refuse(fd, "failed", &err);
}

static void reap(const struct service *service, int flags)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, flags)) > 0;) {
		seats_release(service->seats, pid);
		if (WIFSIGNALED(status))
			report("session %d ended: %s", pid,
			       strsignal(WTERMSIG(status)));
	}
}

/* Returns whether it ends the service. */
static bool take_signal(const struct service *service)
{
	struct signalfd_siginfo info;

	if (read(service->signal_fd, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo == SIGCHLD)
		reap(service, WNOHANG);
	else if (info.ssi_signo == SIGUSR1)
		seats_trigger(service->seats, TRIGGER_SIGNAL);
	else
		return true;
	return false;
}

static void listen_until_told(const struct service *service)
{
	struct pollfd fds[] = { { service->signal_fd, POLLIN },
				{ service->listener, POLLIN } };

	for (;;) {
		int fd;

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents && take_signal(service))
			return;
		fd = accept4(service->listener, NULL, NULL,
			     SOCK_NONBLOCK | SOCK_CLOEXEC);
		if (fd < 0)
			continue;
		admit(service, fd);
		close(fd);
	}
}

static int open_listener(const char *path, struct error *err)
{
	int fd;

	socket_remove_stale(path);
	fd = socket_listen(path, SOCK_STREAM, SOMAXCONN);
	if (fd == -EADDRINUSE && is_socket(path))
		return error_set(err, fd,
				 "a service is already listening at %s", path);
	if (fd < 0)
		return error_set(
			err, fd, "cannot listen at %s: %m%s", path,
			fd == -EACCES ? "; run as root, or give --socket PATH" :
					"");
	return fd;
}

int serve(const struct options *options, struct error *err)
{
	struct service service = { options, seats_new() };

	if (!service.seats)
		return error_set(err, -errno, "cannot map memory: %m");
	service.signal_fd = catch_signals(NULL, err);
	if (service.signal_fd < 0)
		return service.signal_fd;
	service.listener = open_listener(options->socket, err);
	if (service.listener < 0)
		return service.listener;
	machine_avoid_isolated_cpus();
	if (!options->quiet)
		report("serving at %s", options->socket);
	say_ready(options->ready_fd);

	listen_until_told(&service);
	unlink(options->socket);
	close(service.listener);
	seats_end_sessions(service.seats);
	reap(&service, 0);
	return 0;
}
