// SPDX-License-Identifier: MIT
#include "rtmond/sources/tracefs_ring.h"

#include <fcntl.h>
#include <kbuffer.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/alloc.h"

void ftrace_ring_open(struct ftrace_ring *ring,
		      struct tracefs_instance *instance)
{
	char file[48];
	int fd;

	if (ring->pipe)
		return;
	/* tracefs_cpu_open() would let the recorded command inherit it. */
	snprintf(file, sizeof(file), "per_cpu/cpu%d/trace_pipe_raw", ring->cpu);
	fd = tracefs_instance_file_open(instance, file,
					O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return;
	ring->pipe = must(tracefs_cpu_alloc_fd(fd, getpagesize(), true));
	snprintf(file, sizeof(file), "per_cpu/cpu%d/stats", ring->cpu);
	ring->stats = tracefs_instance_file_open(instance, file,
						 O_RDONLY | O_CLOEXEC);
	ring->page = must(malloc(getpagesize()));
	ring->reader = must(kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST,
					  KBUFFER_ENDIAN_SAME_AS_HOST));
}

void ftrace_ring_close(struct ftrace_ring *ring)
{
	if (!ring->pipe)
		return;
	tracefs_cpu_close(ring->pipe);
	close(ring->stats);
	kbuffer_free(ring->reader);
	free(ring->page);
}

static bool hold(struct ftrace_ring *ring, void *data)
{
	ring->next.data = data;
	ring->next.size = data ? kbuffer_event_size(ring->reader) : 0;
	ring->next.cpu = ring->cpu;
	return data;
}

bool ftrace_ring_peek(struct ftrace_ring *ring)
{
	while (!ring->next.data && ring->pipe &&
	       tracefs_cpu_read(ring->pipe, ring->page, true) > 0) {
		kbuffer_load_subbuffer(ring->reader, ring->page);
		ring->next.missed_events |=
			!!kbuffer_missed_events(ring->reader);
		hold(ring, kbuffer_read_event(ring->reader, &ring->next.ts));
	}
	return ring->next.data;
}

bool ftrace_ring_advance(struct ftrace_ring *ring)
{
	ring->taken++;
	ring->next.missed_events = 0;
	return hold(ring, kbuffer_next_event(ring->reader, &ring->next.ts)) ||
	       ftrace_ring_peek(ring);
}

static u64 count_of(const char *stats, const char *label)
{
	const char *at = strstr(stats, label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

struct ring_counts ftrace_ring_counts(const struct ftrace_ring *ring)
{
	char stats[512] = "\n";

	if (!ring->pipe ||
	    pread(ring->stats, stats + 1, sizeof(stats) - 2, 0) < 0)
		return (struct ring_counts){};
	return (struct ring_counts){
		.bytes = count_of(stats, "\nbytes:"),
		.kept = count_of(stats, "\nentries:") +
			count_of(stats, "\nread events:"),
		.lost = count_of(stats, "\noverrun:") +
			count_of(stats, "\ncommit overrun:") +
			count_of(stats, "\ndropped events:"),
	};
}
