// SPDX-License-Identifier: MIT
#include "steps.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

static __thread unsigned long sequence;

static void log_as(pid_t tid, long count)
{
	for (; count > 0; count--, sequence++) {
		errno = EXDEV;
		rtmon_log_user_tstamp(1, sequence, tid, 0, sequence);
		require(errno == EXDEV);
	}
}

void log_sequence(long count)
{
	log_as(gettid(), count);
}

/* Slowly enough that a recorder which is running can keep up. */
static void log_at_a_pace(long thousands)
{
	while (thousands--) {
		log_sequence(1000);
		usleep(200);
	}
}

static void every_call(long unused)
{
	char name[2 * RTMON_NAME_MAX] = "";

	rtmon_span_end();
	rtmon_log_user_tstamp(0, 0, 1, 1ULL << 63, ULLONG_MAX);
	rtmon_log_user_tstamp(RTMON_EVENT_MAX, 1, 2, 3, 4);
	rtmon_log_user_tstamp(RTMON_EVENT_MAX + 1, 5, 6, 7, 8);
	rtmon_span_begin("outer");
	rtmon_span_begin("inner");
	rtmon_counter("level", -42);
	rtmon_span_end();
	rtmon_span_end();
	rtmon_span_end();
	rtmon_mark("here", 7);
	rtmon_mark(NULL, 8);
	rtmon_mark(memset(name, 'n', sizeof(name) - 1), 9);
	name[0] = 'x';
	rtmon_mark("\033[2J\xff", 10);
}

static void begin_span(long unused)
{
	rtmon_span_begin("span");
}

static void end_span(long unused)
{
	rtmon_span_end();
}

static void trigger(long unused)
{
	rtmon_trigger();
}

static void trigger_storm(long count)
{
	while (count--)
		rtmon_trigger();
}

static void pause_here(long unused)
{
	raise(SIGSTOP);
}

static void sleep_ms(long ms)
{
	usleep(ms * 1000);
}

static unsigned long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Event 2 happens between the clock in its qualifier and that in the next. */
static void log_clock(long unused)
{
	for (int i = 0; i < 2; i++)
		rtmon_log_user_tstamp(2, now_ns(), 0, 0, 0);
}

/* Logs event 3 with the CPU's number, on each CPU that it may use. */
static void visit_cpus(long unused)
{
	cpu_set_t allowed, one;

	require(!sched_getaffinity(0, sizeof(allowed), &allowed));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		require(!sched_setaffinity(0, sizeof(one), &one));
		rtmon_log_user_tstamp(3, cpu, 0, 0, 0);
	}
}

static void lock_memory(long flags)
{
	require(!mlockall((int)flags));
}

static void five_events(pid_t tid, long rounds)
{
	while (rounds--) {
		rtmon_span_begin("span");
		log_as(tid, 1);
		rtmon_mark("mark", rounds);
		rtmon_counter("counter", rounds);
		rtmon_span_end();
	}
}

static long faults_so_far(void)
{
	struct rusage usage;

	require(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_minflt + usage.ru_majflt;
}

static void count_faults(long rounds)
{
	pid_t tid = gettid();
	long before = faults_so_far();

	five_events(tid, rounds);
	printf("{\"faults\": %ld}\n", faults_so_far() - before);
}

/* Exits after 5 * @rounds events, or is killed by the first system call. */
static void log_without_kernel(long rounds)
{
	pid_t tid = gettid();

	allow_only_exit(0);
	five_events(tid, rounds);
	_exit(0);
}

static const struct program_step logging_steps[] = {
	{ "log", log_sequence },
	{ "every-call", every_call },
	{ "begin", begin_span },
	{ "end", end_span },
	{ "trigger", trigger },
	{ "triggers", trigger_storm },
	{ "paced", log_at_a_pace },
	{ "pause", pause_here },
	{ "sleep", sleep_ms },
	{ "clock", log_clock },
	{ "cpus", visit_cpus },
	{ "mlockall", lock_memory },
	{ "faults", count_faults },
	{ "no-syscalls", log_without_kernel },
	{},
};

static const struct program_step *find_step(const struct program_step *step,
					    const char *name)
{
	while (step->name && strcmp(step->name, name) != 0)
		step++;
	return step->name ? step : NULL;
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("{\"pid\": %d}\n", getpid());
	for (int i = 1; i < argc; i++) {
		char *number = argv[i], *name = strsep(&number, "=");
		const struct program_step *step =
			find_step(logging_steps, name);

		if (!strcmp(name, "exec"))
			require(!execvp(argv[i + 1], argv + i + 1));
		step = step ?: find_step(process_steps, name);
		step = step ?: find_step(sandbox_steps, name);
		step = step ?: find_step(signal_steps, name);
		if (!step)
			errx(2, "no step '%s'", name);
		step->take(number ? strtol(number, NULL, 10) : 0);
	}
	return 0;
}
