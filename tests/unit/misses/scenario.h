/* SPDX-License-Identifier: MIT */
/* A loop, the machine that it runs on, and the delays that are planted in it. */
#ifndef TESTS_MISSES_SCENARIO_H
#define TESTS_MISSES_SCENARIO_H

#include "tests/unit/chaos.h"
#include "viewer/text/text.h"

#define US NSEC_PER_USEC
#define MS NSEC_PER_MSEC

#define MOST_CPUS 3
#define MOST_STAGES 3
#define MOST_DELAYS 3
#define SHORTEST_DELAY_NS (100 * US)
#define NORMAL_PRIO 120

/* Consecutive seeds take these in turn, so that a few seeds try them all. */
enum loop_shape {
	SHAPE_ABSOLUTE,
	SHAPE_RELATIVE,
	SHAPE_INTERVAL_TIMER,
	SHAPE_INTERRUPT,
	SHAPE_THREADED_INTERRUPT,
	SHAPE_PIPELINE,
	SHAPE_REQUEST,
	SHAPE_POLLER,
	LOOP_SHAPES
};

/* What a thread waits for between its cycles. */
enum release_source {
	SOURCE_ABSOLUTE, /* it catches up after an overrun */
	SOURCE_SKIPPING, /* it skips the periods that are past, as cyclictest does */
	SOURCE_RELATIVE,
	SOURCE_TIMERFD,
	SOURCE_POSIX_TIMER,
	SOURCE_DEVICE, /* each interrupt queues one sample */
	SOURCE_THREAD,
};

/* How a thread waits for a device or for another thread. */
enum channel {
	CHANNEL_READ,
	CHANNEL_POLL,
	CHANNEL_SEMAPHORE,
	CHANNEL_CONDITION,
};

enum delay_kind {
	DELAY_HOG_BEFORE,
	DELAY_HOG_WITHIN,
	DELAY_MASKED,
	DELAY_COMPUTING,
	DELAY_LOCK,
	DELAY_NAP,
	DELAY_KINDS
};

struct thread_spec {
	const char *comm;
	u32 tid;
	int cpu;
	int prio; /* the kernel's: lower runs first */
	bool kernel;
	enum release_source source;
	enum channel channel;
	s64 work_ns;
};

struct planted_delay {
	enum delay_kind kind;
	int release; /* which of the first stage's releases it meets */
	int stage;
	int holder_cpu;
	s64 ns;
};

struct scenario {
	enum loop_shape shape;
	int cpu_count;
	int cycles; /* the run goes on until so many are done and all is quiet */
	s64 period_ns;
	s64 jitter_ns; /* of each stage's work, and of a device */
	bool has_idle_states;
	bool sets_past_timers; /* Linux 7.3 does not */
	bool has_namesake; /* a normal thread has the victim's name */
	/* Each stage feeds the next.  For a request, the second is the server. */
	struct thread_spec stages[MOST_STAGES];
	int stage_count;
	int victim;
	struct planted_delay delays[MOST_DELAYS];
	int delay_count;
};

/* Both ends are included. */
static inline s64 draw_between(struct chaos *chaos, s64 least, s64 most)
{
	return least + (s64)chaos_below(chaos, MAX(most - least, 0) + 1);
}

static inline bool draw_one_in(struct chaos *chaos, u64 count)
{
	return !chaos_below(chaos, count);
}

void scenario_draw(struct scenario *scenario, enum loop_shape shape,
		   struct chaos *chaos);
void scenario_describe(const struct scenario *scenario, struct text *out);

#endif
