// SPDX-License-Identifier: MIT
/*
 * A flight simulator on two CPUs, under the frame scheduler.  An autopilot climbs
 * to 1200 m.  Once, the terrain takes too long to load, and overruns its frame.
 *
 *	minor frame	0		1		2		3
 *	master		dynamics	dynamics	dynamics	dynamics
 *			autopilot			autopilot
 *	slave		altimeter	terrain		altimeter	display...
 *
 *	cc simulator.c -lfrs -lm -D_GNU_SOURCE -o simulator
 *	sudo rtmond -- ./simulator [MASTER'S-CPU SLAVE'S-CPU]
 *	rtview why rtmon.rtm
 */
#include <err.h>
#include <math.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/frs.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define MINOR_US 25000
#define MINORS 4
#define MAJORS 30
#define STEP_S 0.25 /* of flight in a minor frame: ten times as fast as life */
#define SPEED 120.0 /* m/s */
#define TARGET 1200.0 /* m */
#define SLOW_TILE 15

/* Each has one writer, so no activity ever waits for another. */
static _Atomic double altitude = 1000, climb_rate, distance, elevator;
static _Atomic double measured_altitude = 1000, ground;

static sem_t enqueued, landed;
static volatile sig_atomic_t overruns, underruns;

/* Stands in for the cost of a real model. */
static void compute_for(long microseconds)
{
	struct timespec from, to;

	clock_gettime(CLOCK_MONOTONIC, &from);
	do
		clock_gettime(CLOCK_MONOTONIC, &to);
	while ((to.tv_sec - from.tv_sec) * 1000000 +
		       (to.tv_nsec - from.tv_nsec) / 1000 <
	       microseconds);
}

static void dynamics(void)
{
	climb_rate = climb_rate + (15 * elevator - climb_rate) * STEP_S / 2;
	altitude = altitude + climb_rate * STEP_S;
	distance = distance + SPEED * STEP_S;
	compute_for(4000);
}

static void autopilot(void)
{
	double wanted = (TARGET - measured_altitude) / 40 - climb_rate / 20;

	elevator = fmax(-1, fmin(1, wanted));
	compute_for(3000);
}

static void altimeter(void)
{
	measured_altitude = round(altitude * 2) / 2;
	compute_for(2000);
}

static void terrain(void)
{
	static int tile;

	ground = 400 + 150 * sin(distance / 700);
	compute_for(++tile == SLOW_TILE ? 2 * MINOR_US : 6000);
}

static void display(void)
{
	static int majors;

	if (++majors % 5 == 0)
		printf("%4.1f km  altitude %4.0f m, %3.0f m above the ground\n",
		       distance / 1000, altitude, altitude - ground);
	if (majors == MAJORS)
		sem_post(&landed);
}

static struct simulator_activity {
	const char *name;
	void (*step)(void);
	int is_on_slave;
	unsigned int minors; /* a bit for each */
	unsigned int discipline;
	frs_t *frs;
	pthread_t thread;
} activities[] = {
	{ "dynamics", dynamics, 0, 0xf, FRS_DISC_RT },
	{ "autopilot", autopilot, 0, 0x5, FRS_DISC_RT },
	{ "altimeter", altimeter, 1, 0x5, FRS_DISC_RT },
	{ "terrain", terrain, 1, 0x2, FRS_DISC_RT },
	{ "display", display, 1, 0x8, FRS_DISC_BACKGROUND },
};

#define ACTIVITIES (sizeof(activities) / sizeof(activities[0]))

/* frs_yield fails once the scheduler has ended. */
static void *run(void *argument)
{
	struct simulator_activity *activity = argument;

	prctl(PR_SET_NAME, activity->name);
	sem_wait(&enqueued);
	if (frs_join(activity->frs))
		err(1, "%s cannot join", activity->name);
	do
		activity->step();
	while (!frs_yield());
	return NULL;
}

static void add(struct simulator_activity *activity, frs_t *frs)
{
	activity->frs = frs;
	if (pthread_create(&activity->thread, NULL, run, activity))
		errx(1, "cannot start %s", activity->name);
	for (int minor = 0; minor < MINORS; minor++)
		if (activity->minors >> minor & 1 &&
		    frs_pthread_enqueue(frs, activity->thread, minor,
					activity->discipline))
			err(1, "cannot enqueue %s", activity->name);
}

static void count_error(int signal)
{
	if (signal == SIGUSR2)
		overruns++;
	else
		underruns++;
}

static int cpu_named(const char *text)
{
	char *end;
	long cpu = strtol(text, &end, 10);

	if (end == text || *end || cpu != (int)cpu)
		errx(2, "\"%s\" is not a CPU's number", text);
	return (int)cpu;
}

static void fly(frs_t *master, frs_t *slave)
{
	for (size_t i = 0; i < ACTIVITIES; i++)
		add(&activities[i], activities[i].is_on_slave ? slave : master);
	if (mlockall(MCL_CURRENT | MCL_ONFAULT))
		warn("cannot lock memory");
	for (size_t i = 0; i < ACTIVITIES; i++)
		sem_post(&enqueued);
	if (frs_start(master) || frs_start(slave))
		err(1, "cannot start");
	while (sem_wait(&landed))
		;
	frs_destroy(master);
	for (size_t i = 0; i < ACTIVITIES; i++)
		pthread_join(activities[i].thread, NULL);
}

int main(int argc, char **argv)
{
	int last = (int)sysconf(_SC_NPROCESSORS_ONLN) - 1;
	frs_t *master, *slave;

	if (argc != 1 && argc != 3)
		errx(2, "give two CPUs, or none for the last two");
	sem_init(&enqueued, 0, 0);
	sem_init(&landed, 0, 0);
	signal(SIGUSR1, count_error);
	signal(SIGUSR2, count_error);
	master = frs_create_master(argc == 3 ? cpu_named(argv[1]) : last - 1,
				   FRS_INTRSOURCE_CCTIMER, MINOR_US, MINORS, 1);
	if (!master)
		err(1,
		    "cannot make the master; it needs a free CPU and real-time privilege");
	slave = frs_create_slave(argc == 3 ? cpu_named(argv[2]) : last, master);
	if (!slave)
		err(1, "cannot make the slave");
	fly(master, slave);
	printf("overruns: %d, underruns: %d\n", overruns, underruns);
	return 0;
}
