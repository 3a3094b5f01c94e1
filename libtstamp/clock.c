// SPDX-License-Identifier: MIT
/* Finds a clock that agrees with the kernel's events. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libtstamp/producer.h"

/* Leaves @text empty if the file cannot be read. */
static void read_text(const char *path, char *text, size_t room)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = 0;

	if (fd >= 0) {
		size = read(fd, text, room - 1);
		close(fd);
	}
	text[MAX(size, 0)] = '\0';
}

enum rtmon_clock rtmon_clock_choose(void)
{
	char name[32];

	read_text(
		"/sys/devices/system/clocksource/clocksource0/current_clocksource",
		name, sizeof(name));
	return !strcmp(name, RTMON_COUNTER_CLOCKSOURCE "\n") ?
		       RTMON_CLOCK_COUNTER :
		       RTMON_CLOCK_MONOTONIC;
}

/* After unshare, timens_offsets is about the children and not this process. */
static bool offsets_are_ours(void)
{
	struct stat own, childrens;

	return !stat("/proc/self/ns/time", &own) &&
	       !stat("/proc/self/ns/time_for_children", &childrens) &&
	       own.st_ino == childrens.st_ino;
}

/* How far this process's CLOCK_MONOTONIC is ahead of the kernel's. */
s64 rtmon_clock_offset(void)
{
	char text[128], *rest;
	s64 seconds;

	if (!offsets_are_ours())
		return 0;
	/* "monotonic SECONDS NANOSECONDS" comes first. */
	read_text("/proc/self/timens_offsets", text, sizeof(text));
	seconds = strtoll(text + strcspn(text, " "), &rest, 10);
	return seconds * NSEC_PER_SEC + strtoll(rest, NULL, 10);
}
