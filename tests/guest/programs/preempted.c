// SPDX-License-Identifier: MIT
/*
 * A 1 kHz loop called control, at FIFO 50 on CPU 1, of which one cycle waits 1.5 ms
 * for hog.  Innocent threads run on both CPUs, one of them in the middle of that wait.
 * The facts are what the loop's own clock saw.
 */
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "workload.h"

#define MICROSECOND 1000LL
#define PERIOD MILLISECOND
#define CYCLES 100
#define PLANTED (60 * PERIOD)
#define DELAY (1500 * MICROSECOND)
#define HOG_LEAD (300 * MICROSECOND)

struct helper {
	const char *name;
	int cpu;
	int priority; /* 0 for a normal thread */
	void (*job)(void);
	pid_t tid;
};

static long long start;
static int messages[2];

static void sleep_until(long long ns)
{
	struct timespec due = { ns / SECOND, ns % SECOND };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

static void work_until(long long end)
{
	while (now() < end)
		for (int i = 0; i < 5; i++)
			PASS_TIME();
}

static void hog(void)
{
	sleep_until(start + PLANTED - HOG_LEAD);
	work_until(start + PLANTED + DELAY);
	/* glibc would first free the stack, and wait for the other CPU's TLB flush. */
	syscall(SYS_exit, 0);
}

/* Runs in the middle of every tenth period, which includes the planted one. */
static void watchdog(void)
{
	for (long long due = start + PERIOD / 2;; due += 10 * PERIOD) {
		sleep_until(due);
		work_until(now() + 20 * MICROSECOND);
	}
}

/* Works across some of the loop's releases, so that it is preempted. */
static void batch(void)
{
	for (long long due = start;; due += 7 * PERIOD) {
		sleep_until(due - 200 * MICROSECOND);
		work_until(due + 200 * MICROSECOND);
		MUST(write(messages[1], "", 1));
	}
}

static void logger(void)
{
	char byte;

	while (MUST(read(messages[0], &byte, 1)))
		work_until(now() + 50 * MICROSECOND);
}

static struct helper helpers[] = {
	{ "hog", 1, 80, hog },
	{ "watchdog", 1, 90, watchdog },
	{ "batch", 1, 0, batch },
	{ "logger", 0, 0, logger },
};

#define HELPERS (sizeof(helpers) / sizeof(*helpers))

static void become(const char *name, int cpu, int priority)
{
	pin(cpu);
	prctl(PR_SET_NAME, name);
	if (priority)
		fifo(priority);
}

static void *help(void *argument)
{
	struct helper *helper = argument;

	helper->tid = gettid();
	become(helper->name, helper->cpu, helper->priority);
	helper->job();
	return NULL;
}

/* The loop skips a period that it has missed, so one delay makes one late cycle. */
static void control(void)
{
	long long planted = 0, worst_other = 0, end = 0, last_sleep = 0;

	for (long long due = start; due < start + CYCLES * PERIOD;
	     due += PERIOD) {
		if (due < end)
			continue;
		last_sleep = now();
		sleep_until(due);
		work_until(now() + 40 * MICROSECOND);
		end = now();
		if (due == start + PLANTED)
			planted = end - due;
		else if (end - due > worst_other)
			worst_other = end - due;
	}
	fact("release_ns", start + PLANTED);
	fact("length_ns", planted);
	fact("worst_other_ns", worst_other);
	fact("last_sleep_ns", last_sleep);
}

int main(void)
{
	MUST(pipe(messages));
	/* A recording of CPU 0 alone must see the loop leave for CPU 1. */
	pin(0);
	start = now() + 20 * PERIOD;
	for (size_t i = 0; i < HELPERS; i++)
		spawn(help, &helpers[i]);
	become("control", 1, 50);
	control();
	fact("control", gettid());
	for (size_t i = 0; i < HELPERS; i++)
		fact(helpers[i].name, helpers[i].tid);
	return 0;
}
