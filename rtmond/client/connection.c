// SPDX-License-Identifier: MIT
#include "rtmond/client/connection.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/quote.h"
#include "rtmond/client/reply.h"
#include "rtmond/core/report.h"
#include "rtmond/core/sockets.h"

static int connect_here(const char *path, struct error *err)
{
	int fd = socket_connect(path, SOCK_STREAM);

	if (fd == -ENOENT || fd == -ECONNREFUSED)
		return error_set(
			err, fd,
			"no service is listening at %s: start `sudo rtmond --serve`",
			path);
	if (fd < 0)
		return error_set(err, fd, "cannot connect to %s: %m", path);
	return fd;
}

/* Ctrl-C must end the recording in good order, not the connection under it. */
static _Noreturn void run_ssh(const struct client_options *options, int fd)
{
	const char *words[] = { options->remote_program, "--relay",
				options->socket ? "--socket" : NULL,
				options->socket, NULL };

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	signal(SIGINT, SIG_IGN);
	dup2(fd, STDIN_FILENO);
	dup2(fd, STDOUT_FILENO);
	if (options->ready_fd > STDERR_FILENO)
		close(options->ready_fd);
	execlp("ssh", "ssh", "-T", "--", options->host,
	       quote_shell_words(words), NULL);
	report_line("cannot run ssh: %m");
	_exit(EXIT_NOT_FOUND);
}

static int connect_through_ssh(struct service_connection *connection,
			       const struct client_options *options,
			       struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, -errno, "cannot make a socket: %m");
	connection->ssh = fork();
	if (connection->ssh < 0)
		return error_set(err, -errno, "cannot fork: %m");
	if (!connection->ssh)
		run_ssh(options, ends[1]);
	close(ends[1]);
	return ends[0];
}

int connection_open(struct service_connection *connection,
		    const struct client_options *options, struct error *err)
{
	connection->host = options->host;
	connection->fd =
		options->host ?
			connect_through_ssh(connection, options, err) :
			connect_here(options->socket ?: SERVICE_SOCKET, err);
	return MIN(connection->fd, 0);
}

/* ssh would wait for ever on a network that has gone. */
void connection_close(struct service_connection *connection)
{
	close(connection->fd);
	if (connection->ssh > 0 && !kill(connection->ssh, SIGTERM))
		waitpid(connection->ssh, NULL, 0);
}

void connection_send(struct service_connection *connection, const char *request)
{
	char *line = new_string("%s\n", request);

	send(connection->fd, line, strlen(line), MSG_NOSIGNAL);
	free(line);
}

int connection_receive(struct service_connection *connection, struct error *err)
{
	ssize_t size;

	connection->end -= connection->start;
	memmove(connection->buffer, connection->buffer + connection->start,
		connection->end);
	connection->start = 0;
	if (connection->end >= PROTOCOL_LINE_MAX)
		return error_set(err, -EPROTO,
				 "the answer is not an rtmon service's");
	size = read(connection->fd, connection->buffer + connection->end,
		    CONNECTION_BUFFER_SIZE - connection->end);
	if (size > 0) {
		connection->end += size;
		return 0;
	}
	if (connection->host && !connection->has_banner)
		return error_set(
			err, -ECONNRESET,
			"cannot reach the service on %s, which needs ssh access, rtmon-client on its PATH (or --remote-program) and `rtmond --serve`",
			connection->host);
	return error_set(err, -ECONNRESET, "the connection to %s was lost",
			 connection->host ?: "the service");
}

char *connection_take_line(struct service_connection *connection)
{
	char *line = connection->buffer + connection->start;
	char *end = memchr(line, '\n', connection->end - connection->start);

	if (!end)
		return NULL;
	*end = '\0';
	connection->start = end + 1 - connection->buffer;
	return line;
}

struct iovec connection_take_bytes(struct service_connection *connection,
				   size_t most)
{
	struct iovec bytes = { connection->buffer + connection->start,
			       MIN(most, connection->end - connection->start) };

	connection->start += bytes.iov_len;
	return bytes;
}

/* A remote shell's start-up files may print lines of their own first. */
int connection_await_banner(struct service_connection *connection,
			    struct error *err)
{
	for (;;) {
		char *line = connection_take_line(connection), *rest;

		if (!line) {
			if (connection_receive(connection, err) < 0)
				return -ECONNRESET;
		} else if ((rest = reply_after_verb(line, "error"))) {
			return reply_error(rest, err);
		} else if ((rest = reply_after_verb(line, "rtmon")) &&
			   strtol(rest, NULL, 10) >= PROTOCOL_VERSION) {
			connection->has_banner = true;
			return 0;
		}
	}
}

/* A process for each direction, so that neither can hold up the other. */
int connection_relay(struct service_connection *connection, struct error *err)
{
	pid_t sender = fork();
	int ret;

	if (sender < 0)
		return error_set(err, -errno, "cannot fork: %m");
	if (!sender) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		io_copy_all(STDIN_FILENO, connection->fd);
		shutdown(connection->fd, SHUT_WR);
		/* A flight recorder writes too seldom to find that ssh has gone. */
		poll(&(struct pollfd){ .fd = STDOUT_FILENO }, 1, -1);
		shutdown(connection->fd, SHUT_RDWR);
		_exit(EXIT_SUCCESS);
	}
	ret = io_copy_all(connection->fd, STDOUT_FILENO);
	kill(sender, SIGTERM);
	/* The service hangs up without reading when it refuses a client. */
	return ret < 0 && ret != -ECONNRESET ?
		       error_set(err, -EIO, "cannot relay: %s",
				 strerror(-ret)) :
		       0;
}
