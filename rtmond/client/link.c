// SPDX-License-Identifier: MIT
#include "rtmond/client/link.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/quote.h"
#include "rtmond/report.h"
#include "rtmond/sockets.h"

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
	report("cannot run ssh: %m");
	_exit(EXIT_NOT_FOUND);
}

static int connect_through_ssh(struct link *link,
			       const struct client_options *options,
			       struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, -errno, "cannot make a socket: %m");
	link->ssh = fork();
	if (link->ssh < 0)
		return error_set(err, -errno, "cannot fork: %m");
	if (!link->ssh)
		run_ssh(options, ends[1]);
	close(ends[1]);
	return ends[0];
}

int link_open(struct link *link, const struct client_options *options,
	      struct error *err)
{
	link->host = options->host;
	link->fd = options->host ?
			   connect_through_ssh(link, options, err) :
			   connect_here(options->socket ?: SERVICE_SOCKET, err);
	return MIN(link->fd, 0);
}

/* ssh would wait for ever on a network that has gone. */
void link_close(struct link *link)
{
	close(link->fd);
	if (link->ssh > 0 && !kill(link->ssh, SIGTERM))
		waitpid(link->ssh, NULL, 0);
}

void link_send(struct link *link, const char *request)
{
	char *line = new_string("%s\n", request);

	send(link->fd, line, strlen(line), MSG_NOSIGNAL);
	free(line);
}

int link_receive(struct link *link, struct error *err)
{
	ssize_t size;

	link->end -= link->start;
	memmove(link->buffer, link->buffer + link->start, link->end);
	link->start = 0;
	if (link->end >= PROTOCOL_LINE_MAX)
		return error_set(err, -EPROTO,
				 "the answer is not an rtmon service's");
	size = read(link->fd, link->buffer + link->end,
		    LINK_BUFFER - link->end);
	if (size > 0) {
		link->end += size;
		return 0;
	}
	if (link->host && !link->greeted)
		return error_set(
			err, -ECONNRESET,
			"cannot reach the service on %s, which needs ssh access, rtmon-client on its PATH (or --remote-program) and `rtmond --serve`",
			link->host);
	return error_set(err, -ECONNRESET, "the connection to %s was lost",
			 link->host ?: "the service");
}

char *link_take_line(struct link *link)
{
	char *line = link->buffer + link->start;
	char *end = memchr(line, '\n', link->end - link->start);

	if (!end)
		return NULL;
	*end = '\0';
	link->start = end + 1 - link->buffer;
	return line;
}

struct iovec link_take_bytes(struct link *link, size_t most)
{
	struct iovec bytes = { link->buffer + link->start,
			       MIN(most, link->end - link->start) };

	link->start += bytes.iov_len;
	return bytes;
}

char *after_verb(char *line, const char *verb)
{
	size_t length = strlen(verb);

	if (strncmp(line, verb, length) != 0 ||
	    (line[length] && line[length] != ' '))
		return NULL;
	return line + length + !!line[length];
}

u64 number_after(const char *line, const char *key)
{
	char *word = new_string(" %s=", key);
	const char *at = strstr(line, word);
	u64 number = at ? strtoull(at + strlen(word), NULL, 10) : 0;

	free(word);
	return number;
}

int refusal(char *rest, struct error *err)
{
	const char *code = strsep(&rest, " ");

	return error_set(err, !strcmp(code, "setting") ? -EINVAL : -EPERM, "%s",
			 rest ?: code);
}

/* A remote shell's start-up files may print lines of their own first. */
int link_greet(struct link *link, struct error *err)
{
	for (;;) {
		char *line = link_take_line(link), *rest;

		if (!line) {
			if (link_receive(link, err) < 0)
				return -ECONNRESET;
		} else if ((rest = after_verb(line, "error"))) {
			return refusal(rest, err);
		} else if ((rest = after_verb(line, "rtmon")) &&
			   strtol(rest, NULL, 10) >= PROTOCOL_VERSION) {
			link->greeted = true;
			return 0;
		}
	}
}

/* A process for each direction, so that neither can hold up the other. */
int link_relay(struct link *link, struct error *err)
{
	pid_t sender = fork();
	int ret;

	if (sender < 0)
		return error_set(err, -errno, "cannot fork: %m");
	if (!sender) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		io_copy_all(STDIN_FILENO, link->fd);
		shutdown(link->fd, SHUT_WR);
		/* A flight recorder writes too seldom to find that ssh has gone. */
		poll(&(struct pollfd){ .fd = STDOUT_FILENO }, 1, -1);
		shutdown(link->fd, SHUT_RDWR);
		_exit(EXIT_SUCCESS);
	}
	ret = io_copy_all(link->fd, STDOUT_FILENO);
	kill(sender, SIGTERM);
	/* The service hangs up without reading when it refuses a client. */
	return ret < 0 && ret != -ECONNRESET ?
		       error_set(err, -EIO, "cannot relay: %s",
				 strerror(-ret)) :
		       0;
}
