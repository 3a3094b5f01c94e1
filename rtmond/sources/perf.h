/* SPDX-License-Identifier: MIT */
/* perf_event_open's events, over CPUs and tasks. */
#ifndef RTMOND_SOURCES_PERF_H
#define RTMOND_SOURCES_PERF_H

#include <linux/perf_event.h>

#include "rtmond/core/recording.h"

#define PERF_GROUP_MAX 5

/* Events that count together.  Only the first writes records. */
struct perf_group {
	struct perf_event_attr attrs[PERF_GROUP_MAX];
	size_t count;
	bool no_inherit; /* whatever the task asks */
};

struct perf_ring {
	struct perf_event_mmap_page *page; /* NULL if the CPU has no events */
	size_t size;
};

/*
 * One group on one CPU.  Groups share no ring: on Linux 6.12, a software
 * event's sample may carry the id of another event that took the same one.
 */
struct perf_lane {
	int cpu;
	size_t group;
	ino_t life; /* changes when the CPU comes online; 0 while it is not */
	struct perf_ring ring;
	ARRAY(int) fds; /* all of the group's, for each task in turn */
};

struct perf_task {
	pid_t tid;
	bool inherit; /* its later threads and children too */
};

/* The caller fills the part before @lanes; with no tasks, whole CPUs count. */
struct perf_set {
	ARRAY(struct perf_group) groups;
	ARRAY(struct perf_task) tasks;
	const char *cgroup;
	size_t ring_size;

	ARRAY(struct perf_lane) lanes;
	u64 checked; /* when every CPU's events were last known to be alive */
};

/* What all our events share: CLOCK_MONOTONIC, and the fewest wake-ups. */
struct perf_event_attr perf_attr(u32 type, u64 config);
/* Returns a descriptor or a negative errno. */
int perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu,
	      int leader, unsigned long flags);
/*
 * Opens and closes @group on this CPU; or on the calling thread, for @inherit or
 * without the right to a whole CPU.  Returns 0 or a negative errno.
 */
int perf_try(const struct perf_group *group, bool inherit, size_t *failed);

/* Whether the kernel can count for @cgroup's tasks. */
int perf_try_cgroup(const char *cgroup, struct error *err);

/* Adds each thread that @pid's process has now. */
void perf_set_add_process(struct perf_set *set, pid_t pid, bool inherit);
void perf_set_add_thread(struct perf_set *set, pid_t tid, bool inherit);

/* Starts counting on @cpus, or on all if it is NULL. */
int perf_set_open(struct perf_set *set, const cpu_set_t *cpus,
		  struct error *err);
void perf_set_disable(struct perf_set *set);
void perf_set_close(struct perf_set *set);

/*
 * A CPU's own events die when it goes offline, as in a suspend.  About once a
 * second this reopens those of CPUs that are back; drain the rings first.
 * Returns since when records may be missing, or 0.
 */
u64 perf_set_revive(struct perf_set *set);

typedef void perf_record_fn(const struct perf_event_header *record, void *arg);

/* @size is a power of two.  Returns 0 or a negative errno. */
int perf_ring_map(struct perf_ring *ring, int fd, size_t size);
void perf_ring_unmap(struct perf_ring *ring);
/* Gives @fn each record, and returns the most bytes that the ring held. */
size_t perf_ring_drain(struct perf_ring *ring, perf_record_fn *fn, void *arg);

#endif
