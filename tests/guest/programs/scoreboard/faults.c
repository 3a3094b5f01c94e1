// SPDX-License-Identifier: MIT
/*
 * The delays that can be planted.  A fault is written NAME:DELAY[@CYCLE], with the delay
 * in microseconds.  The table at the end has the names.
 */
#include <semaphore.h>

#include "scoreboard.h"

#define DEFAULT_CYCLE 170

struct fault_kind {
	const char *name;
	/* The stage calls this in the middle of its work, in the fault's cycle. */
	void (*inject)(long long delay);
	enum stage stage;
	/* A thread of its own runs this, with the fault as its argument. */
	void *(*run)(void *fault);
	const char *thread;
	int priority;
};

struct fault {
	const struct fault_kind *kind;
	long long delay;
	int cycle;
};

static struct fault faults[8];
static size_t fault_count;
static pthread_t loop_thread;
static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t lock_taken;
static long long handler_delay;

static const struct fault *begin(void *argument)
{
	const struct fault *fault = argument;

	become(fault->kind->thread, fault->kind->priority);
	return fault;
}

/* Returns the release of the fault's cycle, or of one near it, while it is still to come. */
static long long await_release(const struct fault *fault)
{
	sleep_until(first_release + fault->cycle * period - period / 4);
	/* A poller has no releases. */
	if (!next_release)
		return now();
	while (next_release < now() + 20 * MICROSECOND)
		sleep_for(work);
	return next_release;
}

static void *delay_start(void *argument)
{
	const struct fault *fault = begin(argument);

	spin_until(await_release(fault) + fault->delay);
	rest();
}

static void *preempt_work(void *argument)
{
	const struct fault *fault = begin(argument);

	sleep_until(await_release(fault) + work * 3 / 4);
	compute(fault->delay);
	rest();
}

/* It runs between the loop's cycles, except once, when it runs on into one. */
static void *run_periodic_hog(void *argument)
{
	const struct fault *fault = begin(argument);

	for (int cycle = 0;; cycle += 2) {
		long long release = first_release + cycle * period;

		sleep_until(release - period / 4);
		if (cycle / 2 == fault->cycle / 2)
			spin_until(release + fault->delay);
		else
			compute(period / 8);
	}
	return NULL;
}

/* This is no fault: it preempts every cycle, at a phase that drifts. */
static void *run_faster_loop(void *argument)
{
	const struct fault *fault = begin(argument);

	for (long long release = first_release - period;;
	     release += period * 27 / 100) {
		sleep_until(release);
		compute(fault->delay);
	}
	return NULL;
}

static void *hold_lock(void *argument)
{
	const struct fault *fault = begin(argument);
	long long release = await_release(fault);

	pthread_mutex_lock(&state_lock);
	spin_until(release + work / 2 + fault->delay);
	pthread_mutex_unlock(&state_lock);
	rest();
}

static void *preempt_holder(void *argument)
{
	const struct fault *fault = argument;

	become("medium", fault->kind->priority + 10);
	sem_wait(&lock_taken);
	spin_until(next_release + work / 2 + fault->delay);
	rest();
}

static void *invert_priorities(void *argument)
{
	const struct fault *fault = begin(argument);

	sem_init(&lock_taken, 0, 0);
	spawn(preempt_holder, argument);
	await_release(fault);
	pthread_mutex_lock(&state_lock);
	sem_post(&lock_taken);
	pthread_mutex_unlock(&state_lock);
	rest();
}

static void on_usr1(int number)
{
	compute(handler_delay);
}

static void send_signal(const struct fault *fault, long long after_release)
{
	handler_delay = fault->delay;
	signal(SIGUSR1, on_usr1);
	sleep_until(await_release(fault) + after_release);
	pthread_kill(loop_thread, SIGUSR1);
}

static void *signal_work(void *argument)
{
	send_signal(begin(argument), work / 2);
	rest();
}

static void *signal_sleep(void *argument)
{
	send_signal(begin(argument), -30 * MICROSECOND);
	rest();
}

static const struct fault_kind fault_kinds[] = {
	{ "compute", compute, STAGE_LOOP },
	{ "nap", sleep_for, STAGE_LOOP },
	{ "slow-source", compute, STAGE_SOURCE },
	{ "slow-filter", compute, STAGE_FILTER },
	{ "slow-server", compute, STAGE_SERVER },
	/* A hog outranks the loop, and a top hog also outranks the stages before it. */
	{ "hog", .run = delay_start, "hog", 55 },
	{ "top-hog", .run = delay_start, "hog", 80 },
	{ "mid-work-hog", .run = preempt_work, "hog", 55 },
	{ "periodic-hog", .run = run_periodic_hog, "mixer", 80 },
	{ "faster-loop", .run = run_faster_loop, "faster", 80 },
	{ "lock", .run = hold_lock, "holder", 30 },
	{ "pi-lock", .run = hold_lock, "holder", 30 },
	{ "inversion", .run = invert_priorities, "holder", 30 },
	{ "signal", .run = signal_work, "sender", 80 },
	{ "early-signal", .run = signal_sleep, "sender", 80 },
};

static void inherit_priorities(void)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&state_lock, &attributes);
}

static const struct fault_kind *find_kind(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(fault_kinds); i++)
		if (!strcmp(fault_kinds[i].name, name))
			return &fault_kinds[i];
	errx(2, "there is no fault '%s'", name);
}

void faults_add(const char *text)
{
	int delay, cycle = DEFAULT_CYCLE;
	char name[32];

	if (sscanf(text, "%31[^:]:%d@%d", name, &delay, &cycle) < 2)
		errx(2, "'%s' is neither a trait nor NAME:DELAY[@CYCLE]", text);
	if (fault_count == COUNT_OF(faults))
		errx(2, "too many faults");
	if (!strcmp(name, "pi-lock"))
		inherit_priorities();
	faults[fault_count++] =
		(struct fault){ find_kind(name), delay * MICROSECOND, cycle };
}

/* The loop's thread calls this. */
void faults_start(void)
{
	loop_thread = pthread_self();
	for (size_t i = 0; i < fault_count; i++)
		if (faults[i].kind->run)
			spawn(faults[i].kind->run, &faults[i]);
}

void faults_inject(enum stage stage, int cycle)
{
	if (stage == STAGE_LOOP) {
		pthread_mutex_lock(&state_lock);
		pthread_mutex_unlock(&state_lock);
	}
	for (const struct fault *fault = faults; fault < faults + fault_count;
	     fault++)
		if (fault->kind->inject && fault->kind->stage == stage &&
		    fault->cycle == cycle)
			fault->kind->inject(fault->delay);
}
