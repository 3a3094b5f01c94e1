// SPDX-License-Identifier: MIT
/*
 * Usage: late NAME WAIT [CAUSE...]
 * A periodic thread called NAME, at FIFO 50 on CPU 1, in one of whose cycles
 * each CAUSE costs tens of milliseconds.  It starts and ends slowly, too.
 */
#include <fcntl.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "late.h"

#define PLANTED 8
#define DELAY (90 * MILLISECOND)
#define EARLY (PERIOD / 2)
#define READY (4 * PERIOD)
#define BLOCK 4096
#define STORM_TIMERS 24000L

struct helper {
	const char *name;
	int cpu;
	int priority; /* 0 for a normal thread */
	long long lead; /* it starts so long before the planted cycle */
	void (*job)(void);
};

struct planted_cause {
	const char *name;
	void (*prepare)(void);
	void (*strike)(void); /* in the planted cycle */
	struct helper helpers[3];
};

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static int cycles = 20, pipes[4][2], device;
static pthread_t victim;

static __attribute__((noinline)) void work(long long duration)
{
	for (long long end = now() + duration; now() < end;)
		for (volatile int i = 0; i < 60; i++)
			PASS_TIME();
}

static void overwork(void)
{
	work(DELAY);
}

static void burn(void)
{
	work(2 * SECOND);
}

static void outlast_burner(void)
{
	cycles = 2200 * MILLISECOND / PERIOD;
}

/* The lock is taken well ahead, in case the host stalls the guest. */
static void hold_for(long long duration)
{
	pthread_mutex_lock(&state_lock);
	sleep_until(start + PLANTED * PERIOD - EARLY);
	work(duration);
	pthread_mutex_unlock(&state_lock);
}

static void hold(void)
{
	hold_for(DELAY);
}

/* With nothing in its way, it would let go soon after the cycle begins. */
static void hold_briefly(void)
{
	hold_for(PERIOD);
}

static void take_lock(void)
{
	pthread_mutex_lock(&state_lock);
	pthread_mutex_unlock(&state_lock);
}

static void make_lock_inherit(void)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&state_lock, &attributes);
}

static void make_pipes(void)
{
	for (int i = 0; i < 4; i++)
		MUST(pipe(pipes[i]));
}

static void pass(int from, int to, void (*job)(void))
{
	char byte = 0;

	if (from >= 0)
		MUST(read(pipes[from][0], &byte, 1));
	if (job)
		job();
	if (to >= 0)
		MUST(write(pipes[to][1], &byte, 1));
}

static void ask_middle(void)
{
	pass(-1, 0, NULL);
	pass(3, -1, NULL);
}

static void relay(void)
{
	pass(0, 1, NULL);
	pass(2, 3, NULL);
}

static void answer_slowly(void)
{
	pass(1, 2, overwork);
}

static __attribute__((noinline)) void touch_pages(void)
{
	size_t size = 256 << 20;
	volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long long end = now() + DELAY;

	MUST(memory);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size && (at % (64 * BLOCK) || now() < end);
	     at += BLOCK)
		memory[at] = 1;
}

static void on_usr1(int number)
{
	work(DELAY);
}

static void catch_usr1(void)
{
	signal(SIGUSR1, on_usr1);
}

static sigjmp_buf escape;

static void jump_out(int number)
{
	siglongjmp(escape, 1);
}

static void overwork_after_a_handler(void)
{
	signal(SIGUSR2, jump_out);
	if (!sigsetjmp(escape, 1))
		raise(SIGUSR2);
	overwork();
}

static void send_usr1(void)
{
	pthread_kill(victim, SIGUSR1);
}

/* They all expire just before the planted cycle, on its CPU. */
static void arm_timers(void)
{
	struct rlimit files = { 2 * STORM_TIMERS, 2 * STORM_TIMERS };
	static int timers[STORM_TIMERS];
	struct itimerspec once = {};
	long long began = now();

	MUST(setrlimit(RLIMIT_NOFILE, &files));
	for (int i = 0; i < STORM_TIMERS; i++)
		timers[i] = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	/* Setting them takes less than making them did, however slow the host. */
	start = now() + (now() - began) + 2 * SECOND;
	once.it_value = timespec_of(start + PLANTED * PERIOD - MILLISECOND / 2);
	for (int i = 0; i < STORM_TIMERS; i++)
		MUST(timerfd_settime(timers[i], TFD_TIMER_ABSTIME, &once,
				     NULL));
}

