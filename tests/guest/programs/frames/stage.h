/* SPDX-License-Identifier: MIT */
/* What the script and its activities share, as threads or as processes. */
#ifndef GUEST_FRAMES_STAGE_H
#define GUEST_FRAMES_STAGE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/frs.h>

#include "tests/guest/programs/workload.h"

#define ACTORS 4
#define SCHEDULERS 2
#define FIRST_CPU 1 /* the script has CPU 0 */
#define TRACE_SIZE 4096
#define NAP_MS 300

enum doing { UNBORN, IDLING, YIELDING, WORKING, SPINNING, BLOCKED, GONE };

/*
 * An activity, named by a capital.  It adds that to its scheduler's trace when a
 * job begins, and the small letter just before it yields.
 */
struct actor {
	char plan[16]; /* a letter for each job; see do_job() */
	int scheduler;
	pid_t tid;
	pthread_t thread;
	int pipe[2];
	atomic_int doing;
	atomic_bool may_join, is_freed;
	atomic_long spins;
	long spins_at_tick;
	atomic_int dequeues, farewells; /* signals that it got */
};

struct trace {
	atomic_int length;
	int seen;
	_Atomic char text[TRACE_SIZE];
};

extern struct stage {
	bool forks;
	struct actor actors[ACTORS];
	frs_t *schedulers[SCHEDULERS];
	int current; /* the scheduler that words apply to */
	struct trace traces[SCHEDULERS];
	atomic_int underrun_signals, overrun_signals;
} * stage;

/* There is no limit but the suite's: the machine may be very slow. */
#define AWAIT(condition)     \
	while (!(condition)) \
	usleep(2000)

#define CHECK(condition, ...) ((condition) ? (void)0 : errx(1, __VA_ARGS__))

#define for_each_actor(actor)                     \
	for (struct actor *actor = stage->actors; \
	     actor < stage->actors + ACTORS; actor++)

struct word {
	const char *name; /* NULL ends a list */
	void (*obey)(char **args);
};

extern const struct word deeds[], checks[];

struct actor *actor_named(char name);
void actor_spawn(struct actor *actor);
void actor_free(struct actor *actor);
/* Asleep in the library, until its next dispatch. */
bool actor_is_parked(const struct actor *actor);
/* Returns once it can go no further by itself. */
void actor_settle(const struct actor *actor);
void actor_await_gone(const struct actor *actor);

static inline frs_t *current(void)
{
	return stage->schedulers[stage->current];
}

static inline int number(const char *text)
{
	return text ? (int)strtol(text, NULL, 10) : 0;
}

static inline struct actor *cast(const char *name)
{
	struct actor *actor = actor_named(*name);

	if (!actor->tid)
		actor_spawn(actor);
	return actor;
}

#endif
