// SPDX-License-Identifier: MIT
#include "rtmond/sources/user_mailbox.h"

#include <errno.h>
#include <linux/futex.h>
#include <rtmon/mailbox.h>
#include <rtmon/pool.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WAKER_STACK_SIZE (128 * 1024UL)

static void *pass_on_wakes(void *arg)
{
	struct mailbox_reader *reader = arg;
	u32 *posted = &reader->shared->posted;

	for (u32 seen = 0, now;; seen = now) {
		now = load_acquire(posted);
		if (load_acquire(&reader->is_closing))
			return NULL;
		if (now != seen)
			eventfd_write(reader->event, 1);
		syscall(SYS_futex, posted, FUTEX_WAIT, now, NULL, NULL, 0);
	}
}

/* Without the thread, a notice waits for the next poll. */
static void start_waker(struct mailbox_reader *reader, struct greeter *greeter)
{
	pthread_attr_t attributes;
	sigset_t all, blocked;

	reader->event = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	if (reader->event < 0)
		return;
	/* Each write is an edge, so the count need never be read. */
	epoll_ctl(greeter->fd, EPOLL_CTL_ADD, reader->event,
		  &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, WAKER_STACK_SIZE);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &blocked);
	reader->has_waker = !pthread_create(&reader->waker, &attributes,
					    pass_on_wakes, reader);
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
	pthread_attr_destroy(&attributes);
	if (reader->has_waker)
		pthread_setname_np(reader->waker, "rtmond-mailbox");
}

void mailbox_open(struct mailbox_reader *reader, struct greeter *greeter)
{
	struct mailbox *mailbox = segment_create(
		sizeof(*mailbox), greeter->is_public ? 0666 : 0600, 0);
	char name[sizeof(mailbox->socket)];

	*reader = (struct mailbox_reader){ mailbox, .event = -1 };
	if (!mailbox)
		return;
	snprintf(name, sizeof(name), "rtmon-%d-%08x", getpid(),
		 greeter_unique_number());
	greeter_listen_abstract(greeter, name);
	mailbox->pid = getpid();
	memcpy(mailbox->socket, name, strlen(name));
	start_waker(reader, greeter);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	memcpy(mailbox->magic, MAILBOX_MAGIC, sizeof(mailbox->magic));
}

static void pass_notice(struct notice notice, pool_offer_fn *fn, void *arg)
{
	struct error problem;

	notice.name[sizeof(notice.name) - 1] = '\0';
	if (notice.inode)
		error_set(&problem, -(int)(notice.error & INT16_MAX),
			  "it could not connect to rtmond (%m)");
	else if (notice.error == FAILURE_HIDDEN)
		error_set(
			&problem, -EACCES,
			"only root may look into it; start rtmond first, or as root");
	else
		greeter_describe_failure(notice.error, &problem);
	fn(&(struct pool_offer){ .fd = -1,
				 .pid = (pid_t)(notice.pid & INT32_MAX),
				 .greeted = true,
				 .problem = problem.text,
				 .inode = notice.inode,
				 .name = *notice.name ? notice.name : NULL },
	   arg);
}

bool mailbox_receive(struct mailbox_reader *reader, pool_offer_fn *fn,
		     void *arg)
{
	struct mailbox *mailbox = reader->shared;
	u32 posted = mailbox ? load_acquire(&mailbox->posted) : 0;

	if (!mailbox || posted == reader->posted_seen)
		return true;
	reader->posted_seen = posted;
	for (int i = 0; i < MAILBOX_NOTICES; i++) {
		struct notice *notice = &mailbox->notices[i], copy;

		if (load_acquire(&notice->state) != NOTICE_READY)
			continue;
		copy = *notice;
		store_release(&notice->state, NOTICE_FREE);
		pass_notice(copy, fn, arg);
	}
	return !__atomic_exchange_n(&mailbox->overflowed, false,
				    __ATOMIC_RELAXED);
}

void mailbox_withdraw(struct mailbox_reader *reader)
{
	if (reader->shared)
		store_relaxed(&reader->shared->magic[0], '\0');
}

/* Any program can sleep on the futex or change it, so one wake may not do. */
static void stop_waker(struct mailbox_reader *reader)
{
	u32 *posted = &reader->shared->posted;
	struct timespec soon;

	store_release(&reader->is_closing, true);
	do {
		__atomic_fetch_add(posted, 1, __ATOMIC_RELEASE);
		syscall(SYS_futex, posted, FUTEX_WAKE, INT32_MAX, NULL, NULL,
			0);
		clock_gettime(CLOCK_REALTIME, &soon);
		soon.tv_sec++;
	} while (pthread_timedjoin_np(reader->waker, NULL, &soon));
}

void mailbox_close(struct mailbox_reader *reader)
{
	mailbox_withdraw(reader);
	if (reader->has_waker)
		stop_waker(reader);
	if (reader->event >= 0)
		close(reader->event);
	if (reader->shared)
		shmdt(reader->shared);
}

struct failure_search {
	pool_offer_fn *fn;
	void *arg;
};

/* The kernel gives a pid of 0 for a program outside our pid namespace. */
static void take_segment(int id, const struct shmid_ds *status, void *arg)
{
	size_t error = status->shm_segsz - FAILURE_SIZE;
	const struct failure_search *search = arg;

	if ((status->shm_perm.mode & 0777) == FAILURE_MODE &&
	    error < FAILURE_ERRORS && status->shm_cpid)
		pass_notice((struct notice){ .pid = status->shm_cpid,
					     .error = error },
			    search->fn, search->arg);
}

void mailbox_scan_for_failures(pool_offer_fn *fn, void *arg)
{
	segments_for_each(take_segment, &(struct failure_search){ fn, arg });
}
