// SPDX-License-Identifier: MIT
/*
 * Usage: pipeline [WORD...]
 * Three threads on CPU 0 pass on a sample each millisecond: sensor, filter and actuator.
 * The first marks "sample" and the last marks "output", both with the sample's number.
 * The table of words says what else happens.  Each cycle's times by the program's own
 * clock go to the file $TIMES, as JSON.
 */
#include <fcntl.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "../kmod/badcard.h"
#include "workload.h"

#define MICROSECOND 1000LL
#define PERIOD MILLISECOND
#define DEADLINE (500 * MICROSECOND)
#define WORK (20 * MICROSECOND)
#define LEAD (100 * MICROSECOND)
#define DELAY (700 * MICROSECOND)
#define LONG_DELAY (2150 * MICROSECOND)
#define SHORT_RUN 600
#define LONG_RUN 1800
#define LONGEST_RUN 6000
#define CAPTURE_EVERY 100
#define CAPTURE_SIZE (2 << 20)
#define PAGE 4096
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static bool has_masked, has_checksum, has_logger, has_backlog, has_capture;
static bool is_demoted, is_locked, is_reversed, is_long, is_longest;

static const struct {
	const char *word;
	bool *flag;
} words[] = {
	/* netmgr masks interrupts over a release, six times at even intervals. */
	{ "masked", &has_masked },
	/* It runs kernel code instead, which only a preemptible kernel can leave. */
	{ "checksum", &has_checksum },
	/* logger outranks the filter, and delays it four times at uneven intervals. */
	{ "logger", &has_logger },
	/* Each of those delays is so long that three samples queue up. */
	{ "backlog", &has_backlog },
	/* logger has the lowest priority. */
	{ "demoted", &is_demoted },
	/* The filter writes to new memory in every 100th cycle. */
	{ "capture", &has_capture },
	/* The program calls mlockall(). */
	{ "locked", &is_locked },
	/* The actuator serves a backlog newest first. */
	{ "reversed", &is_reversed },
	/* The run lasts for 1.8 s or 6 s, and not for 0.6 s. */
	{ "long", &is_long },
	{ "longest", &is_longest },
};

static struct {
	long long start, sample, output;
} times[LONGEST_RUN];

static int cycles;
static long long first_release;
static sem_t sampled, filtered;
static pthread_barrier_t ready;
static char *captures;

static long long release_of(int cycle)
{
	return first_release + cycle * PERIOD;
}

