// SPDX-License-Identifier: MIT
#include "rtmond/sinks/arena.h"

#include <errno.h>
#include <sys/mman.h>

#include "lib/base/alloc.h"
#include "rtmond/core/pages.h"
#include "rtmond/core/report.h"

#define NO_PLACE SIZE_MAX
/* A kernel that is not preemptible frees this much in some microseconds. */
#define UNMAP_STEP (64 * 1024UL)

/*
 * If rtmond is killed, the kernel frees private pages 512 at a time without a
 * reschedule, and shared ones in small batches.  But the OOM killer does not wait
 * for shared ones before it picks its next victim, so only a little is shared.
 */
#define SHARED_LIMIT (4UL << 20)

int arena_init(struct arena *arena, size_t size, struct error *err)
{
	int sharing = size <= SHARED_LIMIT ? MAP_SHARED : MAP_PRIVATE;
	u8 *bytes;

	size = roundup(size, UNMAP_STEP);
	bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
		     sharing | MAP_ANONYMOUS, -1, 0);
	if (bytes == MAP_FAILED)
		return error_set(err, -errno, "cannot take %s of memory: %m",
				 figure_bytes(size).text);
	madvise(bytes, size, MADV_DONTFORK);
	pages_touch(bytes, size);
	*arena = (struct arena){ bytes, size };
	return 0;
}

void arena_destroy(struct arena *arena)
{
	for (size_t at = 0; at < arena->size; at += UNMAP_STEP)
		munmap(arena->bytes + at, UNMAP_STEP);
	*arena = (struct arena){};
}

static size_t padded(size_t size)
{
	return roundup(size, sizeof(u64));
}

/* The head never catches up with the tail, so the two tell whether it has wrapped. */
static size_t place_for(const struct arena *arena, size_t size)
{
	size = padded(size);
	if (arena->head < arena->tail)
		return size < arena->tail - arena->head ? arena->head :
							  NO_PLACE;
	if (size <= arena->size - arena->head)
		return arena->head;
	return size < arena->tail ? 0 : NO_PLACE;
}

bool arena_fits(const struct arena *arena, size_t size)
{
	return place_for(arena, size) != NO_PLACE;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size_t place = place_for(arena, size);

	if (place == NO_PLACE)
		return must(malloc(size));
	arena->head = place + padded(size);
	arena->items++;
	return arena->bytes + place;
}

void arena_free(struct arena *arena, void *item, size_t size)
{
	size_t place = (uintptr_t)item - (uintptr_t)arena->bytes;

	if (place >= arena->size)
		free(item);
	else if (--arena->items)
		arena->tail = place + padded(size);
	else
		arena->head = arena->tail = 0;
}
