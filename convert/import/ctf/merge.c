// SPDX-License-Identifier: MIT
#include "convert/import/ctf/merge.h"

#include "convert/import/ctf/copies.h"
#include "convert/import/ctf/endings.h"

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
	array_for_each(cursor, &merge->cursors)
		if (ctf_cursor_advance(*cursor))
			*array_push(&merge->heap) = *cursor;
	array_for_each(cursor, &merge->heap)
		if ((*cursor)->item.cpu != NO_CPU)
			CPU_SET((*cursor)->item.cpu, &merge->cpus);
	for (size_t at = merge->heap.count / 2; at--;)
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
			*array_push(&merge->cursors) = cursor;
	}
	ret = ctf_traces_align(&merge->traces, err);
	if (ret < 0)
		return ret;
	fill_heap(merge);
	ctf_copies_find(merge);
	if (merge->untimed)
		import_warn(
			merge->import,
			"has events with no time: they are put a nanosecond apart, in order");
	return 0;
}

static struct ctf_cursor *next_in_time(struct ctf_merge *merge)
{
	struct ctf_cursor **heap = merge->heap.at;

	if (merge->has_given && merge->heap.count) {
		if (!ctf_cursor_advance(heap[0]))
			heap[0] = heap[--merge->heap.count];
		sift_down(merge, 0);
	}
	merge->has_given = true;
	return merge->heap.count ? heap[0] : NULL;
}

/* Only the end of all the streams shows that some of them ended early. */
static const struct ctf_item *next_early_end(struct ctf_merge *merge)
{
	while (merge->judged < merge->cursors.count) {
		struct ctf_cursor *cursor = merge->cursors.at[merge->judged++];

		if (!ctf_ends_before_others(cursor))
			continue;
		ctf_cursor_cut(cursor);
		ctf_cursor_advance(cursor);
		return &cursor->item;
	}
	return NULL;
}

const struct ctf_item *ctf_merge_next(struct ctf_merge *merge)
{
	struct ctf_cursor *cursor;

	while ((cursor = next_in_time(merge)))
		if (ctf_copies_admit(merge, cursor))
			return &cursor->item;
	return next_early_end(merge);
}
