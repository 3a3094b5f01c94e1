/* SPDX-License-Identifier: MIT */
/* The ways in which late.c's thread can be periodic. */
#ifndef GUEST_LATE_H
#define GUEST_LATE_H

#include <poll.h>
#include <semaphore.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "workload.h"

#define PERIOD (20 * MILLISECOND)

static long long start;
static int timer_fd, poller, feed[2];
static sem_t posted;

static struct timespec timespec_of(long long ns)
{
	return (struct timespec){ ns / SECOND, ns % SECOND };
}

static void sleep_until(long long ns)
{
	struct timespec due = timespec_of(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL))
		;
}

static struct itimerspec every_period(void)
{
	return (struct itimerspec){ timespec_of(PERIOD), timespec_of(start) };
}

static void by_absolute(int cycle)
{
	sleep_until(start + cycle * PERIOD);
}

static void by_relative(int cycle)
{
	struct timespec left = timespec_of(cycle ? PERIOD : start - now());

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

static void arm_timerfd(void)
{
	struct itimerspec times = every_period();

	timer_fd = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	MUST(timerfd_settime(timer_fd, TFD_TIMER_ABSTIME, &times, NULL));
}

static void by_timerfd(int cycle)
{
	uint64_t expiries;

	if (!timer_fd)
		arm_timerfd();
	MUST(read(timer_fd, &expiries, sizeof(expiries)));
}

static void by_epoll(int cycle)
{
	struct epoll_event event = { EPOLLIN };

	if (!cycle) {
		arm_timerfd();
		poller = MUST(epoll_create1(0));
		MUST(epoll_ctl(poller, EPOLL_CTL_ADD, timer_fd, &event));
	}
	MUST(TEMP_FAILURE_RETRY(epoll_wait(poller, &event, 1, -1)));
	by_timerfd(cycle);
}

static void by_poll(int cycle)
{
	poll(NULL, 0, (cycle ? PERIOD : start - now()) / MILLISECOND);
}

static void by_sigwait(int cycle)
{
	struct sigevent event = { .sigev_signo = SIGALRM,
				  .sigev_notify = SIGEV_THREAD_ID,
				  ._sigev_un._tid = gettid() };
	struct itimerspec times = every_period();
	sigset_t alarms;
	timer_t timer;
	int number;

	sigemptyset(&alarms);
	sigaddset(&alarms, SIGALRM);
	if (!cycle) {
		pthread_sigmask(SIG_BLOCK, &alarms, NULL);
		MUST(timer_create(CLOCK_MONOTONIC, &event, &timer));
		MUST(timer_settime(timer, TIMER_ABSTIME, &times, NULL));
	}
	sigwait(&alarms, &number);
}

static void *feed_forever(void *unused)
{
	pthread_setname_np(pthread_self(), "feeder");
	fifo(90);
	for (int cycle = 0;; cycle++) {
		by_absolute(cycle);
		sem_post(&posted);
		MUST(write(feed[1], "", 1));
	}
	return NULL;
}

static void start_feeder(void)
{
	MUST(pipe(feed));
	sem_init(&posted, 0, 0);
	spawn(feed_forever, NULL);
}

static void by_pipe(int cycle)
{
	char byte;

	if (!cycle)
		start_feeder();
	MUST(read(feed[0], &byte, 1));
}

static void by_semaphore(int cycle)
{
	if (!cycle)
		start_feeder();
	MUST(TEMP_FAILURE_RETRY(sem_wait(&posted)));
}

static void by_deadline(int cycle)
{
	struct {
		uint32_t size, policy;
		uint64_t flags, priorities, runtime, deadline, period;
	} attr = { sizeof(attr), SCHED_DEADLINE, 0,	0,
		   PERIOD / 2,	 PERIOD,	 PERIOD };
	cpu_set_t all;

	if (!cycle) {
		memset(&all, 0xff, sizeof(all));
		MUST(sched_setaffinity(0, sizeof(all), &all));
		sleep_until(start);
		MUST(syscall(SYS_sched_setattr, 0, &attr, 0));
	}
	sched_yield();
}

static const struct wait_method {
	const char *name;
	void (*wait)(int cycle);
} wait_methods[] = {
	{ "absolute", by_absolute }, { "relative", by_relative },
	{ "timerfd", by_timerfd },   { "epoll", by_epoll },
	{ "poll", by_poll },	     { "sigwait", by_sigwait },
	{ "pipe", by_pipe },	     { "semaphore", by_semaphore },
	{ "deadline", by_deadline },
};

#endif
