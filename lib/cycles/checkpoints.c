// SPDX-License-Identifier: MIT
#include "lib/cycles/checkpoints.h"

/* At either limit every other checkpoint goes, and they come half as often. */
#define MAX_CHECKPOINTS 1024
#define MAX_CHECKPOINT_BYTES (16 << 20)
#define FIRST_STRIDE 65536

void scan_checkpoints_init(struct scan_checkpoints *checkpoints)
{
	*checkpoints = (struct scan_checkpoints){ .stride = FIRST_STRIDE,
						  .next_seq = FIRST_STRIDE };
}

static void free_checkpoint(struct scan_checkpoint *checkpoint)
{
	free(checkpoint->saved);
	frequencies_free(&checkpoint->frequencies);
}

void scan_checkpoints_free(struct scan_checkpoints *checkpoints)
{
	array_for_each(checkpoint, &checkpoints->all)
		free_checkpoint(checkpoint);
	free(checkpoints->all.at);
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

void scan_checkpoints_try(struct scan_checkpoints *checkpoints,
			  const struct replay *replay,
			  const struct frequencies *frequencies,
			  const struct event *event)
{
	struct scan_checkpoint checkpoint = { event->record.ns };

	checkpoint.saved = replay_save(replay, &checkpoint.size);
	if (!checkpoint.saved)
		return;
	frequencies_copy(&checkpoint.frequencies, frequencies);
	*array_push(&checkpoints->all) = checkpoint;
	checkpoints->bytes += checkpoint.size;
	if (checkpoints->all.count == MAX_CHECKPOINTS ||
	    checkpoints->bytes > MAX_CHECKPOINT_BYTES)
		thin(checkpoints);
	checkpoints->next_seq = event->seq + checkpoints->stride;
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
