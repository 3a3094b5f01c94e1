// SPDX-License-Identifier: MIT
#include "rtmond/core/sockets.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int new_socket(const char *path, int type, struct sockaddr_un *address)
{
	int fd;

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (snprintf(address->sun_path, sizeof(address->sun_path), "%s",
		     path) >= sizeof(address->sun_path))
		return -ENAMETOOLONG;
	fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}

static int give_up(int fd)
{
	int code = -errno;

	close(fd);
	return code;
}

int socket_listen(const char *path, int type, int backlog)
{
	struct sockaddr_un address;
	int fd = new_socket(path, type | SOCK_NONBLOCK, &address);
	mode_t mask;

	if (fd < 0)
		return fd;
	mask = umask(0111);
	if (bind(fd, (void *)&address, sizeof(address)) || listen(fd, backlog))
		fd = give_up(fd);
	umask(mask);
	return fd;
}

int socket_connect(const char *path, int type)
{
	struct sockaddr_un address;
	int fd = new_socket(path, type, &address);

	if (fd >= 0 && connect(fd, (void *)&address, sizeof(address)))
		return give_up(fd);
	return fd;
}

bool socket_exists(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && S_ISSOCK(status.st_mode);
}

/* A live socket of another type refuses with EPROTOTYPE. */
void socket_remove_stale(const char *path)
{
	int fd;

	if (!socket_exists(path))
		return;
	fd = socket_connect(path, SOCK_SEQPACKET | SOCK_NONBLOCK);
	if (fd == -ECONNREFUSED)
		unlink(path);
	else if (fd >= 0)
		close(fd);
}
