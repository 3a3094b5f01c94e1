// SPDX-License-Identifier: MIT
/* Loops that a timer or a device releases. */
#include <fcntl.h>
#include <linux/hpet.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

#include "scoreboard.h"

static int timer_fd, epoll_fd;
static sigset_t alarms;
/* How many periods have been served or skipped. */
static long long periods;

static long long expect_period(long long number)
{
	next_release = first_release + number * period;
	return next_release;
}

/* After an overrun its sleeps are already past, until it has caught up. */
long long timers_wait_absolute(int cycle)
{
	long long release = expect_period(cycle);

	sleep_until(release);
	return release;
}

static long long wait_skipping(int cycle)
{
	while (first_release + periods * period < now())
		periods++;
	return timers_wait_absolute(periods++);
}

static long long expect_timeout(long long timeout)
{
	next_release = now() + timeout;
	return next_release;
}

static long long wait_relative(int cycle)
{
	long long release = expect_timeout(period);

	sleep_for(period);
	return release;
}

static long long wait_poll(int cycle)
{
	struct pollfd silent = { timer_fd, POLLIN };
	struct timespec timeout = timespec_of(period);
	long long release = expect_timeout(period);

	MUST(ppoll(&silent, 1, &timeout, NULL));
	return release;
}

static long long wait_epoll(int cycle)
{
	long long release = expect_timeout(period);
	struct epoll_event event;

	MUST(epoll_wait(epoll_fd, &event, 1, period / MILLISECOND));
	return release;
}

/* Each cycle waits on another condition variable, and so on another futex. */
static long long wait_condition(int cycle)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t conditions[CYCLES];
	long long release = expect_period(cycle);
	struct timespec due = timespec_of(release);

	pthread_cond_init(&conditions[cycle], NULL);
	pthread_mutex_lock(&mutex);
	while (!pthread_cond_clockwait(&conditions[cycle], &mutex,
				       CLOCK_MONOTONIC, &due))
		;
	pthread_mutex_unlock(&mutex);
	return release;
}

static struct itimerspec every_period(void)
{
	return (struct itimerspec){ timespec_of(period),
				    timespec_of(first_release) };
}

static void open_timerfd(void)
{
	struct epoll_event event = { EPOLLIN };

	timer_fd = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	epoll_fd = MUST(epoll_create1(0));
	MUST(epoll_ctl(epoll_fd, EPOLL_CTL_ADD, timer_fd, &event));
}

static void arm_timerfd(void)
{
	struct itimerspec times = every_period();

	open_timerfd();
	MUST(timerfd_settime(timer_fd, TFD_TIMER_ABSTIME, &times, NULL));
}

/* A read that returns several expiries is one cycle, which the oldest released. */
static long long wait_timerfd(int cycle)
{
	long long release = expect_period(periods);
	uint64_t expiries;

	MUST(read(timer_fd, &expiries, sizeof(expiries)));
	periods += expiries;
	return release;
}

static long long wait_epoll_timerfd(int cycle)
{
	struct epoll_event event;

	expect_period(periods);
	MUST(epoll_wait(epoll_fd, &event, 1, -1));
	return wait_timerfd(cycle);
}

static void arm_posix_timer(void)
{
	struct sigevent event = { .sigev_signo = SIGALRM,
				  .sigev_notify = SIGEV_THREAD_ID,
				  ._sigev_un._tid = gettid() };
	struct itimerspec times = every_period();
	timer_t timer;

	sigaddset(&alarms, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarms, NULL);
	MUST(timer_create(CLOCK_MONOTONIC, &event, &timer));
	MUST(timer_settime(timer, TIMER_ABSTIME, &times, NULL));
}

static long long wait_posix_timer(int cycle)
{
	long long release = expect_period(periods);
	siginfo_t info;

	MUST(sigwaitinfo(&alarms, &info));
	periods += 1 + info.si_overrun;
	return release;
}

/* It suits a loop that starts each cycle within the period of its release. */
static long long current_period(void)
{
	long long number = (now() - first_release) / period;

	expect_period(number + 1);
	return first_release + number * period;
}

/* The HPET's registers, as indexes of 32-bit words. */
#define HPET_FEMTOSECONDS 1
#define HPET_COUNTER 60
#define HPET_COMPARATOR(timer) (66 + 8 * (timer))

/* The comparator says when the device will first interrupt. */
static void arm_hpet(void)
{
	const volatile uint32_t *registers;
	struct hpet_info info;
	uint32_t counts;

	timer_fd = MUST(open("/dev/hpet", O_RDONLY));
	registers = (void *)MUST(
		mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, timer_fd, 0));
	MUST(ioctl(timer_fd, HPET_IRQFREQ, SECOND / period));
	MUST(ioctl(timer_fd, HPET_INFO, &info));
	MUST(ioctl(timer_fd, HPET_EPI, 0));
	MUST(ioctl(timer_fd, HPET_IE_ON, 0));
	counts = registers[HPET_COMPARATOR(info.hi_timer)] -
		 registers[HPET_COUNTER];
	first_release = now() + (long long)counts *
					registers[HPET_FEMTOSECONDS] / 1000000;
}

/* The count is of no use, since QEMU may deliver a level-triggered interrupt twice. */
static long long wait_hpet(int cycle)
{
	unsigned long count;

	MUST(read(timer_fd, &count, sizeof(count)));
	return current_period();
}

/* The kernel counts the periods from this call.  The runtime is three times the work. */
static void start_reservation(void)
{
	spin_until(first_release - period);
	reserve(3 * work, period, period);
}

static long long wait_reservation(int cycle)
{
	sched_yield();
	return current_period();
}

const struct loop_kind timer_loops[] = {
	{ "absolute", NULL, timers_wait_absolute },
	{ "skipping", NULL, wait_skipping },
	{ "relative", NULL, wait_relative },
	{ "poll", open_timerfd, wait_poll },
	{ "epoll", open_timerfd, wait_epoll },
	{ "timedwait", NULL, wait_condition },
	{ "timerfd", arm_timerfd, wait_timerfd },
	{ "epoll-timerfd", arm_timerfd, wait_epoll_timerfd },
	{ "posix-timer", arm_posix_timer, wait_posix_timer },
	{ "hpet", arm_hpet, wait_hpet },
	{ "deadline", start_reservation, wait_reservation },
	{ NULL },
};
