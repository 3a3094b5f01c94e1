// SPDX-License-Identifier: MIT
/*
 * overruns MODE: falls behind once, on purpose.
 *   yield     a deadline task overruns its runtime, and ends each job by yielding
 *   spin      a deadline task runs until the kernel throttles it
 *   catch-up  a 1 kHz loop of absolute sleeps is held up by a hog
 *   past      a thread starts each kind of timer for a time that is past
 */
#include <linux/futex.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "workload.h"

#define MICROSECOND 1000LL
#define RUNTIME (300 * MICROSECOND)
#define DEADLINE MILLISECOND
#define PERIOD (5 * MILLISECOND)
#define WORK (100 * MICROSECOND)
#define OVERRUN (1300 * MICROSECOND)
#define HOG (3500 * MICROSECOND)
#define TICK (4 * MILLISECOND)
#define CYCLES 100
#define BAD_CYCLE 50

static long long start;

static struct timespec timespec_of(long long ns)
{
	return (struct timespec){ ns / SECOND, ns % SECOND };
}

static long long read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static void work(long long ns)
{
	for (long long end = now() + ns; now() < end;)
		PASS_TIME();
}

static void sleep_until(long long ns)
{
	struct timespec due = timespec_of(ns);

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

/* The kernel charges a task at each tick, and would throttle it there. */
static bool overrun_unseen(void)
{
	long long phase = now() % TICK;

	if (phase < WORK || phase + RUNTIME + OVERRUN + WORK > TICK)
		return false;
	work(RUNTIME + OVERRUN);
	return true;
}

/* It charges a task that asks for its CPU time too. */
static bool overrun_seen(void)
{
	long long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + RUNTIME + WORK;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end)
		PASS_TIME();
	return true;
}

static void run_jobs(bool (*overrun)(void))
{
	struct {
		uint32_t size, policy;
		uint64_t flags, priorities, runtime, deadline, period;
	} attr = {
		sizeof(attr), SCHED_DEADLINE, 0, 0, RUNTIME, DEADLINE, PERIOD
	};
	bool done = false;

	MUST(syscall(SYS_sched_setattr, 0, &attr, 0));
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		sched_yield();
		if (!done && cycle >= BAD_CYCLE && overrun())
			done = true;
		else
			work(WORK);
	}
	sched_yield();
	MUST(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));
}

static void *hog(void *unused)
{
	prctl(PR_SET_NAME, "hog");
	fifo(90);
	sleep_until(start + BAD_CYCLE * MILLISECOND - WORK);
	work(HOG);
	return NULL;
}

static void catch_up(void)
{
	pin(1);
	start = now() + 20 * MILLISECOND;
	spawn(hog, NULL);
	fifo(80);
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		sleep_until(start + cycle * MILLISECOND);
		work(WORK);
	}
	fact("start", start);
}

static void wait_on_futex(long long due)
{
	struct timespec timeout = timespec_of(due);
	uint32_t word = 0;

	syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 0, &timeout, NULL,
		FUTEX_BITSET_MATCH_ANY);
}

static void wait_on_timerfd(long long due)
{
	struct itimerspec times = { .it_value = timespec_of(due) };
	int fd = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	uint64_t expiries;

	MUST(timerfd_settime(fd, TFD_TIMER_ABSTIME, &times, NULL));
	MUST(read(fd, &expiries, sizeof(expiries)));
	close(fd);
}

static void sleep_by_wall_clock(long long due)
{
	struct timespec time =
		timespec_of(due + read_clock(CLOCK_REALTIME) - now());

	clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, NULL);
}

/* Each kind first waits for a time to come, which shows an importer its clock. */
static void wait_for_the_past(const char *name, void (*wait)(long long due))
{
	long long due;

	wait(now() + MILLISECOND);
	due = now() - 50 * MILLISECOND;
	wait(due);
	fact(name, due);
}

static void start_past_timers(void)
{
	pin(1);
	fifo(80);
	wait_for_the_past("sleep", sleep_until);
	wait_for_the_past("futex", wait_on_futex);
	wait_for_the_past("timerfd", wait_on_timerfd);
	wait_for_the_past("wall", sleep_by_wall_clock);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 2 ? argv[1] : "";

	fact("tid", gettid());
	if (!strcmp(mode, "yield"))
		run_jobs(overrun_unseen);
	else if (!strcmp(mode, "spin"))
		run_jobs(overrun_seen);
	else if (!strcmp(mode, "catch-up"))
		catch_up();
	else if (!strcmp(mode, "past"))
		start_past_timers();
	else
		errx(2, "usage: overruns yield|spin|catch-up|past");
	return 0;
}
