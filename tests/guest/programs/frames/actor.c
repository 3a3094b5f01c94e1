// SPDX-License-Identifier: MIT
/* The activities of a script. */
#include <ctype.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/guest/programs/frames/stage.h"

static __thread struct actor *self;

struct actor *actor_named(char name)
{
	CHECK(name >= 'A' && name < 'A' + ACTORS, "no actor %c", name);
	return &stage->actors[name - 'A'];
}

static char name_of(const struct actor *actor)
{
	return (char)('A' + (actor - stage->actors));
}

void actor_free(struct actor *actor)
{
	if (actor->doing == SPINNING)
		actor->is_freed = true;
	else
		MUST(write(actor->pipe[1], "", 1));
}

static void trace(int letter)
{
	struct trace *trace = &stage->traces[self->scheduler];
	int at = trace->length;

	if (at < TRACE_SIZE - 1)
		trace->text[trace->length++] = (char)letter;
}

static void spin(void)
{
	self->is_freed = false;
	self->doing = SPINNING;
	while (!self->is_freed) {
		self->spins++;
		relax();
	}
}

/* None of these may see EINTR, however often a frame ends. */
static void block(char how)
{
	struct timespec nap = { .tv_nsec = NAP_MS * MILLISECOND };
	struct pollfd input = { self->pipe[0], POLLIN };
	long long began = now();
	char byte;

	self->doing = BLOCKED;
	if (how == 'n') {
		MUST(nanosleep(&nap, NULL));
		CHECK(now() - began >= nap.tv_nsec, "the nap was cut short");
		return;
	}
	if (how == 'p')
		CHECK(MUST(poll(&input, 1, 1000000)) == 1, "poll timed out");
	if (how == 'q')
		CHECK(MUST(ppoll(&input, 1, NULL, NULL)) == 1, "no input");
	CHECK(MUST(read(input.fd, &byte, 1)) == 1, "no input");
}

static bool is_realtime(pid_t tid)
{
	return (sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK) == SCHED_FIFO;
}

static void do_job(char job)
{
	switch (job) {
	case 's':
		spin();
		break;
	case 'b':
	case 'n':
	case 'p':
	case 'q':
		block(job);
		break;
	case 'f':
		actor_free(actor_named('A'));
		break;
	case 'r':
		CHECK(is_realtime(0), "%c is not real-time", name_of(self));
		break;
	case 'd':
		MUST(frs_destroy(stage->schedulers[self->scheduler]));
		break;
	case 'x':
		self->doing = UNBORN;
		pthread_exit(NULL);
	case 'e':
		self->doing = UNBORN;
		execlp("sleep", "sleep", "1000", NULL);
		err(1, "sleep");
	default:
		break;
	}
}

static void count_signal(int signal)
{
	if (signal == SIGRTMIN)
		self->farewells++;
	else
		self->dequeues++;
}

static void work(void)
{
	const char *plan = self->plan;

	do {
		CHECK(sched_getcpu() == FIRST_CPU + self->scheduler,
		      "%c is on the wrong CPU", name_of(self));
		self->doing = WORKING;
		trace(name_of(self));
		if (*plan)
			do_job(*plan++);
		self->doing = YIELDING;
		trace(tolower(name_of(self)));
	} while (!frs_yield());
}

static void *act(void *actor)
{
	self = actor;
	prctl(PR_SET_NAME, (char[]){ name_of(self), 0 });
	signal(SIGRTMIN, count_signal);
	signal(SIGHUP, count_signal);
	/* A fault that slept would look like a blocked activity. */
	MUST(mlockall(MCL_CURRENT | MCL_FUTURE));
	self->tid = gettid();
	self->doing = IDLING;
	AWAIT(self->may_join);
	self->doing = YIELDING;
	if (!frs_join(stage->schedulers[self->scheduler]))
		work();
	CHECK(errno == ECANCELED, "%c left with errno %d", name_of(self),
	      errno);
	self->doing = GONE;
	for (;;)
		pause();
}

void actor_spawn(struct actor *actor)
{
	pthread_attr_t small_stack;

	actor->scheduler = stage->current;
	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, 128 << 10);
	if (!stage->forks)
		CHECK(!pthread_create(&actor->thread, &small_stack, act, actor),
		      "no thread");
	else if (!MUST(fork()))
		act(actor);
	AWAIT(actor->doing == IDLING);
}

/* Returns the call in which it sleeps, with its second argument; or -1. */
static long call_of(const struct actor *actor, unsigned long *second)
{
	char path[48], text[256] = "", *at;
	long number;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/syscall", actor->tid);
	fd = MUST(open(path, O_RDONLY));
	MUST(read(fd, text, sizeof(text) - 1));
	close(fd);
	number = strtol(text, &at, 10);
	if (at == text)
		return -1;
	strtoul(at, &at, 16);
	*second = strtoul(at, NULL, 16);
	return number;
}

bool actor_is_parked(const struct actor *actor)
{
	unsigned long operation;

	return call_of(actor, &operation) == SYS_futex &&
	       operation == FUTEX_WAIT_BITSET;
}

/* Then those before it are asleep, and those after it must wait. */
static bool is_behind_a_spinner(const struct actor *waiter)
{
	for_each_actor(actor) {
		long spins = actor->spins;

		if (actor->doing != SPINNING ||
		    actor->scheduler != waiter->scheduler ||
		    !is_realtime(actor->tid))
			continue;
		usleep(1000);
		if (actor->spins != spins)
			return true;
	}
	return false;
}

static bool is_settled(const struct actor *actor)
{
	unsigned long unused;

	switch ((enum doing)actor->doing) {
	case WORKING:
		return false;
	case YIELDING:
		return actor_is_parked(actor) || is_behind_a_spinner(actor);
	case BLOCKED:
		return call_of(actor, &unused) >= 0;
	default:
		return true;
	}
}

void actor_settle(const struct actor *actor)
{
	AWAIT(is_settled(actor));
}

/* The library must have done this unasked, if the actor is still at its job. */
void actor_await_gone(const struct actor *actor)
{
	cpu_set_t cpus;

	AWAIT(MUST(sched_getscheduler(actor->tid)) == SCHED_OTHER);
	MUST(sched_getaffinity(actor->tid, sizeof(cpus), &cpus));
	CHECK(CPU_COUNT(&cpus) == 1 && CPU_ISSET(0, &cpus),
	      "%c has not got its affinity back", name_of(actor));
}
