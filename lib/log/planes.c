// SPDX-License-Identifier: MIT
#include "lib/log/planes.h"

#define HEAD_SIZE sizeof(struct rec_head)
#define TAILS RECORD_IDS /* tails of all ids share a last group */

/* Lays the groups of fields end to end from @at.  Returns where tails go. */
static size_t place_groups(const struct dictionary *dictionary, const u8 *ids,
			   size_t count, size_t at, size_t places[TAILS])
{
	u32 counts[RECORD_IDS] = {};

	for (size_t i = 0; i < count; i++)
		counts[ids[i]]++;
	for (int id = EV_PADDING + 1; id < RECORD_IDS; id++) {
		size_t size = dictionary->shapes[id].size;

		places[id] = at;
		if (size)
			at += counts[id] * (size - HEAD_SIZE);
	}
	return at;
}

bool planes_split(const struct dictionary *dictionary, const u8 *records,
		  size_t size, u8 *out, struct planes *planes)
{
	size_t places[TAILS + 1], at, step, count = 0;
	u8 *ids = out + sizeof(u32);
	u32 time = 0;

	for (at = 0; at < size; at += step) {
		step = record_size(dictionary, records + at, size - at);
		if (!step)
			return false;
		ids[count++] = records[at];
	}
	memcpy(out, &(u32){ count }, sizeof(u32));
	for (size_t plane = 0; plane < HEAD_SIZE; plane++)
		planes->ends[plane] = sizeof(u32) + (plane + 1) * count;
	places[TAILS] = place_groups(dictionary, ids, count,
				     planes->ends[HEAD_SIZE - 1], places);

	at = 0;
	for (size_t i = 0; i < count; i++, at += step) {
		const struct rec_head *head = (const void *)records + at;
		size_t fixed = dictionary->shapes[ids[i]].size;
		u32 delta = ids[i] == EV_PADDING ? 0 : head->time - time;

		step = record_size(dictionary, records + at, size - at);
		time += delta;
		ids[count + i] = delta;
		ids[2 * count + i] = delta >> 8;
		ids[3 * count + i] = delta >> 16;
		if (ids[i] == EV_PADDING)
			continue;
		memcpy(out + places[ids[i]], head + 1, fixed - HEAD_SIZE);
		places[ids[i]] += fixed - HEAD_SIZE;
		memcpy(out + places[TAILS], records + at + fixed, step - fixed);
		places[TAILS] += step - fixed;
	}
	planes->ends[HEAD_SIZE] = places[TAILS];
	return true;
}

bool planes_join(const struct dictionary *dictionary, const u8 *in,
		 size_t in_size, u8 *records, size_t size)
{
	const u8 *ids = in + sizeof(u32), *end = records + size;
	size_t places[TAILS + 1], count, step;
	u32 stored_count, time = 0;

	if (in_size < sizeof(u32))
		return false;
	memcpy(&stored_count, in, sizeof(u32));
	count = stored_count;
	if (count > (in_size - sizeof(u32)) / HEAD_SIZE)
		return false;
	places[TAILS] = place_groups(dictionary, ids, count,
				     sizeof(u32) + HEAD_SIZE * count, places);
	if (places[TAILS] > in_size)
		return false;

	for (size_t i = 0; i < count; i++, records += step) {
		size_t fixed = dictionary->shapes[ids[i]].size;

		step = fixed;
		if (!fixed || fixed > end - records)
			return false;
		if (ids[i] == EV_PADDING) {
			*records = EV_PADDING;
			continue;
		}
		time += ids[count + i] | ids[2 * count + i] << 8 |
			ids[3 * count + i] << 16;
		record_stamp(records, ids[i], time);
		memcpy(records + HEAD_SIZE, in + places[ids[i]],
		       fixed - HEAD_SIZE);
		places[ids[i]] += fixed - HEAD_SIZE;
		if (!dictionary->shapes[ids[i]].has_tail)
			continue;
		step = record_size(dictionary, records, end - records);
		if (!step || step - fixed > in_size - places[TAILS])
			return false;
		memcpy(records + fixed, in + places[TAILS], step - fixed);
		places[TAILS] += step - fixed;
	}
	return records == end;
}
