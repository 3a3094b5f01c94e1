// SPDX-License-Identifier: MIT
/* Offers a new pool to every recorder that listens, and waits for none. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "libtstamp/producer.h"

struct offer {
	struct producer *producer;
	const char *named_socket;
	int error;
};

static bool send_greeting(int connection, int pool_fd, int error)
{
	struct greeting greeting = { GREETING_MAGIC, GREETING_VERSION, error };
	struct iovec part = { &greeting, sizeof(greeting) };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control = { .bytes = {} };

	if (!error) {
		control.header.cmsg_len = CMSG_LEN(sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &pool_fd, sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return sendmsg(connection, &message, MSG_NOSIGNAL) > 0;
}

/* Logging is on from here, so that nothing is missed until the answer. */
static void greet(int connection, const struct offer *offer)
{
	int error = offer->error;

	if (!error) {
		pool_count_offer(offer->producer->pool, POOL_OFFER);
		if (send_greeting(connection, offer->producer->fd, 0))
			return;
		error = errno;
		pool_count_offer(offer->producer->pool, -POOL_OFFER);
	}
	send_greeting(connection, -1, error);
}

static void offer_at(const struct sockaddr_un *address,
		     const struct offer *offer)
{
	int connection = socket(
		AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (connection < 0)
		return;
	if (!connect(connection, (const void *)address, sizeof(*address)))
		greet(connection, offer);
	close(connection);
}

static void offer_to_entry(const char *directory, const char *name,
			   const struct offer *offer)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	char *path = address.sun_path;

	if (strncmp(name, GREETING_SOCKET_PREFIX,
		    strlen(GREETING_SOCKET_PREFIX)) != 0 ||
	    strlen(directory) + 1 + strlen(name) >= sizeof(address.sun_path))
		return;
	stpcpy(stpcpy(stpcpy(path, directory), "/"), name);
	if (strcmp(path, offer->named_socket) != 0)
		offer_at(&address, offer);
}

static void offer_to_entries(int fd, const char *directory,
			     const struct offer *offer)
{
	struct producer *producer = offer->producer;
	const struct dirent64 *entry;
	ssize_t size;

	while ((size = getdents64(fd, producer->text, sizeof(producer->text))) >
	       0)
		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			entry = (void *)producer->text + at;
			offer_to_entry(directory, entry->d_name, offer);
		}
}

/* Anyone can make a directory in /tmp, so there it must be the user's alone. */
static bool is_private(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && status.st_uid == geteuid() &&
	       !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static void offer_in(const char *directory, bool must_be_private,
		     const struct offer *offer)
{
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC |
					 (must_be_private ? O_NOFOLLOW : 0));

	if (fd < 0)
		return;
	if (!must_be_private || is_private(fd))
		offer_to_entries(fd, directory, offer);
	close(fd);
}

static void append_decimal(char *text, unsigned int number)
{
	text += strlen(text);
	for (unsigned int rest = number; rest >= 10; rest /= 10)
		text++;
	text[1] = '\0';
	do
		*text-- = (char)('0' + number % 10);
	while (number /= 10);
}

void rtmon_offer(struct producer *producer, const char *path, int error)
{
	char directory[sizeof(GREETING_USER_DIR "4294967295")] =
		GREETING_USER_DIR;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct offer offer = { producer, path, error };

	if (*path) {
		memcpy(address.sun_path, path, strlen(path));
		offer_at(&address, &offer);
	}
	offer_in(GREETING_SYSTEM_DIR, false, &offer);
	append_decimal(directory, geteuid());
	offer_in(directory, true, &offer);
}
