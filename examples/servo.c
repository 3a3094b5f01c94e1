// SPDX-License-Identifier: MIT
/*
 * A 50 Hz servo loop with two faults of design, which doc/guide/hunt.md finds.
 * `servo inherit` mends the first, and `servo inherit lock` both.
 *
 *	cc -D_GNU_SOURCE -pthread servo.c -o servo
 *	sudo rtmond -- ./servo
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000LL
#define SECOND (1000 * MILLISECOND)
#define PERIOD (20 * MILLISECOND)
#define CYCLES 150
#define CAPTURE_CYCLE 110
#define CAPTURE_BYTES (8 << 20)
#define RECORD_BYTES 4096

static pthread_mutex_t settings_lock;
static long long start;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static void sleep_until(long long due)
{
	struct timespec time = { due / SECOND, due % SECOND };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static void work_until(long long end)
{
	while (now() < end)
		;
}

static void become(const char *name, int priority)
{
	struct sched_param param = { .sched_priority = priority };

	pthread_setname_np(pthread_self(), name);
	if (sched_setscheduler(0, SCHED_FIFO, &param))
		warn("%s is not real-time", name);
}

static void *tune(void *unused)
{
	become("tuner", 10);
	sleep_until(start + 60 * PERIOD - 8 * MILLISECOND);
	pthread_mutex_lock(&settings_lock);
	work_until(now() + 10 * MILLISECOND);
	pthread_mutex_unlock(&settings_lock);
	return NULL;
}

static void *look(void *unused)
{
	become("camera", 30);
	sleep_until(start + 60 * PERIOD - 2 * MILLISECOND);
	work_until(now() + 70 * MILLISECOND);
	return NULL;
}

static __attribute__((noinline)) void start_capture(volatile char *records)
{
	for (int at = 0; at < CAPTURE_BYTES; at += RECORD_BYTES)
		records[at] = 0;
}

static void set_up(char **words)
{
	pthread_mutexattr_t attributes;
	cpu_set_t cpus;

	pthread_mutexattr_init(&attributes);
	for (; *words; words++) {
		if (!strcmp(*words, "inherit"))
			pthread_mutexattr_setprotocol(&attributes,
						      PTHREAD_PRIO_INHERIT);
		else if (strcmp(*words, "lock") != 0)
			errx(2, "usage: servo [inherit] [lock]");
		else if (mlockall(MCL_CURRENT | MCL_FUTURE))
			err(1, "mlockall");
	}
	pthread_mutex_init(&settings_lock, &attributes);
	CPU_ZERO(&cpus);
	CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");
}

int main(int argc, char **argv)
{
	pthread_t tuner, camera;
	char *records;

	set_up(argv + 1);
	records = malloc(CAPTURE_BYTES);
	if (!records)
		err(1, "cannot set aside the capture buffer");
	start = now() + 500 * MILLISECOND;
	if (pthread_create(&tuner, NULL, tune, NULL) ||
	    pthread_create(&camera, NULL, look, NULL))
		errx(1, "cannot start a thread");
	become("servo", 50);

	for (int cycle = 0; cycle < CYCLES; cycle++) {
		sleep_until(start + cycle * PERIOD);
		pthread_mutex_lock(&settings_lock);
		work_until(now() + MILLISECOND);
		pthread_mutex_unlock(&settings_lock);
		if (cycle == CAPTURE_CYCLE)
			start_capture(records);
	}
	free(records);
	return 0;
}
