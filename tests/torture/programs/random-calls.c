// SPDX-License-Identifier: MIT
/*
 * random-calls SEED COUNT: threads share one descriptor of the device, and each
 * makes COUNT calls on it: sound ones with a few bytes spoilt, and wild ones.
 */
#include <stdatomic.h>
#include "device.h"

#define THREADS 3
#define CALLS_PER_FILE 500

union argument {
	struct rtmon_setup setup;
	struct rtmon_target target;
	struct rtmon_poll poll;
	struct rtmon_notes notes;
};

static const unsigned int commands[] = {
	RTMON_IOC_VERSION, RTMON_IOC_SETUP, RTMON_IOC_TARGET, RTMON_IOC_START,
	RTMON_IOC_START,   RTMON_IOC_STOP,  RTMON_IOC_POLL,   RTMON_IOC_POLL,
	RTMON_IOC_LABELS,  RTMON_IOC_TASKS,
};

static int device, calls;
static atomic_int setups, taken, refused;
/* Before a hole, so that a spoilt size can reach nothing else. */
static char *arena;
#define ARENA_SIZE (1 << 16)
#define HOLE_SIZE (1UL << 29)

static void spoil(void *bytes, size_t size)
{
	while (size && random() % 3 == 0)
		((char *)bytes)[random() % size] = (char)random();
}

static uintptr_t some_address(void)
{
	const uintptr_t wild[] = { 0, -4096UL, 0xffffffff81000000,
				   (uintptr_t)arena + ARENA_SIZE - 3 };

	return random() % 8 ? (uintptr_t)arena : wild[random() % 4];
}

static void make_poll(struct rtmon_poll *poll)
{
	struct rtmon_ring_state *states = (void *)arena;

	*poll = (struct rtmon_poll){ some_address(), random() % 3 };
	spoil(&poll->count, sizeof(poll->count));
	for (int i = 0; i < 2; i++) {
		states[i].cpu = 0;
		states[i].tail = random() % 2 ? states[i].head : mrand48();
		spoil(&states[i].cpu, sizeof(states[i].cpu));
	}
}

static void make_argument(unsigned int command, union argument *argument)
{
	if (command == RTMON_IOC_SETUP) {
		argument->setup = small_setup(random() & EVERY_FEATURE);
		spoil(argument, 32);
	} else if (command == RTMON_IOC_TARGET) {
		argument->target =
			(struct rtmon_target){ random() % 3, random() % 200 };
		spoil(argument, sizeof(argument->target));
	} else if (command == RTMON_IOC_POLL) {
		make_poll(&argument->poll);
	} else {
		argument->notes = (struct rtmon_notes){
			some_address(),
			random() % 16 ? random() % ARENA_SIZE : mrand48()
		};
	}
}

static void call(void)
{
	unsigned int command =
		commands[random() % (sizeof(commands) / sizeof(*commands))];
	union argument argument;
	int ret;

	make_argument(command, &argument);
	if (random() % 16 == 0)
		command ^= 1U << random() % 32;
	ret = ioctl(device, command,
		    random() % 16 ? (uintptr_t)&argument : some_address());
	atomic_fetch_add(ret < 0 ? &refused : &taken, 1);
	if (!ret && command == RTMON_IOC_SETUP)
		setups++;
}

static void read_ring(void)
{
	char *ring = map_ring(device, PROT_READ, MAP_SHARED);

	if (ring == MAP_FAILED)
		return;
	for (size_t at = 0; at < RTMON_RING_MIN; at += RTMON_CHUNK_SIZE)
		(void)*(volatile char *)(ring + at);
	munmap(ring, RTMON_RING_MIN);
}

static void *call_at_random(void *unused)
{
	for (int i = 0; i < calls; i++) {
		if (random() % CALLS_PER_FILE == 0) {
			int fresh = MUST(open(RTMON_DEVICE, O_RDONLY));

			MUST(dup2(fresh, device));
			close(fresh);
		}
		if (random() % 50 == 0)
			read_ring();
		call();
	}
	return NULL;
}

static int open_recording(int mode)
{
	struct rtmon_setup setup = small_setup(0);
	int file = MUST(open(RTMON_DEVICE, mode));

	MUST(ioctl(file, RTMON_IOC_SETUP, &setup));
	return file;
}

static void try_to_write_a_ring(void)
{
	int reader = open_recording(O_RDONLY), writer = open_recording(O_RDWR);
	int memory = MUST(open("/proc/self/mem", O_RDWR));
	void *ring = (void *)MUST(map_ring(reader, PROT_READ, MAP_SHARED));
	const int opened[] = {
		map_ring(writer, PROT_WRITE, MAP_SHARED) != MAP_FAILED,
		map_ring(writer, PROT_READ, MAP_SHARED) != MAP_FAILED,
		map_ring(reader, PROT_WRITE, MAP_PRIVATE) != MAP_FAILED,
		mprotect(ring, RTMON_RING_MIN, PROT_WRITE) == 0,
		pwrite(memory, "x", 1, (off_t)ring) > 0,
	};
	size_t ways = sizeof(opened) / sizeof(*opened), open_ways = 0;

	for (size_t i = 0; i < ways; i++)
		open_ways += opened[i];
	fact("ways_tried", (long long)ways);
	fact("ways_open", (long long)open_ways);
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	srandom(atoi(argv[1]));
	srand48(atoi(argv[1]));
	calls = atoi(argv[2]);
	arena = (char *)MUST(mmap(NULL, HOLE_SIZE, PROT_NONE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	MUST(mprotect(arena, ARENA_SIZE, PROT_READ | PROT_WRITE));
	device = MUST(open(RTMON_DEVICE, O_RDONLY));
	for (int i = 0; i < THREADS; i++)
		threads[i] = spawn(call_at_random, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	fact("setups", setups);
	fact("taken", taken);
	fact("refused", refused);
	try_to_write_a_ring();
	return 0;
}
