// SPDX-License-Identifier: MIT
#include "lib/cycles/checkpoints.h"

#include <zstd.h>

#include "lib/cycles/thresholds.h"

/* At either limit every other checkpoint goes, and they come half as often. */
#define MAX_CHECKPOINTS 16384
#define MAX_CHECKPOINT_BYTES (24 << 20)
/* One costs about what a few hundred events do. */
#define FIRST_STRIDE 16384
/* A replay from each reads again what the one before had for looking back. */
#define FIRST_STRIDE_NS (2 * LOOK_BACK_NS)
#define FAST_LEVEL 1

void scan_checkpoints_init(struct scan_checkpoints *checkpoints)
{
	*checkpoints = (struct scan_checkpoints){ .stride = 1,
						  .next_seq = FIRST_STRIDE,
						  .next_ns = FIRST_STRIDE_NS };
}

static void free_checkpoint(struct scan_checkpoint *checkpoint)
{
	free(checkpoint->packed);
	frequencies_free(&checkpoint->frequencies);
}

void scan_checkpoints_free(struct scan_checkpoints *checkpoints)
{
	array_for_each(checkpoint, &checkpoints->all)
		free_checkpoint(checkpoint);
	free(checkpoints->all.at);
	ZSTD_freeCCtx(checkpoints->zstd);
}

static void thin(struct scan_checkpoints *checkpoints)
{
	struct scan_checkpoint *all = checkpoints->all.at;

	for (size_t i = 0; i < checkpoints->all.count; i++) {
		if (i % 2) {
			all[i / 2] = all[i];
		} else {
			checkpoints->bytes -= all[i].size;
			free_checkpoint(&all[i]);
		}
	}
	checkpoints->all.count /= 2;
	checkpoints->stride *= 2;
}

static void pack(struct scan_checkpoints *checkpoints,
		 struct scan_checkpoint *checkpoint, const void *saved,
		 size_t size)
{
	size_t room = ZSTD_compressBound(size);
	void *packed = must(malloc(room));

	checkpoints->zstd = checkpoints->zstd ?: must(ZSTD_createCCtx());
	checkpoint->size = ZSTD_compressCCtx(checkpoints->zstd, packed, room,
					     saved, size, FAST_LEVEL);
	/* With so much room, it can fail only for lack of memory. */
	must(ZSTD_isError(checkpoint->size) ? NULL : packed);
	checkpoint->packed = memcpy(must(malloc(checkpoint->size)), packed,
				    checkpoint->size);
	free(packed);
}

void scan_checkpoint_restore(const struct scan_checkpoint *checkpoint,
			     struct replay *replay)
{
	size_t size =
		ZSTD_getFrameContentSize(checkpoint->packed, checkpoint->size);
	void *saved = must(malloc(size));

	size = ZSTD_decompress(saved, size, checkpoint->packed,
			       checkpoint->size);
	replay_restore(replay, must(ZSTD_isError(size) ? NULL : saved));
	free(saved);
}

void scan_checkpoints_try(struct scan_checkpoints *checkpoints,
			  const struct replay *replay,
			  const struct frequencies *frequencies,
			  const struct event *event)
{
	struct scan_checkpoint checkpoint = { event->record.ns };
	size_t size;
	void *saved = replay_save(replay, &size);

	if (!saved)
		return;
	pack(checkpoints, &checkpoint, saved, size);
	free(saved);
	frequencies_copy(&checkpoint.frequencies, frequencies);
	*array_push(&checkpoints->all) = checkpoint;
	checkpoints->bytes += checkpoint.size;
	if (checkpoints->all.count == MAX_CHECKPOINTS ||
	    checkpoints->bytes > MAX_CHECKPOINT_BYTES)
		thin(checkpoints);
	checkpoints->next_seq = event->seq + checkpoints->stride * FIRST_STRIDE;
	checkpoints->next_ns =
		checkpoint.ns + checkpoints->stride * FIRST_STRIDE_NS;
}

const struct scan_checkpoint *
scan_checkpoints_before(const struct scan_checkpoints *checkpoints, s64 ns)
{
	const struct scan_checkpoint *all = checkpoints->all.at;
	size_t low = 0, high = checkpoints->all.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (all[middle].ns < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &all[low - 1] : NULL;
}
