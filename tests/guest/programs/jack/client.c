// SPDX-License-Identifier: MIT
/*
 * Usage: jack-client WORK DELAY
 * A JACK client whose callback computes for WORK microseconds, and is once kept waiting
 * for DELAY by a hog.  It prints the release, start and end of each callback.
 */
#include <jack/jack.h>
#include <limits.h>
#include <semaphore.h>
#include <sys/mman.h>

#include "../cpu_time.h"

#define CYCLES 300
#define LATE_CYCLE 170

static long long period, work, delay, starts[CYCLES], ends[CYCLES];
static _Atomic int count;

/* A result other than 0 ends the callbacks. */
static int process(jack_nframes_t frames, void *done)
{
	starts[count] = now();
	compute(work);
	ends[count] = now();
	if (++count < CYCLES)
		return 0;
	sem_post(done);
	return 1;
}

/* It outranks the callback but not the server, whose timer so keeps its phase. */
static void *run_hog(void *unused)
{
	long long release;

	pthread_setname_np(pthread_self(), "hog");
	fifo(68);
	sleep_for(LATE_CYCLE * period);
	release = starts[count - 1] + 3 * period;
	sleep_until(release - period / 4);
	spin_until(release + delay);
	pause();
	return NULL;
}

/*
 * A client is not told when the server's timer was due, so the callback that began earliest
 * in its period stands for a cycle with no latency.  libjack runs its first cycle untimed,
 * without the callback.
 */
static void print_cycles(void)
{
	long long first = LLONG_MAX;

	for (int i = 0; i < count; i++)
		if (starts[i] - i * period < first)
			first = starts[i] - i * period;
	printf("{\"untimed\": 1, \"cycles\": [");
	for (int i = 0; i < count; i++)
		printf("%s\n[%lld, %lld, %lld]", i ? "," : "",
		       first + i * period, starts[i], ends[i]);
	printf("]}\n");
}

int main(int argc, char **argv)
{
	jack_client_t *client;
	sem_t done;

	if (argc != 3)
		errx(2, "usage: jack-client WORK DELAY");
	work = atoi(argv[1]) * MICROSECOND;
	delay = atoi(argv[2]) * MICROSECOND;
	client = jack_client_open("client", JackNoStartServer, NULL);
	if (!client)
		errx(1, "cannot reach jackd");
	period = jack_get_buffer_size(client) * SECOND /
		 jack_get_sample_rate(client);
	sem_init(&done, 0, 0);
	jack_set_process_callback(client, process, &done);
	spawn(run_hog, NULL);
	MUST(mlockall(MCL_CURRENT));
	if (jack_activate(client))
		errx(1, "cannot activate the client");
	sem_wait(&done);
	/* The callback's thread is still deactivating the client. */
	sleep_for(20 * MILLISECOND);
	jack_client_close(client);
	print_cycles();
	return 0;
}
