// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rtmond/sources/perf.h"

int perf_ring_map(struct perf_ring *ring, int fd, size_t size)
{
	void *base;

	size = MAX(size, getpagesize());
	base = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE,
		    MAP_SHARED, fd, 0);
	if (base == MAP_FAILED)
		return -errno;
	*ring = (struct perf_ring){ base, size };
	return 0;
}

void perf_ring_unmap(struct perf_ring *ring)
{
	if (ring->page)
		munmap(ring->page, getpagesize() + ring->size);
	ring->page = NULL;
}

size_t perf_ring_drain(struct perf_ring *ring, perf_record_fn *fn, void *arg)
{
	static u64 joined[(UINT16_MAX + 1) / sizeof(u64)];
	struct perf_event_mmap_page *page = ring->page;
	u64 first, head, held;
	const u8 *data;

	if (!page)
		return 0;
	data = (const u8 *)page + page->data_offset;
	first = page->data_tail;
	/* Pairs with the kernel's barrier between its records and the head. */
	head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	for (u64 tail = first; tail != head;) {
		size_t at = tail & (ring->size - 1), room = ring->size - at;
		const struct perf_event_header *record =
			(const void *)data + at;

		tail += record->size;
		if (record->size > room) {
			memcpy(mempcpy(joined, record, room), data,
			       record->size - room);
			record = (const void *)joined;
		}
		fn(record, arg);
	}
	held = __atomic_load_n(&page->data_head, __ATOMIC_RELAXED) - first;
	/* Our reads come before the kernel's reuse of the space. */
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
	return held;
}
