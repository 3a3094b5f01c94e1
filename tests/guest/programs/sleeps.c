// SPDX-License-Identifier: MIT
/* Real-time threads' sleeps that are not what they seem, a phase for each. */
#include <linux/io_uring.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include "workload.h"

#define I386_READ 3
#define ROUNDS 300

static int timer;

static void expire_at(long long ns, int flags)
{
	struct itimerspec when = { .it_value = { ns / SECOND, ns % SECOND } };

	MUST(timerfd_settime(timer, flags, &when, NULL));
}

static void ignore(int signal)
{
}

static void *preempt(void *unused)
{
	uint64_t count;

	fifo(20);
	for (;;)
		MUST(read(timer, &count, sizeof(count)));
	return NULL;
}

/*
 * One interrupt signals this thread and wakes a better one.  Sooner or later it
 * comes as the thread goes to sleep, which then only gives way.
 */
static void be_signalled(void)
{
	struct sigaction action = { .sa_handler = ignore };
	pthread_t rival = spawn(preempt, NULL);
	timer_t alarm;

	MUST(sigaction(SIGALRM, &action, NULL));
	MUST(timer_create(CLOCK_MONOTONIC, NULL, &alarm));
	for (int round = 0; round < ROUNDS; round++) {
		long long due = now() + round * MILLISECOND / 3 / ROUNDS;
		struct itimerspec when = { .it_value = { due / SECOND,
							 due % SECOND } };

		expire_at(due, TFD_TIMER_ABSTIME);
		MUST(timer_settime(alarm, TIMER_ABSTIME, &when, NULL));
		usleep(500);
	}
	pthread_cancel(rival);
	pthread_join(rival, NULL);
}

/* The kernel's thread has our policy, and a copy of our registers. */
static void start_worker(void)
{
	struct io_uring_params params = { .flags = IORING_SETUP_SQPOLL,
					  .sq_thread_idle = 1 };

	MUST(syscall(SYS_io_uring_setup, 1, &params));
	usleep(30000);
}

static void read_as_i386(void)
{
#ifdef __x86_64__
	long result = I386_READ;

	expire_at(100 * MILLISECOND, 0);
	__asm__ __volatile__("int $0x80"
			     : "+a"(result)
			     : "b"(timer), "c"(0), "d"(sizeof(uint64_t)));
#endif
}

int main(void)
{
	fact("main", getpid());
	timer = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	pin(1);
	fifo(10);
	rtmon_mark("signalled", 0);
	be_signalled();
	rtmon_mark("worker", 0);
	start_worker();
	rtmon_mark("i386", 0);
	read_as_i386();
	rtmon_mark("end", 0);
	return 0;
}
