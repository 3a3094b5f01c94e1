/* SPDX-License-Identifier: MIT */
/*
 * Runs a scenario on a machine with pinned threads of fixed priority.  It keeps
 * the events that rtmond's default classes would record, and the truth of each
 * of the victim's cycles.  The CPUs take turns on one clock, so no two events
 * race: tests/unit/states has the races, but no timers and no work to finish.
 */
#ifndef TESTS_MISSES_SIMULATION_H
#define TESTS_MISSES_SIMULATION_H

#include "tests/unit/misses/scenario.h"

#define MOST_THREADS (MOST_STAGES + MOST_DELAYS + 1)
#define MOST_STEPS 8
#define NEVER (INT64_MAX / 2)

/* The log's labels. */
enum {
	NAME_LOCAL_TIMER = 1,
	NAME_RESCHEDULE,
	NAME_DEVICE,
	NAME_SLEEP_TIMER,
	NAME_TICK_TIMER,
	NAME_TIMERFD,
	NAME_POSIX_TIMER,
};

struct true_cycle {
	s64 release_ns;
	s64 start_ns;
	s64 end_ns;
	/* Queued work is served in one run, and no event shows the ends within it. */
	s64 run_end_ns;
	bool was_queued;
};

struct simulated_event {
	s64 ns;
	int cpu;
	/* These describe the moment before the event.  A mask has a bit for each thread. */
	bool in_hardirq;
	u8 runnable;
	u8 running;
	char text[80]; /* as in script.h, after the origin */
};

struct job {
	int index; /* among the first stage's releases */
	s64 release_ns;
};

enum step_kind {
	STEP_WORK,
	STEP_MASKED_WORK,
	STEP_NAP,
	STEP_LOCK,
	STEP_UNLOCK,
	STEP_POST, /* hands the job to the next stage */
	STEP_AWAIT_REPLY,
	STEP_REPLY,
	STEP_AWAIT_RELEASE,
	STEP_TAKE_JOB,
};

struct step {
	enum step_kind kind;
	s64 ns;
};

struct simulated_thread {
	struct thread_spec spec;
	const struct planted_delay *delay; /* which it exists to cause, or NULL */
	bool runnable;
	bool waiting; /* a wake-up is due when @awaited is done */
	enum step_kind awaited;
	bool has_reply;
	s64 due_ns; /* its next release, or NEVER */
	s64 last_due_ns;
	s64 nap_due_ns;
	s64 work_left_ns; /* while it is off its CPU */
	ARRAY(struct job) jobs;
	size_t jobs_taken;
	struct step steps[MOST_STEPS + 2];
	int step_count;
	int next_step;
};

struct simulated_cpu {
	int id;
	struct simulated_thread *current; /* NULL when idle */
	s64 work_end_ns;
	s64 tick_due_ns;
	s64 ipi_due_ns;
	s64 latency_ns; /* of its next interrupt */
	bool masked;
	bool in_hardirq;
};

struct simulation {
	const struct scenario *scenario;
	struct chaos *chaos;
	s64 ns; /* after the run, its end */
	struct simulated_cpu cpus[MOST_CPUS];
	/* The stages come first. */
	struct simulated_thread threads[MOST_THREADS];
	int thread_count;
	struct simulated_thread *lock_owner;
	s64 gap_from_ns; /* when a poller last stopped running, or 0 while it runs */
	ARRAY(struct simulated_event) events;
	ARRAY(struct true_cycle) cycles;
};

/* The run begins and ends between cycles. */
void simulation_run(struct simulation *sim, const struct scenario *scenario,
		    struct chaos *chaos);
void simulation_free(struct simulation *sim);

/* The rest is for the simulator's own files. */

void simulation_record(struct simulation *sim, int cpu, const char *format, ...)
	__printf(3, 4);
/* @tag is that of an event with a timer's fields. */
void simulation_record_timer(struct simulation *sim, int cpu, const char *tag,
			     int name, s64 due_ns);
/* Wakes @thread from @cpu, if it is waiting in a step of the kind @awaited. */
void simulation_wake(struct simulation *sim, int cpu,
		     struct simulated_thread *thread, enum step_kind awaited);
void simulation_timer_interrupt(struct simulation *sim, int cpu);

void workload_create(struct simulation *sim);
/* Queues the job of a thread whose timer has fired or whose device has interrupted. */
void workload_release(struct simulation *sim, struct simulated_thread *thread,
		      s64 release_ns);
/* Does the next step of a thread that is on its CPU. */
void workload_step(struct simulation *sim, struct simulated_thread *thread);

#endif
