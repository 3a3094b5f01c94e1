// SPDX-License-Identifier: MIT
/*
 * Usage: bench-frames TITLE
 * Times each period from the timer's programmed expiry to the loop's first look at
 * the clock, for a bare loop and for an activity.  Run it only in a guest.
 */
#include <sys/frs.h>
#include <sys/mman.h>

#include "tests/guest/programs/workload.h"

#define PERIOD_US 1000
#define WARM_UP 100
#define PERIODS 3000
#define ACTIVITY_PRIORITY 89

static long long *delays; /* shared with a child */
static frs_t *frs;
static pthread_barrier_t enqueued;

static void *loop_barely(void *unused)
{
	long long due = now();

	fifo(ACTIVITY_PRIORITY);
	for (int i = 0; i < WARM_UP + PERIODS; i++) {
		struct timespec until;

		due += PERIOD_US * 1000LL;
		until = (struct timespec){ due / SECOND, due % SECOND };
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
		delays[i] = now() - due;
	}
	return NULL;
}

static void *yield_at_once(void *unused)
{
	pthread_barrier_wait(&enqueued);
	MUST(frs_join(frs));
	while (!frs_yield())
		;
	return NULL;
}

/* Its frames are never done early. */
static void *never_yield(void *unused)
{
	pthread_barrier_wait(&enqueued);
	MUST(frs_join(frs));
	for (;;)
		pause();
	return NULL;
}

static void add_follower(void *(*function)(void *), unsigned int discipline)
{
	MUST(frs_pthread_enqueue(frs, spawn(function, NULL), 0, discipline));
	pthread_barrier_wait(&enqueued);
}

static void *loop_in_frames(void *unused)
{
	MUST(frs_pinsert(frs, 0, gettid(), FRS_DISC_RT, 0));
	MUST(frs_start(frs));
	MUST(frs_join(frs));
	for (int i = 0; i < WARM_UP + PERIODS; i++) {
		frs_frame_info_t frame;

		MUST(frs_yield());
		delays[i] = now();
		MUST(frs_getattr(frs, 0, 0, FRS_ATTR_FRAME, &frame));
		delays[i] -= frame.due_ns;
	}
	MUST(frs_destroy(frs));
	return NULL;
}

static void create_scheduler(void)
{
	frs = frs_create_master(0, FRS_INTRSOURCE_CCTIMER, PERIOD_US, 1, 0);
	if (!frs)
		err(1, "frs_create_master");
}

static int compare_delays(const void *left, const void *right)
{
	long long a = *(const long long *)left, b = *(const long long *)right;

	return (a > b) - (a < b);
}

static void report(const char *name)
{
	static long long bare_median;
	long long *sorted = delays + WARM_UP, median;

	qsort(sorted, PERIODS, sizeof(*sorted), compare_delays);
	median = sorted[PERIODS / 2];
	bare_median = bare_median ?: median;
	printf("  %-46s %8lld %8lld %8lld %8.2f\n", name, median,
	       sorted[PERIODS * 99 / 100], sorted[PERIODS - 1],
	       (double)median / (double)bare_median);
}

int main(int argc, char **argv)
{
	pid_t child;
	int status;

	delays = mmap(NULL, (WARM_UP + PERIODS) * sizeof(*delays),
		      PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (delays == MAP_FAILED)
		err(1, "mmap");
	printf("\n%-48s %8s %8s %8s %8s\n", argv[argc - 1], "median", "99%",
	       "max", "ratio");
	pthread_join(spawn(loop_barely, NULL), NULL);
	report("a bare clock_nanosleep loop");

	create_scheduler();
	pthread_join(spawn(loop_in_frames, NULL), NULL);
	report("an activity that is a thread");

	create_scheduler();
	child = MUST(fork());
	if (!child)
		_exit(!!loop_in_frames(NULL));
	MUST(waitpid(child, &status, 0));
	if (status)
		errx(1, "the activity failed");
	report("an activity that is a process");

	pthread_barrier_init(&enqueued, NULL, 2);
	create_scheduler();
	for (int i = 0; i < 3; i++)
		add_follower(yield_at_once, FRS_DISC_RT);
	pthread_join(spawn(loop_in_frames, NULL), NULL);
	report("the first of four activities");

	create_scheduler();
	add_follower(never_yield, FRS_DISC_BACKGROUND);
	pthread_join(spawn(loop_in_frames, NULL), NULL);
	report("an activity that the dispatcher must wake");
	return 0;
}
