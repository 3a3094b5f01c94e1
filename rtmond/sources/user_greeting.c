// SPDX-License-Identifier: MIT
/* Accepts programs' connections and hears their greetings, waiting for none. */
#include <errno.h>
#include <rtmon/pool.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "rtmond/sources/user_socket.h"

/* The control buffer's padding may let in a second descriptor. */
static int first_descriptor(struct msghdr *message)
{
	struct cmsghdr *header = CMSG_FIRSTHDR(message);
	int fds[2] = { -1, -1 };

	if (!header || header->cmsg_type != SCM_RIGHTS)
		return -1;
	memcpy(fds, CMSG_DATA(header),
	       MIN(header->cmsg_len - CMSG_LEN(0), sizeof(fds)));
	if (fds[1] >= 0)
		close(fds[1]);
	return fds[0];
}

void greeter_describe_failure(u32 error, struct error *problem)
{
	error_set(problem, -(int)(error & INT16_MAX),
		  "it could not make or send its pool: %m");
}

static void judge(const struct greeting *greeting, ssize_t size,
		  struct pool_offer *offer, struct error *problem)
{
	if (size < sizeof(*greeting) || memcmp(greeting->magic, GREETING_MAGIC,
					       sizeof(greeting->magic)) != 0)
		error_set(problem, -EPROTO, "it sent what is not a greeting");
	else if (greeting->version != GREETING_VERSION)
		error_set(problem, -EPROTO,
			  "its greeting has version %u; upgrade rtmond",
			  greeting->version);
	else if (greeting->error)
		greeter_describe_failure(greeting->error, problem);
	else if (offer->fd < 0)
		error_set(problem, -EPROTO, "its greeting came without a pool");
	else
		return;
	if (offer->fd >= 0)
		close(offer->fd);
	offer->fd = -1;
	offer->problem = problem->text;
}

static ssize_t receive(int connection, struct greeting *greeting, int *fd)
{
	char control[CMSG_SPACE(sizeof(int))]
		__attribute__((aligned(__alignof__(struct cmsghdr)))) = {};
	struct iovec part = { greeting, sizeof(*greeting) };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	ssize_t size = recvmsg(connection, &message, MSG_CMSG_CLOEXEC);

	*fd = size < 0 ? -1 : first_descriptor(&message);
	return size;
}

/* Returns whether @caller is done with, and closed. */
static bool hear(struct greeter *greeter, const struct caller *caller,
		 pool_offer_fn *fn, void *arg)
{
	struct pool_offer offer = { .pid = caller->who.pid,
				    .uid = caller->who.uid,
				    .greeted = true };
	struct greeting greeting = {};
	ssize_t size = receive(caller->fd, &greeting, &offer.fd);
	struct error problem;

	/*
	 * The kernel looks for a message and then for a hang-up.  If both come
	 * in between, it reports the end with the greeting still queued.
	 */
	if (!size && offer.fd < 0)
		size = receive(caller->fd, &greeting, &offer.fd);
	if (size < 0 && errno == EAGAIN)
		return false;
	/* A command that is being forked may still share the descriptor. */
	epoll_ctl(greeter->fd, EPOLL_CTL_DEL, caller->fd, NULL);
	close(caller->fd);
	/* Recorders hang up at once when they look for stale sockets. */
	if (size > 0 || offer.fd >= 0) {
		judge(&greeting, size, &offer, &problem);
		/* The program's user has too many descriptors in our queue. */
		greeter->overflowed |= greeting.error == ETOOMANYREFS;
		fn(&offer, arg);
	}
	return true;
}

static void forget_caller(struct greeter *greeter, struct caller *caller)
{
	struct caller *end = greeter->callers.at + --greeter->callers.count;

	memmove(caller, caller + 1, (end - caller) * sizeof(*caller));
}

/* A user who floods us with silent connections loses their own first. */
static void evict_caller(struct greeter *greeter, uid_t flooder)
{
	struct caller *victim = greeter->callers.at;

	for (size_t i = greeter->callers.count; i--;)
		if (greeter->callers.at[i].who.uid == flooder)
			victim = &greeter->callers.at[i];
	close(victim->fd);
	forget_caller(greeter, victim);
	greeter->overflowed = true;
}

static void accept_callers(struct greeter *greeter,
			   const struct listener *listener, pool_offer_fn *fn,
			   void *arg)
{
	for (int i = 0; i <= GREETER_BACKLOG; i++) {
		struct caller caller = { .fd = accept4(listener->fd, NULL, NULL,
						       SOCK_NONBLOCK |
							       SOCK_CLOEXEC) };
		socklen_t size = sizeof(caller.who);

		if (caller.fd < 0)
			return;
		if (i == GREETER_BACKLOG)
			greeter->overflowed = true;
		getsockopt(caller.fd, SOL_SOCKET, SO_PEERCRED, &caller.who,
			   &size);
		if (listener->is_private && caller.who.uid != geteuid()) {
			close(caller.fd);
			continue;
		}
		if (hear(greeter, &caller, fn, arg))
			continue;
		if (greeter->callers.count == GREETER_CALLERS)
			evict_caller(greeter, caller.who.uid);
		greeter_watch(greeter, caller.fd);
		*array_push(&greeter->callers) = caller;
	}
}

void greeter_receive(struct greeter *greeter, pool_offer_fn *fn, void *arg)
{
	struct epoll_event event;

	if (epoll_wait(greeter->fd, &event, 1, 0) < 1)
		return;
	for (size_t i = greeter->callers.count; i--;)
		if (hear(greeter, &greeter->callers.at[i], fn, arg))
			forget_caller(greeter, &greeter->callers.at[i]);
	array_for_each(listener, &greeter->listeners)
		accept_callers(greeter, listener, fn, arg);
}
