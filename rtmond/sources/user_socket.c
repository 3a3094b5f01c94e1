// SPDX-License-Identifier: MIT
/* The sockets at which programs offer their pools. */
#include "rtmond/sources/user_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <rtmon/pool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "rtmond/core/sockets.h"
#include "rtmond/core/threads.h"

void greeter_watch(struct greeter *greeter, int fd)
{
	epoll_ctl(greeter->fd, EPOLL_CTL_ADD, fd,
		  &(struct epoll_event){ .events = EPOLLIN });
}

/* Anyone may produce events: the directory decides who can reach the socket. */
static int listen_at(struct greeter *greeter, const char *path)
{
	int fd = socket_listen(path, SOCK_SEQPACKET, GREETER_BACKLOG);

	if (fd < 0)
		return fd;
	greeter_watch(greeter, fd);
	*array_push(&greeter->listeners) =
		(struct listener){ fd, must(strdup(path)) };
	return 0;
}

/* If this fails, programs in a chroot still have the mailbox. */
void greeter_listen_abstract(struct greeter *greeter, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC,
			0);

	if (fd < 0)
		return;
	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s",
		 name);
	if (bind(fd, (void *)&address, sizeof(address)) ||
	    listen(fd, GREETER_BACKLOG)) {
		close(fd);
		return;
	}
	greeter_watch(greeter, fd);
	*array_push(&greeter->listeners) =
		(struct listener){ fd, .is_private = !greeter->is_public };
}

/* Refuses a directory in which another user could replace our socket. */
static int make_directory(const char *path, mode_t mode)
{
	mode_t mask = umask(0);
	struct stat status;
	int ret = mkdir(path, mode) && errno != EEXIST ? -errno : 0;

	umask(mask);
	if (ret)
		return ret;
	if (lstat(path, &status))
		return -errno;
	if (!S_ISDIR(status.st_mode))
		return -ENOTDIR;
	if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
		return -EPERM;
	return 0;
}

static void remove_stale_sockets(const char *directory)
{
	char *pattern = new_string("%s/" GREETING_SOCKET_PREFIX "*", directory);
	glob_t found = {};

	if (!glob(pattern, GLOB_NOSORT, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			socket_remove_stale(found.gl_pathv[i]);
	globfree(&found);
	free(pattern);
}

u32 greeter_unique_number(void)
{
	u32 unique = 0;

	if (getrandom(&unique, sizeof(unique), GRND_NONBLOCK) < 0)
		unique = thread_deadline(0).tv_nsec;
	return unique;
}

/* The socket gets its name only once it listens, or it would look stale. */
static int listen_in(struct greeter *greeter, const char *directory,
		     mode_t mode)
{
	int ret = make_directory(directory, mode);
	char *hidden, *path;
	u32 unique = greeter_unique_number();

	if (ret)
		return ret;
	remove_stale_sockets(directory);
	hidden = new_string("%s/.%d-%08x", directory, getpid(), unique);
	path = new_string("%s/" GREETING_SOCKET_PREFIX "%d-%08x", directory,
			  getpid(), unique);
	ret = listen_at(greeter, hidden);
	if (!ret && rename(hidden, path))
		ret = -errno;
	if (!ret) {
		struct listener *listener =
			&greeter->listeners.at[greeter->listeners.count - 1];

		free(listener->path);
		listener->path = must(strdup(path));
	}
	free(hidden);
	free(path);
	return ret;
}

static int listen_where_programs_look(struct greeter *greeter,
				      struct error *err)
{
	struct stat status;
	char *directory;
	int ret;

	if (!listen_in(greeter, GREETING_SYSTEM_DIR, 0755)) {
		greeter->is_public = !stat(GREETING_SYSTEM_DIR, &status) &&
				     status.st_mode & S_IXOTH;
		return 0;
	}
	directory = new_string(GREETING_USER_DIR "%u", geteuid());
	ret = listen_in(greeter, directory, 0700);
	if (ret)
		error_set(err, ret,
			  "cannot listen for programs in %s: %m; it must be a "
			  "directory of yours alone, or set " GREETING_VARIABLE
			  " to a path for the socket",
			  directory);
	free(directory);
	return ret;
}

static int listen_everywhere(struct greeter *greeter, struct error *err)
{
	const char *named = getenv(GREETING_VARIABLE);
	int usual = listen_where_programs_look(greeter, err), ret;

	if (!named || !*named) {
		if (!usual)
			greeter->environment =
				new_string(GREETING_VARIABLE "=%s",
					   greeter->listeners.at[0].path);
		return usual;
	}
	socket_remove_stale(named);
	ret = listen_at(greeter, named);
	/*
	 * The socket is that of the recorder that started us: programs will
	 * find both.
	 */
	if (!ret || (ret == -EADDRINUSE && !usual && socket_exists(named)))
		return 0;
	return error_set(err, ret,
			 "cannot listen at " GREETING_VARIABLE "=%s: %m",
			 named);
}

int greeter_open(struct greeter *greeter, struct error *err)
{
	int ret;

	*greeter = (struct greeter){ .fd = epoll_create1(EPOLL_CLOEXEC) };
	if (greeter->fd < 0)
		return error_set(err, -errno, "cannot wait for programs: %m");
	ret = listen_everywhere(greeter, err);
	if (ret)
		greeter_close(greeter);
	return ret;
}

void greeter_withdraw(struct greeter *greeter)
{
	array_for_each(listener, &greeter->listeners) {
		if (listener->path)
			unlink(listener->path);
		free(listener->path);
		listener->path = NULL;
	}
}

void greeter_close(struct greeter *greeter)
{
	greeter_withdraw(greeter);
	array_for_each(listener, &greeter->listeners)
		close(listener->fd);
	array_for_each(caller, &greeter->callers)
		close(caller->fd);
	free(greeter->listeners.at);
	free(greeter->callers.at);
	free(greeter->environment);
	close(greeter->fd);
}