static void open_disk(void)
{
	device = MUST(open("/dev/nullb0", O_RDONLY | O_DIRECT));
}

static void read_disk(void)
{
	static char block[BLOCK] __attribute__((aligned(BLOCK)));

	MUST(pread(device, block, BLOCK, 10 * BLOCK));
}

static void nap(void)
{
	usleep(DELAY / 1000);
}

static void become_normal(void)
{
	MUST(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));
}

static void allow_slack(void)
{
	MUST(prctl(PR_SET_TIMERSLACK, DELAY));
}

static const struct planted_cause causes[] = {
	{ "hog", .helpers = { { "hog", 1, 80, EARLY, overwork } } },
	{ "inversion",
	  NULL,
	  take_lock,
	  { { "holder", 1, 10, READY, hold_briefly },
	    { "medium", 1, 30, 0, overwork } } },
	{ "pi",
	  make_lock_inherit,
	  take_lock,
	  { { "holder", 1, 10, READY, hold } } },
	{ "far-pi",
	  make_lock_inherit,
	  take_lock,
	  { { "holder", 0, 10, READY, hold } } },
	{ "peer",
	  make_pipes,
	  ask_middle,
	  { { "middle", 2, 40, READY, relay },
	    { "server", 0, 40, READY, answer_slowly } } },
	{ "faults", NULL, touch_pages },
	{ "signal", catch_usr1,
	  .helpers = { { "sender", 1, 60, EARLY, send_usr1 } } },
	/* On PREEMPT_RT the burner would keep a later timer from waking starved. */
	{ "throttle", outlast_burner,
	  .helpers = { { "burner", 1, 40, READY, burn },
		       { "starved", 1, 0, 2 * READY, burn } } },
	{ "compute", NULL, overwork },
	{ "jump", NULL, overwork_after_a_handler },
	{ "storm", arm_timers },
	{ "disk", open_disk, read_disk },
	{ "nap", NULL, nap },
	{ "slack", become_normal, allow_slack },
	{ "spinner", .helpers = { { "spinner", 1, 40, EARLY, overwork } } },
};

#define FIND(table, wanted)                                           \
	({                                                            \
		size_t at = 0;                                        \
                                                                      \
		while (strcmp((table)[at].name, wanted) != 0)         \
			if (++at == sizeof(table) / sizeof(*(table))) \
				errx(2, "what is %s?", wanted);       \
		&(table)[at];                                         \
	})

static void *help(void *argument)
{
	const struct helper *helper = argument;

	pthread_setname_np(pthread_self(), helper->name);
	pin(helper->cpu);
	if (helper->priority)
		fifo(helper->priority);
	else
		become_normal();
	sleep_until(start + PLANTED * PERIOD - helper->lead);
	helper->job();
	return NULL;
}

int main(int argc, char **argv)
{
	const struct wait_method *method;

	if (argc < 3)
		errx(2, "usage: late NAME WAIT [CAUSE...]");
	method = FIND(wait_methods, argv[2]);
	victim = pthread_self();
	pin(1);
	fifo(50);
	usleep(1000);
	work(DELAY + 2 * PERIOD);
	start = now() + 3 * PERIOD;
	for (int i = 3; i < argc; i++) {
		const struct planted_cause *cause = FIND(causes, argv[i]);

		if (cause->prepare)
			cause->prepare();
		for (const struct helper *helper = cause->helpers; helper->name;
		     helper++)
			spawn(help, (void *)helper);
	}
	prctl(PR_SET_NAME, argv[1]);

	for (int cycle = 0; cycle < cycles; cycle++) {
		method->wait(cycle);
		for (int i = 3; cycle == PLANTED && i < argc; i++)
			if (FIND(causes, argv[i])->strike)
				FIND(causes, argv[i])->strike();
		work(MILLISECOND);
	}
	work(DELAY + 2 * PERIOD);
	return 0;
}
