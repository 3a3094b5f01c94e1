// SPDX-License-Identifier: MIT
/*
 * Usage: frames-storm [SEED [ROUNDS]]
 * Changes queues, policies and activities at random while a timer runs frames.
 * Whatever the timing, frames go on, no activity runs in a minor frame that is not
 * its own, and none is left real-time.
 */
#include <stdatomic.h>
#include <sys/frs.h>
#include <sys/mman.h>

#include "tests/guest/programs/workload.h"

#define PERIOD_US 20000
#define MINORS 3
#define WORKERS \
	4 /* those with odd numbers are in minor frame 1, the rest in 0 */
#define DEEDS 40

static struct {
	atomic_long steps; /* of all the workers */
	atomic_long watches;
	atomic_long trespasses;
} * shared;

static frs_t *frs;
static pid_t workers[WORKERS];

static frs_frame_info_t frame_now(void)
{
	frs_frame_info_t frame = {};

	frs_getattr(frs, 0, 0, FRS_ATTR_FRAME, &frame);
	return frame;
}

static void work(void)
{
	long long until = now() + (random() % 8 ? 0 : 30 * MILLISECOND);

	if (random() % 8 == 0)
		usleep(random() % 30000);
	do {
		shared->steps++;
		relax();
	} while (now() < until);
}

/* Alone in the last minor frame, it leaves the CPU idle for any trespasser. */
static void watch(void)
{
	unsigned long long frame = frame_now().frame;
	long steps = shared->steps;

	usleep(1000);
	if (shared->steps != steps && frame_now().frame == frame &&
	    frame_now().minor == MINORS - 1)
		shared->trespasses++;
	shared->watches++;
}

/* It stays, so that its policy can be seen. */
static pid_t add(void (*job)(void), int minor, unsigned int discipline)
{
	long seed = random();
	pid_t child = MUST(fork());

	if (child) {
		MUST(frs_enqueue(frs, child, minor, discipline));
		return child;
	}
	srandom(seed);
	while (frs_join(frs))
		usleep(1000);
	do
		job();
	while (!frs_yield());
	for (;;)
		pause();
}

static void add_worker(int i)
{
	workers[i] = add(work, i % 2,
			 random() % 4 ? FRS_DISC_RT : FRS_DISC_BACKGROUND);
}

static void end(pid_t child)
{
	MUST(kill(child, SIGKILL));
	reap(child);
}

static void do_something(void)
{
	frs_recv_info_t policy = { random() % 4, EFT_FIXED, -1, 3000 };
	int i = (int)(random() % WORKERS);

	switch (random() % 5) {
	case 0:
		end(workers[i]);
		add_worker(i);
		break;
	case 1:
		/* A second queue keeps it in the scheduler while it moves. */
		MUST(frs_enqueue(frs, workers[i], !(i % 2), FRS_DISC_RT));
		MUST(frs_premove(frs, i % 2, workers[i]));
		MUST(frs_pinsert(frs, i % 2, workers[i], FRS_DISC_RT, 0));
		MUST(frs_premove(frs, !(i % 2), workers[i]));
		break;
	case 2:
		MUST(frs_stop(frs));
		usleep(random() % 20000);
		MUST(frs_resume(frs));
		break;
	default:
		MUST(frs_setattr(frs, 0, 0, FRS_ATTR_RECOVERY, &policy));
	}
}

static void await_progress(void)
{
	frs_recv_info_t none = { MFBERM_NOACTION };
	long watches = shared->watches, steps = shared->steps;

	MUST(frs_setattr(frs, 0, 0, FRS_ATTR_RECOVERY, &none));
	while (shared->watches < watches + 3 || shared->steps == steps)
		usleep(5000);
}

static int is_left_realtime(pid_t child)
{
	int policy = MUST(sched_getscheduler(child));

	end(child);
	return (policy & ~SCHED_RESET_ON_FORK) != SCHED_OTHER;
}

/* Returns how many it left real-time. */
static int storm(int slaves)
{
	frs_signal_info_t none = {};
	pid_t watcher;
	int left;

	frs = frs_create_master(1, FRS_INTRSOURCE_CCTIMER, PERIOD_US, MINORS,
				slaves);
	MUST(frs_setattr(frs, 0, 0, FRS_ATTR_SIGNALS, &none));
	if (slaves)
		MUST(frs_start(frs_create_slave(2, frs)));
	watcher = add(watch, MINORS - 1, FRS_DISC_RT);
	for (int i = 0; i < WORKERS; i++)
		add_worker(i);
	MUST(frs_start(frs));
	for (int i = 0; i < DEEDS; i++) {
		do_something();
		usleep(random() % 10000);
		if (i % 20 == 19)
			await_progress();
	}
	MUST(frs_destroy(frs));
	left = is_left_realtime(watcher);
	for (int i = 0; i < WORKERS; i++)
		left += is_left_realtime(workers[i]);
	return left;
}

int main(int argc, char **argv)
{
	long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 2;
	int left = 0;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		err(1, "mmap");
	srandom(argc > 1 ? strtol(argv[1], NULL, 10) : 1);
	pin(0);
	for (int round = 0; round < rounds; round++)
		left += storm(round % 2);
	printf("%ld trespasses, %d left real-time\n", shared->trespasses, left);
	return 0;
}
