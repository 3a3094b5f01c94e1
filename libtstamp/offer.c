// SPDX-License-Identifier: MIT
/* Offers a new pool to every recorder that listens, and waits for none. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libtstamp/offer.h"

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
static bool greet(int connection, const struct offer *offer)
{
	int error = offer->error;

	if (!error) {
		pool_count_offer(offer->producer->pool, POOL_OFFER);
		if (send_greeting(connection, offer->producer->fd, 0))
			return true;
		error = errno;
		pool_count_offer(offer->producer->pool, -POOL_OFFER);
	}
	return send_greeting(connection, -1, error);
}

static int new_socket(void)
{
	return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC,
		      0);
}

static struct ucred peer_of(int connection)
{
	struct ucred peer = { .uid = ANY_USER };
	socklen_t size = sizeof(peer);

	getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer;
}

static int greet_peer(int connection, struct offer *offer, uid_t owner)
{
	struct ucred peer = peer_of(connection);

	if (owner != ANY_USER && peer.uid != owner)
		return -EACCES;
	if (!greet(connection, offer))
		return -errno;
	if (offer->reached_count < ARRAY_SIZE(offer->reached))
		offer->reached[offer->reached_count++] = peer.pid;
	return 0;
}

int rtmon_offer_at(const struct sockaddr_un *address, uid_t owner,
		   struct offer *offer)
{
	int connection = new_socket(), ret;

	if (connection < 0)
		return -errno;
	ret = connect(connection, (const void *)address, sizeof(*address)) ?
		      -errno :
		      greet_peer(connection, offer, owner);
	close(connection);
	return ret;
}

static void offer_to_entry(const char *directory, const char *name,
			   struct offer *offer)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	char *path = address.sun_path;

	if (strncmp(name, GREETING_SOCKET_PREFIX,
		    strlen(GREETING_SOCKET_PREFIX)) != 0 ||
	    strlen(directory) + 1 + strlen(name) >= sizeof(address.sun_path))
		return;
	stpcpy(stpcpy(stpcpy(path, directory), "/"), name);
	if (strcmp(path, offer->named_socket) != 0)
		rtmon_offer_at(&address, ANY_USER, offer);
}

static void offer_to_entries(int fd, const char *directory, struct offer *offer)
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
		     struct offer *offer)
{
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC |
					 (must_be_private ? O_NOFOLLOW : 0));

	if (fd < 0)
		return;
	if (!must_be_private || is_private(fd))
		offer_to_entries(fd, directory, offer);
	else
		offer->only_to_root = true;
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

/*
 * Makes, to no effect, the system calls that a recorder would have caused.  A
 * seccomp filter that forbids one thus acts whether or not the program is being
 * recorded.  As in a real offer, a call that is refused prevents the next.
 */
static void rehearse(void)
{
	int fd = open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct sockaddr nowhere = {};

	if (fd >= 0) {
		getdents64(fd, &nowhere, 0);
		close(fd);
	}
	fd = new_socket();
	if (fd < 0)
		return;
	if (connect(fd, &nowhere, sizeof(nowhere)) && errno == EINVAL) {
		peer_of(fd);
		send_greeting(fd, -1, ENOTCONN);
	}
	close(fd);
}

void rtmon_offer(struct producer *producer, const char *path, int error)
{
	char directory[sizeof(GREETING_USER_DIR "4294967295")] =
		GREETING_USER_DIR;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct offer offer = { producer, path, error };

	if (*path) {
		memcpy(address.sun_path, path, strlen(path));
		rtmon_offer_at(&address, ANY_USER, &offer);
	}
	offer_in(GREETING_SYSTEM_DIR, false, &offer);
	append_decimal(directory, geteuid());
	offer_in(directory, true, &offer);
	rtmon_offer_by_mailboxes(&offer);
	if (!offer.reached_count)
		rehearse();
}
