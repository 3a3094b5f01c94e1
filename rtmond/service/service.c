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

#include "rtmond/core/machine.h"
#include "rtmond/core/memory.h"
#include "rtmond/core/signals.h"
#include "rtmond/core/sockets.h"
#include "rtmond/service/session.h"

struct service {
	const struct service_options *options;
	struct clients *clients;
	int listener;
	int signal_fd;
};

static void refuse(int fd, const char *code, const struct error *err)
{
	dprintf(fd, "error %s %s\n", code, err->text);
}

static int fork_session(const struct service *service, struct client_slot *slot,
			int fd, struct error *err)
{
	pid_t pid = fork();

	if (pid < 0)
		return error_set(err, -errno, "the service cannot fork: %m");
	if (pid) {
		slot->session = pid;
		return 0;
	}
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	close(service->listener);
	memory_set_policy();
	session_run(fd, service->signal_fd, service->clients, slot,
		    service->options->kernel);
	exit(EXIT_SUCCESS);
}

static void admit(const struct service *service, int fd)
{
	struct ucred peer;
	struct error err;
	struct client_slot *slot;

	if (clients_check_peer(fd, &peer, &err) < 0) {
		refuse(fd, "denied", &err);
		return;
	}
	slot = clients_find_free_slot(service->clients, peer.uid, &err);
	if (!slot)
		refuse(fd, "limit", &err);
	else if (fork_session(service, slot, fd, &err) < 0)
		refuse(fd, "failed", &err);
}

static void reap(const struct service *service, int flags)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, flags)) > 0;) {
		clients_release(service->clients, pid);
		if (WIFSIGNALED(status))
			report_line("session %d ended: %s", pid,
				    strsignal(WTERMSIG(status)));
	}
}

/* Returns whether the signal ends the service. */
static bool take_signal(const struct service *service)
{
	struct signalfd_siginfo info;

	if (read(service->signal_fd, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo == SIGCHLD)
		reap(service, WNOHANG);
	else if (info.ssi_signo == SIGUSR1)
		clients_trigger(service->clients, TRIGGER_SIGNAL);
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
	if (fd == -EADDRINUSE && socket_exists(path))
		return error_set(err, fd,
				 "a service is already listening at %s", path);
	if (fd < 0)
		return error_set(
			err, fd, "cannot listen at %s: %m%s", path,
			fd == -EACCES ? "; run as root, or give --socket PATH" :
					"");
	return fd;
}

int service_run(const struct service_options *options, struct error *err)
{
	struct service service = { options, clients_new() };

	if (!service.clients)
		return error_set(err, -errno, "cannot map memory: %m");
	service.signal_fd = signals_catch(NULL, err);
	if (service.signal_fd < 0)
		return service.signal_fd;
	service.listener = open_listener(options->socket, err);
	if (service.listener < 0)
		return service.listener;
	machine_avoid_isolated_cpus();
	if (!options->quiet)
		report_line("serving at %s", options->socket);
	signals_say_ready(options->ready_fd);

	listen_until_told(&service);
	unlink(options->socket);
	close(service.listener);
	clients_end_sessions(service.clients);
	reap(&service, 0);
	return 0;
}
