// SPDX-License-Identifier: MIT
#include "viewer/symbols/spaces.h"

#include <search.h>

#include "lib/base/sorted.h"

/* Ends the search in a log whose processes are each other's parents. */
#define MAX_ANCESTORS 4096

/* A mapping, or without an object the start of an address space. */
struct change {
	s64 ns;
	struct region region;
	u32 parent;
	u32 arrival;
};

struct process {
	u32 pid;
	bool sorted;
	ARRAY(struct change) changes;
};

static int compare_processes(const void *a, const void *b)
{
	const struct process *left = a, *right = b;

	return COMPARE(left->pid, right->pid);
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *left = a, *right = b;

	return COMPARE(left->ns, right->ns) ?:
		       COMPARE(left->arrival, right->arrival);
}

static struct process *find_process(struct spaces *spaces, u32 pid)
{
	struct process **node = tfind(&(struct process){ .pid = pid },
				      &spaces->processes, compare_processes);

	return node ? *node : NULL;
}

static void add_change(struct spaces *spaces, u32 pid, struct change change)
{
	struct process *process = find_process(spaces, pid);

	if (!process) {
		process = new_zeroed(struct process, 1);
		process->pid = pid;
		must(tsearch(process, &spaces->processes, compare_processes));
	}
	change.arrival = process->changes.count;
	*array_push(&process->changes) = change;
	process->sorted = false;
}

void spaces_map(struct spaces *spaces, u32 pid, s64 ns,
		const struct region *region)
{
	add_change(spaces, pid, (struct change){ .ns = ns, .region = *region });
}

void spaces_begin(struct spaces *spaces, u32 pid, s64 ns, u32 parent)
{
	add_change(spaces, pid, (struct change){ .ns = ns, .parent = parent });
}

void spaces_forget(struct spaces *spaces, s64 from, s64 to)
{
	*array_push(&spaces->blackouts) = (struct blackout){ from, to };
}

/* The stretch around @ns in which no change was missed; false if one was. */
static bool find_clear(const struct spaces *spaces, s64 ns, s64 *from, s64 *to)
{
	*from = INT64_MIN;
	*to = INT64_MAX;
	array_for_each(blackout, &spaces->blackouts) {
		if (blackout->to <= ns)
			*from = MAX(*from, blackout->to);
		else if (blackout->from >= ns)
			*to = MIN(*to, blackout->from);
		else
			return false;
	}
	return true;
}

static size_t count_until(struct process *process, s64 ns)
{
	size_t low = 0, high = process->changes.count;

	if (!process->sorted)
		qsort(process->changes.at, high, sizeof(struct change),
		      compare_changes);
	process->sorted = true;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (process->changes.at[middle].ns <= ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Whether a search for @address ends at @change. */
static bool settles(const struct change *change, u64 address)
{
	return !change->region.object ||
	       address - change->region.start < change->region.size;
}

static const struct change *look_back(struct process *process, s64 ns,
				      s64 limit, u64 address)
{
	for (size_t i = process ? count_until(process, ns) : 0; i--;) {
		const struct change *change = &process->changes.at[i];

		if (settles(change, address))
			return change->ns >= limit ? change : NULL;
	}
	return NULL;
}

static const struct change *look_ahead(struct process *process, s64 ns,
				       s64 limit, u64 address)
{
	for (size_t i = count_until(process, ns); i < process->changes.count;
	     i++) {
		const struct change *change = &process->changes.at[i];

		if (settles(change, address))
			return change->ns <= limit ? change : NULL;
	}
	return NULL;
}

const struct region *spaces_find(struct spaces *spaces, u32 pid, s64 ns,
				 u64 address)
{
	struct process *process = find_process(spaces, pid);
	const struct change *change;
	s64 from, to;

	if (!process || !find_clear(spaces, ns, &from, &to))
		return NULL;
	change = look_back(process, ns, from, address);
	for (int i = 0; change && !change->region.object && i < MAX_ANCESTORS;
	     i++)
		change = look_back(find_process(spaces, change->parent),
				   change->ns, from, address);

	/* What rtmond reads from /proc was there some time before. */
	if (!change)
		change = look_ahead(process, ns, to, address);
	return change && change->region.object ? &change->region : NULL;
}

const struct region *spaces_find_below(struct spaces *spaces, u32 pid, s64 ns,
				       u64 address)
{
	struct process *process = find_process(spaces, pid);
	const struct region *best = NULL;

	for (int i = 0; process && i < MAX_ANCESTORS; i++) {
		u32 parent = NO_TID;

		count_until(process, ns);
		for (size_t at = 0; at < process->changes.count; at++) {
			struct change change = process->changes.at[at];
			u64 start = change.region.start;

			if (!change.region.object && change.ns <= ns)
				parent = change.parent;
			else if (start < address &&
				 (!best || start > best->start))
				best = spaces_find(spaces, pid, ns, start) ?:
									     best;
		}
		process = find_process(spaces, parent);
	}
	return best;
}

static void free_process(void *node)
{
	struct process *process = node;

	free(process->changes.at);
	free(process);
}

void spaces_free(struct spaces *spaces)
{
	tdestroy(spaces->processes, free_process);
	free(spaces->blackouts.at);
}
