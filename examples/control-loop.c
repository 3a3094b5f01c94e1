// SPDX-License-Identifier: MIT
/*
 * A 100 Hz controller that holds a simulated tank at a level, and tells rtmon
 * what it is doing.  An operator changes the level by a signal, reports are
 * written by child processes, and once a task of higher priority gets in the way.
 *
 *	cc -D_GNU_SOURCE control-loop.c -lrtmon -o control-loop
 *	sudo rtmond -- ./control-loop
 */
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/rtmon.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000LL
#define SECOND (1000 * MILLISECOND)
#define PERIOD (10 * MILLISECOND)
#define CYCLES 200

enum { EVENT_CYCLE = 1 };

static volatile sig_atomic_t setpoint = 500;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static void sleep_until(long long due)
{
	struct timespec time = { due / SECOND, due % SECOND };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) ==
	       EINTR)
		;
}

static void work_for(long long duration)
{
	long long end = now() + duration;

	while (now() < end)
		;
}

/* Takes a name, and a real-time priority on the last CPU. */
static void become(const char *name, int priority)
{
	struct sched_param param = { .sched_priority = priority };
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &cpus);
	prctl(PR_SET_NAME, name);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &param))
		warn("%s is not real-time", name);
}

static void in_child(void (*function)(long long), long long argument)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child) {
		function(argument);
		_exit(0);
	}
}

static void on_new_setpoint(int number)
{
	setpoint += 100;
	rtmon_mark("new setpoint", setpoint);
}

static void operate(long long start)
{
	prctl(PR_SET_NAME, "operator");
	for (int i = 1; i <= 3; i++) {
		sleep_until(start + i * 455 * MILLISECOND);
		kill(getppid(), SIGUSR1);
	}
}

static void intrude(long long start)
{
	become("hog", 80);
	sleep_until(start + 1195 * MILLISECOND);
	work_for(60 * MILLISECOND);
}

static void report(long long level)
{
	prctl(PR_SET_NAME, "report");
	dprintf(STDOUT_FILENO, "level %lld, setpoint %d\n", level, setpoint);
}

static int control_step(int cycle, int level)
{
	int valve;

	rtmon_span_begin("cycle");

	rtmon_span_begin("sense");
	work_for(MILLISECOND / 4);
	rtmon_span_end();

	rtmon_span_begin("compute");
	valve = (setpoint - level) / 8;
	work_for(MILLISECOND);
	rtmon_span_end();

	rtmon_log_user_tstamp(EVENT_CYCLE, cycle, level, valve, 0);
	rtmon_counter("level", level + valve);
	rtmon_span_end();
	return level + valve;
}

int main(void)
{
	long long start = now() + 100 * MILLISECOND;
	int level = 0;

	/* The first call sets the thread up: make it before the loop. */
	rtmon_mark("start", 0);
	signal(SIGUSR1, on_new_setpoint);
	in_child(operate, start);
	in_child(intrude, start);
	become("control", 50);

	for (int cycle = 1; cycle <= CYCLES; cycle++) {
		sleep_until(start + cycle * PERIOD);
		level = control_step(cycle, level);
		if (cycle % 50 == 0)
			in_child(report, level);
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
