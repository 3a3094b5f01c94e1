// SPDX-License-Identifier: MIT
/*
 * Takes each step of a recording with its first allocation or copy failing, then
 * its second, and so on until none is left.  Prints how many failed in each.
 */
#include <stdbool.h>
#include "device.h"

static int device, injector;
static char notes[1 << 18];
static char missing[sizeof(((struct rtmon_setup *)NULL)->missing)];

static int set_up(void)
{
	struct rtmon_setup setup = small_setup(EVERY_FEATURE);
	int ret = ioctl(device, RTMON_IOC_SETUP, &setup);

	if (!ret && strcmp(setup.missing, missing) != 0)
		errx(1, "a failure was reported as a lack: %s", setup.missing);
	return ret;
}

static int map(void)
{
	void *ring = map_ring(device, PROT_READ, MAP_SHARED);

	return ring == MAP_FAILED ? -1 : munmap(ring, RTMON_RING_MIN);
}

static int target(void)
{
	return ioctl(device, RTMON_IOC_TARGET,
		     &(struct rtmon_target){ RTMON_TARGET_PROCESS, getpid() });
}

static int poll_ring(void)
{
	struct rtmon_ring_state state = {};

	return ioctl(device, RTMON_IOC_POLL,
		     &(struct rtmon_poll){ (uintptr_t)&state, 1 });
}

static int fetch_labels(void)
{
	return ioctl(device, RTMON_IOC_LABELS,
		     &(struct rtmon_notes){ (uintptr_t)notes, 1 << 14 });
}

static int fetch_tasks(void)
{
	return ioctl(device, RTMON_IOC_TASKS,
		     &(struct rtmon_notes){ (uintptr_t)notes, sizeof(notes) });
}

static void reopen(void)
{
	if (device)
		close(device);
	device = MUST(open(RTMON_DEVICE, O_RDONLY));
}

/* Detaching a probe allocates too. */
static int release(void)
{
	int ret = close(device);

	device = 0;
	return ret;
}

static void prepare_release(void)
{
	struct rtmon_setup setup = small_setup(RTMON_CLASS(CLASS_SIGNAL));

	reopen();
	MUST(ioctl(device, RTMON_IOC_SETUP, &setup));
}

/* Returns whether the step came to an nth allocation or copy. */
static bool fail_nth(int (*step)(void), int nth)
{
	char text[16];
	int length = snprintf(text, sizeof(text), "%d", nth), ret, error;
	bool reached;

	MUST(pwrite(injector, text, length, 0));
	ret = step();
	error = errno;
	/* If the failure is still to come, it may fall on these. */
	reached = pread(injector, text, sizeof(text), 0) > 0 && text[0] == '0';
	while (pwrite(injector, "0", 1, 0) < 0)
		;
	errno = error;
	if (ret < 0 && (!reached || (errno != ENOMEM && errno != EFAULT)))
		err(1, "with failure %d", nth);
	return reached;
}

static void fail_each(const char *name, int (*step)(void), void (*before)(void))
{
	int nth = 0;

	do {
		if (before)
			before();
	} while (fail_nth(step, ++nth));
	fact(name, nth - 1);
}

int main(void)
{
	struct rtmon_setup setup = small_setup(EVERY_FEATURE);

	MUST(mlockall(MCL_CURRENT));
	injector = MUST(open("/proc/thread-self/fail-nth", O_RDWR));
	reopen();
	MUST(ioctl(device, RTMON_IOC_SETUP, &setup));
	memcpy(missing, setup.missing, sizeof(missing));

	fail_each("setup", set_up, reopen);
	MUST(ioctl(device, RTMON_IOC_START));
	fail_each("mmap", map, NULL);
	fail_each("target", target, NULL);
	fail_each("poll", poll_ring, NULL);
	fail_each("labels", fetch_labels, NULL);
	fail_each("tasks", fetch_tasks, NULL);
	fail_each("release", release, prepare_release);
	return 0;
}
