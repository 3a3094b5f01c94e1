// SPDX-License-Identifier: MIT
#include "viewer/index/summary.h"

#include <endian.h>
#include <string.h>

#define UNCHANGED ACT_COUNT
/* This flag takes ACT_NONE's bit in the mask of activities, which never needs it. */
#define HAS_RANGE BIT(ACT_NONE)

void summary_add_new_share(struct time_shares *shares, s64 who, s64 ns)
{
	unsigned int least = 0;
	s64 decrement;

	if (shares->count < MAX_SHARES) {
		shares->who[shares->count] = who;
		shares->ns[shares->count++] = ns;
		return;
	}
	for (unsigned int i = 1; i < MAX_SHARES; i++)
		least = shares->ns[i] < shares->ns[least] ? i : least;
	decrement = MIN(ns, shares->ns[least]);
	for (unsigned int i = 0; i < MAX_SHARES; i++)
		shares->ns[i] -= decrement;
	if (ns > decrement) {
		shares->who[least] = who;
		shares->ns[least] = ns - decrement;
	}
}

/*
 * A number is packed seven bits to a byte, as in LEB128.  But its length comes
 * first, as that many bits 0...01, so that no loop is needed.  A zero byte means
 * that a whole u64 follows.
 */
static inline u8 *put(u8 *to, u64 number)
{
	/* 37 / 256 is near enough to a seventh. */
	unsigned int extra = (63 - __builtin_clzll(number | 1)) * 37 >> 8;
	u64 word = htole64((2 * number + 1) << extra);

	if (unlikely(extra >= sizeof(word))) {
		*to++ = 0;
		return mempcpy(to, &number, sizeof(number));
	}
	memcpy(to, &word, sizeof(word));
	return to + extra + 1;
}

static inline u64 get(const u8 **from)
{
	unsigned int size;
	u64 word;

	if (unlikely(!**from)) {
		memcpy(&word, *from + 1, sizeof(word));
		*from += 1 + sizeof(word);
		return word;
	}
	memcpy(&word, *from, sizeof(word));
	size = __builtin_ctz(**from) + 1;
	*from += size;
	return le64toh(word) << (64 - 8 * size) >> (64 - 7 * size);
}

/* NO_WHO is common, so this bias makes it take one byte. */
static inline u8 *put_who(u8 *to, s64 who)
{
	return put(to, (u64)who - NO_WHO);
}

static inline s64 get_who(const u8 **from)
{
	return (s64)(get(from) + NO_WHO);
}

static u8 *pack_edges(u8 *to, const struct summary_edges *edges, s64 base_ns)
{
	*to++ = edges->first_ns == NO_TIME ? UNCHANGED : edges->last.activity;
	if (edges->first_ns == NO_TIME)
		return to;
	to = put(to, edges->first_ns - base_ns);
	to = put(to, edges->last.since_ns - edges->first_ns);
	return put_who(to, edges->last.who);
}

const u8 *summary_unpack_edges(const u8 *from, struct summary_edges *edges,
			       s64 base_ns)
{
	edges->first_ns = NO_TIME;
	if (*from == UNCHANGED)
		return from + 1;
	edges->last.activity = *from++;
	edges->first_ns = base_ns + (s64)get(&from);
	edges->last.since_ns = edges->first_ns + (s64)get(&from);
	edges->last.who = get_who(&from);
	return from;
}

/* The list of kinds ends with 0, which is no record's id. */
static u8 *pack_kinds(u8 *to, const struct record_set *kinds)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds->words); i++)
		for (u64 word = kinds->words[i]; word; word &= word - 1)
			*to++ = 64 * i + __builtin_ctzll(word);
	*to++ = 0;
	return to;
}

u8 *summary_pack(u8 *to, const struct track_summary *summary, s64 base_ns)
{
	const struct index_cell *cell = &summary->cell;
	unsigned long mask = cell->low <= cell->high ? HAS_RANGE : 0;

#pragma GCC unroll 16
	for (int activity = ACT_NONE + 1; activity < ACT_COUNT; activity++)
		mask |= (unsigned long)!!cell->ns[activity] << activity;
	to = put(pack_edges(to, &summary->edges, base_ns), mask);
	if (mask & HAS_RANGE)
		to = put(put(to, cell->low), cell->high);
	for (mask &= ~HAS_RANGE; mask; mask &= mask - 1)
		to = put(to, cell->ns[__builtin_ctzl(mask)]);
	*to++ = summary->shares.count;
	for (unsigned int i = 0; i < summary->shares.count; i++)
		to = put(put_who(to, summary->shares.who[i]),
			 summary->shares.ns[i]);
	return pack_kinds(put(to, cell->events), &cell->kinds);
}

void summary_unpack_sums(const u8 *from, struct index_cell *cell,
			 struct time_shares *shares)
{
	unsigned long mask = get(&from);

	if (mask & HAS_RANGE) {
		cell_add_value(cell, (s64)get(&from));
		cell_add_value(cell, (s64)get(&from));
	}
	for (mask &= ~HAS_RANGE; mask; mask &= mask - 1)
		cell->ns[__builtin_ctzl(mask)] += (s64)get(&from);
	for (unsigned int count = *from++; count; count--) {
		s64 who = get_who(&from);

		summary_add_share(shares, who, (s64)get(&from));
	}
	cell->events += get(&from);
	for (; *from; from++)
		record_set_add(&cell->kinds, *from);
}
