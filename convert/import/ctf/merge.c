// SPDX-License-Identifier: MIT
#include "convert/import/ctf/merge.h"

#include "convert/import/ctf/cursor.h"

static bool is_before(const struct ctf_cursor *a, const struct ctf_cursor *b)
{
	return a->item.ns != b->item.ns ? a->item.ns < b->item.ns :
					  a->port < b->port;
}

static void sift_down(struct ctf_merge *merge, size_t at)
{
	struct ctf_cursor **heap = merge->heap.at, *sinking = heap[at];

	for (size_t child; (child = 2 * at + 1) < merge->heap.count;
	     at = child) {
		child += child + 1 < merge->heap.count &&
			 is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], sinking))
			break;
		heap[at] = heap[child];
	}
	heap[at] = sinking;
}

static void fill_heap(struct ctf_merge *merge)
{
	size_t kept = 0;

	array_for_each(cursor, &merge->heap)
		if (ctf_cursor_advance(*cursor))
			merge->heap.at[kept++] = *cursor;
	merge->heap.count = kept;
	array_for_each(cursor, &merge->heap)
		if ((*cursor)->item.cpu != NO_CPU)
			CPU_SET((*cursor)->item.cpu, &merge->cpus);
	for (size_t at = kept / 2; at--;)
		sift_down(merge, at);
}

int ctf_merge_open(struct ctf_merge *merge, const struct ctf_port *ports,
		   size_t count, struct error *err)
{
	int ret;

	merge->first_ns = UINT64_MAX;
	for (size_t i = 0; i < count; i++) {
		struct ctf_cursor *cursor = ctf_cursor_open(merge, &ports[i]);

		if (cursor)
			*array_push(&merge->heap) = cursor;
	}
	ret = ctf_traces_align(&merge->traces, err);
	if (ret < 0)
		return ret;
	fill_heap(merge);
	if (merge->untimed)
		import_warn(
			merge->import,
			"has events with no time: they are put a nanosecond apart, in order");
	return 0;
}

const struct ctf_item *ctf_merge_next(struct ctf_merge *merge)
{
	struct ctf_cursor **heap = merge->heap.at;

	if (merge->has_given && merge->heap.count) {
		if (!ctf_cursor_advance(heap[0]))
			heap[0] = heap[--merge->heap.count];
		sift_down(merge, 0);
	}
	merge->has_given = true;
	return merge->heap.count ? &heap[0]->item : NULL;
}
