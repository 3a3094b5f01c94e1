/* SPDX-License-Identifier: MIT */
/*
 * Scripts one CPU step by step, on a clock that the steps advance, and asks `why`
 * about the log.  Only a wake-up and an interrupt take time by themselves.
 */
#ifndef TESTS_LOOPS_MACHINE_H
#define TESTS_LOOPS_MACHINE_H

#include "tests/unit/misses/ask.h"
#include "tests/unit/scene.h"

/* Their names are these in lower case.  The first four are real-time threads. */
enum thread_id { IDLE, VICTIM = 10, FEEDER, HOG, RIVAL, NORMAL, END_OF_TIDS };

enum { LOCAL_TIMER = 1, SLEEP_TIMER, CARD, DISK };

/* The fields of a WAIT event on x86-64. */
#define SLEEP_UNTIL "nr=230 args=1,1,0"
#define SLEEP_FOR "nr=35 args=0,0,0"
#define POLL "nr=7 args=0,1,0"
#define IOCTL "nr=16 args=3,0,0"
#define YIELD "nr=24 args=0,0,0"
#define FUTEX_AT(address) "nr=202 args=" address ",137,0"

struct machine {
	s64 ns;
	s64 wakeup_ns; /* from an interrupt's entry to its exit, if it wakes a thread */
	enum thread_id current;
	u8 prios[END_OF_TIDS]; /* the kernel's: lower runs first */
	struct reply reply; /* to the last machine_ask() */
};

extern struct machine machine;

/* A suite's init and fini. */
void machine_init(void);
void machine_fini(void);

/* Begins a log, in place of any earlier one.  @facts are lines of a script. */
void machine_boot(const char *facts);
/* Likewise, but the log does not say in what state its threads begin. */
void machine_boot_snapshot(enum thread_id current);
/* Adds an event, as in script.h after the origin. */
void machine_record(const char *format, ...) __printf(1, 2);
void machine_interrupt(int label, s64 ns);
void machine_wake(enum thread_id thread);
/* The interrupt @label is due at @ns, and comes then unless the clock is past that. */
void machine_wake_by(enum thread_id thread, int label, s64 ns);
/* Leaves the current thread in @state, and runs @next for @ns. */
void machine_switch(const char *state, enum thread_id next, s64 ns);
/* Runs @thread for @ns.  Any current thread stays ready. */
void machine_run(enum thread_id thread, s64 ns);
/* The current thread sleeps in @call, which may be NULL, and the CPU idles. */
void machine_sleep(const char *call);
/* The current thread wakes @thread, and gets the CPU back after @ns. */
void machine_preempt(enum thread_id thread, s64 ns);
/* A whole cycle of the victim, on an absolute sleep. */
void machine_cycle(s64 release_ns, s64 work_ns);
/* Such cycles at each millisecond from @first to @last. */
void machine_cycles(int first, int last, s64 work_ns);
/* The log ends shortly after the last step. */
void machine_halt(void);

/* Halts the machine if need be, and runs `rtview why` with @options. */
void machine_ask(const char *options);

/* These are about the first answer, and the first thread of the ranking. */
#define ANSWER(key) ask_number(machine.reply.json, key)
#define RANKED(key) \
	ask_number(ask_member(machine.reply.json, "threads") + 1, key)

#define expect_that(condition)                         \
	cr_expect(condition, "%s\n%s\n%s", #condition, \
		  machine.reply.answers.at->verdict,   \
		  ask_member(machine.reply.json, "threads"))
#define expect_healthy() expect_that(ANSWER("unusual") == JSON_FALSE)
#define expect_late_at(ns) \
	expect_that(ANSWER("unusual") == JSON_TRUE && ANSWER("from_ns") == (ns))
#define expect_cause(cause) expect_that(machine_says("cause", cause))

/* Whether the JSON of the first answer's @key holds @words. */
bool machine_says(const char *key, const char *words);

#endif
