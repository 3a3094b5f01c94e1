// SPDX-License-Identifier: MIT
/*
 * Steps that log from signal handlers.  A name in a forbidden page raises a
 * signal at a sure place: in the middle of a record.
 */
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "steps.h"

static char *forbidden;
static volatile long remaining, handled;
static sigjmp_buf escape;

static void handle(int signal, void (*handler)(int), int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	require(!sigaction(signal, &action, NULL));
}

static void forbid(void (*handler)(int))
{
	forbidden =
		mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(forbidden != MAP_FAILED);
	memcpy(forbidden, "nested", sizeof("nested"));
	mprotect(forbidden, 1, PROT_NONE);
	handle(SIGSEGV, handler, SA_NODEFER);
}

static void go_deeper(int signal)
{
	if (--remaining)
		rtmon_mark(forbidden, remaining);
	mprotect(forbidden, 1, PROT_READ);
}

/* Makes @depth marks, each from a handler that interrupts the one before. */
static void nest(long depth)
{
	remaining = depth;
	forbid(go_deeper);
	rtmon_mark(forbidden, depth);
}

static void trigger_at_bottom(int signal)
{
	if (--remaining)
		rtmon_mark(forbidden, remaining);
	else
		rtmon_trigger();
	mprotect(forbidden, 1, PROT_READ);
}

/* Triggers from inside @depth marks that interrupt each other. */
static void nest_trigger(long depth)
{
	remaining = depth;
	forbid(trigger_at_bottom);
	rtmon_mark(forbidden, depth);
}

static void flood_and_allow(int signal)
{
	log_sequence(remaining);
	mprotect(forbidden, 1, PROT_READ);
}

static void flood_inside(long events)
{
	remaining = events;
	forbid(flood_and_allow);
	rtmon_mark(forbidden, 0);
}

static void jump_out(int signal)
{
	siglongjmp(escape, 1);
}

static void abandon(long times)
{
	remaining = times;
	forbid(jump_out);
	sigsetjmp(escape, 1);
	if (remaining--)
		rtmon_mark(forbidden, 0);
}

static void fault_inside(long unused)
{
	forbid(SIG_DFL);
	rtmon_mark(forbidden, 0);
}

static void log_tick(int signal)
{
	rtmon_span_begin("tick");
	rtmon_span_end();
	handled++;
}

static void storm(long signals)
{
	struct itimerval often = { { 0, 50 }, { 0, 50 } }, never = {};
	long events = 0;

	handle(SIGALRM, log_tick, 0);
	setitimer(ITIMER_REAL, &often, NULL);
	for (; handled < signals; events += 100)
		log_sequence(100);
	setitimer(ITIMER_REAL, &never, NULL);
	signal(SIGALRM, SIG_IGN);
	printf("{\"produced\": %ld}\n", events + 2 * handled);
}

static void log_one(int signal)
{
	log_sequence(1);
}

/* Logs from a handler with @size bytes of stack beyond the kernel's frame. */
static void small_stack(long size)
{
	size_t guard = getpagesize();
	stack_t stack = { .ss_size = sysconf(_SC_MINSIGSTKSZ) + size };
	char *memory = mmap(NULL, guard + stack.ss_size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(memory != MAP_FAILED && !mprotect(memory, guard, PROT_NONE));
	stack.ss_sp = memory + guard;
	require(!sigaltstack(&stack, NULL));
	handle(SIGUSR1, log_one, SA_ONSTACK);
	raise(SIGUSR1);
}

const struct program_step signal_steps[] = {
	{ "nest", nest },
	{ "nest-trigger", nest_trigger },
	{ "flood-inside", flood_inside },
	{ "abandon", abandon },
	{ "fault-inside", fault_inside },
	{ "storm", storm },
	{ "small-stack", small_stack },
	{},
};
