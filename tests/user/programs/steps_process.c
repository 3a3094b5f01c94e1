// SPDX-License-Identifier: MIT
/* Steps that make and end threads and processes. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "steps.h"

#define THREADS_MAX 4096
#define RACERS 4

static pthread_t threads[THREADS_MAX];
static pthread_barrier_t meeting;

static void start_threads(long count, void *(*body)(void *), long events)
{
	pthread_attr_t small;

	require(count <= THREADS_MAX);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 * 1024);
	for (long i = 0; i < count; i++)
		require(!pthread_create(&threads[i], &small, body,
					(void *)events));
}

static void join_threads(long count)
{
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void *worker(void *events)
{
	prctl(PR_SET_NAME, "worker");
	log_sequence((long)events);
	return NULL;
}

static void short_threads(long count)
{
	while (count--) {
		start_threads(1, worker, 2);
		join_threads(1);
	}
}

/* They start together, and none ends until all have logged. */
static void *member(void *events)
{
	pthread_barrier_wait(&meeting);
	worker(events);
	pthread_barrier_wait(&meeting);
	return NULL;
}

static void gather(long count, long events)
{
	pthread_barrier_init(&meeting, NULL, count);
	start_threads(count, member, events);
	join_threads(count);
}

static void crowd(long count)
{
	gather(count, 2);
}

static void race(long events)
{
	gather(RACERS, events);
}

static void *lingerer(void *events)
{
	worker(events);
	pthread_barrier_wait(&meeting);
	pause();
	return NULL;
}

static void lasting_thread(long events)
{
	pthread_barrier_init(&meeting, NULL, 2);
	start_threads(1, lingerer, events);
	pthread_barrier_wait(&meeting);
}

static void *triggerer(void *unused)
{
	prctl(PR_SET_NAME, "triggerer");
	printf("{\"tid\": %d}\n", gettid());
	rtmon_trigger();
	return NULL;
}

static void trigger_in_thread(long unused)
{
	start_threads(1, triggerer, 0);
	join_threads(1);
}

static void lasting_threads(long count)
{
	while (count--)
		lasting_thread(1);
}

static void *doomed(void *events)
{
	pthread_cancel(pthread_self());
	return worker(events);
}

static void cancelled_thread(long events)
{
	void *result;

	start_threads(1, doomed, events);
	pthread_join(threads[0], &result);
	require(result != PTHREAD_CANCELED);
}

static void await_child(pid_t child)
{
	int status;

	require(waitpid(child, &status, 0) == child && !status);
}

/* Both log @events, at once. */
static void share_work(pid_t child, long events)
{
	require(child >= 0);
	log_sequence(events);
	if (!child)
		_exit(0);
	await_child(child);
}

static void fork_child(long events)
{
	share_work(fork(), events);
}

/* No atfork handler runs. */
static void clone_child(long events)
{
	share_work((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0), events);
}

/* The child's pool is made by a thread other than the one that forked. */
static void fork_then_thread(long events)
{
	pid_t child = fork();

	if (!child)
		short_threads(1);
	share_work(child, events);
}

/* The child takes the remaining steps, and the parent exits after it. */
static void go_on_in_child(long unused)
{
	pid_t child = fork();

	if (!child)
		return;
	await_child(child);
	_exit(0);
}

static void short_programs(long count)
{
	while (count--) {
		pid_t child = fork();

		if (!child) {
			log_sequence(2);
			_exit(0);
		}
		await_child(child);
	}
}

static void close_all(long unused)
{
	for (int fd = 0; fd < 1024; fd++)
		close(fd);
}

/* What a daemon does next, counting on the numbers that it gets. */
static void reopen(long count)
{
	for (int fd = 0; fd < count; fd++)
		require(open("/dev/null", O_RDWR) == fd);
}

static void fork_with_descriptors(long count)
{
	pid_t child = fork();

	if (child) {
		await_child(child);
		return;
	}
	log_sequence(1);
	for (int fd = 0; fd < count; fd++)
		require(fcntl(fd, F_GETFD) == 0);
	_exit(0);
}

/* Overwrites its own pool with noise, again and again. */
static void scribble(long rounds)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	unsigned short seed[3] = { 1 };
	char line[512] = "", *rest;
	unsigned int *pool;

	while (!strstr(line, "rtmon-pool"))
		require(fgets(line, sizeof(line), maps));
	fclose(maps);
	pool = (void *)strtoul(line, &rest, 16);
	while (rounds--) {
		size_t words = (strtoul(rest + 1, NULL, 16) - (size_t)pool) /
			       sizeof(*pool);

		for (int i = 0; i < 2000; i++)
			pool[nrand48(seed) % (i % 2 ? words : 65536)] =
				jrand48(seed) >> i % 32;
		usleep(1000);
	}
	_exit(0);
}

static void die(long signal)
{
	raise((int)signal);
}

const struct program_step process_steps[] = {
	{ "short-threads", short_threads },
	{ "crowd", crowd },
	{ "race", race },
	{ "lasting-thread", lasting_thread },
	{ "lasting-threads", lasting_threads },
	{ "thread-trigger", trigger_in_thread },
	{ "in-child", go_on_in_child },
	{ "cancelled-thread", cancelled_thread },
	{ "fork", fork_child },
	{ "clone", clone_child },
	{ "fork-then-thread", fork_then_thread },
	{ "fork-with-descriptors", fork_with_descriptors },
	{ "short-programs", short_programs },
	{ "close-all", close_all },
	{ "reopen", reopen },
	{ "scribble", scribble },
	{ "die", die },
	{},
};
