/* SPDX-License-Identifier: MIT */
/* Records that rtmond asks for, as against those that probes produce. */
#ifndef RTMON_NOTES_H
#define RTMON_NOTES_H

#include <rtmon/record.h>

struct labels;

struct notes {
	u8 *records; /* zeroed */
	size_t size;
	size_t wanted;
};

/* Returns NULL once the buffer is full, and goes on counting. */
static inline void *notes_add(struct notes *notes, u8 id, size_t size)
{
	size_t offset = notes->wanted;

	notes->wanted += size;
	if (notes->wanted > notes->size)
		return NULL;
	record_stamp(notes->records + offset, id, 0);
	return notes->records + offset;
}

int labels_describe(const struct labels *labels, struct notes *notes);
void tasks_describe(struct notes *notes);

#endif