static void sleep_until(long long ns)
{
	struct timespec time = { ns / SECOND, ns % SECOND };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static void spin_until(long long ns)
{
	while (now() < ns)
		PASS_TIME();
}

static void become(const char *name, int priority)
{
	MUST(prctl(PR_SET_NAME, name));
	rtmon_mark("ready", 0);
	pthread_barrier_wait(&ready);
	fifo(priority);
}

/* An exit would delay the later stages, so each thread lasts as long as the process. */
static void *linger(void)
{
	sleep_until(release_of(cycles) + SECOND);
	return NULL;
}

static void *sense(void *unused)
{
	become("sensor", 80);
	for (int cycle = 0; cycle < cycles; cycle++) {
		sleep_until(release_of(cycle));
		times[cycle].start = now();
		rtmon_mark("sample", cycle);
		times[cycle].sample = now();
		spin_until(now() + WORK);
		sem_post(&sampled);
	}
	return linger();
}

static void capture(int number)
{
	volatile char *buffer = captures + (size_t)number * CAPTURE_SIZE;

	for (size_t at = 0; at < CAPTURE_SIZE; at += PAGE)
		buffer[at] = 1;
}

static void *filter(void *unused)
{
	become("filter", 70);
	for (int cycle = 0; cycle < cycles; cycle++) {
		sem_wait(&sampled);
		if (has_capture && cycle % CAPTURE_EVERY == CAPTURE_EVERY / 2)
			capture(cycle / CAPTURE_EVERY);
		spin_until(now() + 2 * WORK);
		sem_post(&filtered);
	}
	sem_wait(&sampled);
	return NULL;
}

static void output(int cycle)
{
	spin_until(now() + WORK);
	if (now() - release_of(cycle) > DEADLINE)
		rtmon_trigger();
	rtmon_mark("output", cycle);
	times[cycle].output = now();
}

static void *actuate(void *unused)
{
	become("actuator", 60);
	for (int done = 0, taken; done < cycles; done = taken) {
		sem_wait(&filtered);
		taken = done + 1;
		while (is_reversed && !sem_trywait(&filtered))
			taken++;
		for (int cycle = taken - 1; cycle >= done; cycle--)
			output(cycle);
	}
	sem_wait(&filtered);
	return NULL;
}

static void *manage_network(void *unused)
{
	struct badcard_request request = { has_masked ? BADCARD_POLL_FIFO :
							BADCARD_CHECKSUM_FLASH,
					   LEAD + DELAY };
	int card = MUST(open("/dev/badcard", O_RDWR));

	become("netmgr", 10);
	for (int cycle = cycles / 12; cycle < cycles; cycle += cycles / 6) {
		sleep_until(release_of(cycle) - LEAD);
		MUST(ioctl(card, BADCARD_RUN, &request));
	}
	return linger();
}

static void *log_data(void *unused)
{
	static const int percents[] = { 12, 19, 52, 95 };

	become("logger", is_demoted ? 5 : 75);
	for (size_t i = 0; i < COUNT(percents); i++) {
		long long release = release_of(cycles * percents[i] / 100);

		sleep_until(release - LEAD);
		spin_until(release + (has_backlog ? LONG_DELAY : DELAY));
	}
	return linger();
}

static void obey(const char *word)
{
	for (size_t i = 0; i < COUNT(words); i++) {
		if (!strcmp(words[i].word, word)) {
			*words[i].flag = true;
			return;
		}
	}
	errx(2, "unknown word '%s'", word);
}

static void prepare_memory(void)
{
	MUST(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	use_small_stacks();
	memset(times, 0, sizeof(times));
	if (has_capture)
		captures = (char *)MUST(mmap(
			NULL, (size_t)cycles / CAPTURE_EVERY * CAPTURE_SIZE,
			PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			0));
	if (is_locked)
		MUST(mlockall(MCL_CURRENT | MCL_FUTURE));
}

static void run(void)
{
	bool has_netmgr = has_masked || has_checksum;

	sem_init(&sampled, false, 0);
	sem_init(&filtered, false, 0);
	pthread_barrier_init(&ready, NULL, 4 + has_netmgr + has_logger);
	spawn(sense, NULL);
	spawn(filter, NULL);
	spawn(actuate, NULL);
	if (has_netmgr)
		spawn(manage_network, NULL);
	if (has_logger)
		spawn(log_data, NULL);
	first_release = now() + 50 * MILLISECOND;
	pthread_barrier_wait(&ready);
	sleep_until(release_of(cycles));
}

static void report(const char *path)
{
	FILE *file = fopen(path, "w");
	int missed = 0;

	if (!file)
		err(1, "%s", path);
	for (int i = 0; i < cycles; i++) {
		long long release = release_of(i);

		missed += times[i].output - release > DEADLINE;
		fprintf(file,
			"{\"release\": %lld, \"start\": %lld, \"sample\": %lld, "
			"\"output\": %lld}\n",
			release, times[i].start - release,
			times[i].sample - release, times[i].output - release);
	}
	MUST(fclose(file));
	printf("pipeline: %d of %d outputs were late\n", missed, cycles);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		obey(argv[i]);
	cycles = is_longest ? LONGEST_RUN : is_long ? LONG_RUN : SHORT_RUN;
	pin(0);
	prepare_memory();
	run();
	report(getenv("TIMES") ?: "/dev/null");
	return 0;
}
