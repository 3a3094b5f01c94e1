// SPDX-License-Identifier: MIT
#include "viewer/symbols/address_spaces.h"

#include <search.h>

#include "lib/base/sorted.h"

/* This limit ends the search in a log whose processes are each other's parents. */
#define MAX_ANCESTORS 4096

/* A change is a new mapping or, if it has no object, the start of an address space. */
struct mapping_change {
	s64 ns;
	struct region region;
	u32 parent;
	u32 arrival;
};

struct process_mappings {
	u32 pid;
	bool sorted;
	ARRAY(struct mapping_change) changes;
};

static int compare_processes(const void *a, const void *b)
{
	const struct process_mappings *left = a, *right = b;

	return COMPARE(left->pid, right->pid);
}

static int compare_changes(const void *a, const void *b)
{
	const struct mapping_change *left = a, *right = b;

	return COMPARE(left->ns, right->ns) ?:
		       COMPARE(left->arrival, right->arrival);
}

static struct process_mappings *find_process(struct address_spaces *spaces,
					     u32 pid)
{
	struct process_mappings **node =
		tfind(&(struct process_mappings){ .pid = pid },
		      &spaces->processes, compare_processes);

	return node ? *node : NULL;
}

static void add_change(struct address_spaces *spaces, u32 pid,
		       struct mapping_change change)
{
	struct process_mappings *process = find_process(spaces, pid);

	if (!process) {
		process = new_zeroed(struct process_mappings, 1);
		process->pid = pid;
		must(tsearch(process, &spaces->processes, compare_processes));
	}
	change.arrival = process->changes.count;
	*array_push(&process->changes) = change;
	process->sorted = false;
}

void address_spaces_map(struct address_spaces *spaces, u32 pid, s64 ns,
			const struct region *region)
{
	add_change(spaces, pid,
		   (struct mapping_change){ .ns = ns, .region = *region });
}

void address_spaces_begin(struct address_spaces *spaces, u32 pid, s64 ns,
			  u32 parent)
{
	add_change(spaces, pid,
		   (struct mapping_change){ .ns = ns, .parent = parent });
}

void address_spaces_forget(struct address_spaces *spaces, s64 from, s64 to)
{
	*array_push(&spaces->gaps) = (struct mapping_gap){ from, to };
}

/*
 * Gives the interval between the gaps on either side of @ns.  Returns false if
 * @ns is in a gap.
 */
static bool find_between_gaps(const struct address_spaces *spaces, s64 ns,
			      s64 *from, s64 *to)
{
	*from = INT64_MIN;
	*to = INT64_MAX;
	array_for_each(gap, &spaces->gaps) {
		if (gap->to <= ns)
			*from = MAX(*from, gap->to);
		else if (gap->from >= ns)
			*to = MIN(*to, gap->from);
		else
			return false;
	}
	return true;
}

static size_t count_until(struct process_mappings *process, s64 ns)
{
	size_t low = 0, high = process->changes.count;

	if (!process->sorted)
		qsort(process->changes.at, high, sizeof(struct mapping_change),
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

/* A search for @address ends at its mapping, or at the start of an address space. */
static bool ends_search(const struct mapping_change *change, u64 address)
{
	return !change->region.object ||
	       address - change->region.start < change->region.size;
}

static const struct mapping_change *look_back(struct process_mappings *process,
					      s64 ns, s64 limit, u64 address)
{
	for (size_t i = process ? count_until(process, ns) : 0; i--;) {
		const struct mapping_change *change = &process->changes.at[i];

		if (ends_search(change, address))
			return change->ns >= limit ? change : NULL;
	}
	return NULL;
}

static const struct mapping_change *look_ahead(struct process_mappings *process,
					       s64 ns, s64 limit, u64 address)
{
	for (size_t i = count_until(process, ns); i < process->changes.count;
	     i++) {
		const struct mapping_change *change = &process->changes.at[i];

		if (ends_search(change, address))
			return change->ns <= limit ? change : NULL;
	}
	return NULL;
}

const struct region *address_spaces_find(struct address_spaces *spaces, u32 pid,
					 s64 ns, u64 address)
{
	struct process_mappings *process = find_process(spaces, pid);
	const struct mapping_change *change;
	s64 from, to;

	if (!process || !find_between_gaps(spaces, ns, &from, &to))
		return NULL;
	change = look_back(process, ns, from, address);
	for (int i = 0; change && !change->region.object && i < MAX_ANCESTORS;
	     i++)
		change = look_back(find_process(spaces, change->parent),
				   change->ns, from, address);

	/* A mapping that rtmond read from /proc existed before its note's time. */
	if (!change)
		change = look_ahead(process, ns, to, address);
	return change && change->region.object ? &change->region : NULL;
}

const struct region *address_spaces_find_below(struct address_spaces *spaces,
					       u32 pid, s64 ns, u64 address)
{
	struct process_mappings *process = find_process(spaces, pid);
	const struct region *best = NULL;

	for (int i = 0; process && i < MAX_ANCESTORS; i++) {
		u32 parent = NO_TID;

		count_until(process, ns);
		for (size_t at = 0; at < process->changes.count; at++) {
			struct mapping_change change = process->changes.at[at];
			u64 start = change.region.start;

			if (!change.region.object && change.ns <= ns)
				parent = change.parent;
			else if (start < address &&
				 (!best || start > best->start))
				best = address_spaces_find(spaces, pid, ns, start) ?:
					       best;
		}
		process = find_process(spaces, parent);
	}
	return best;
}

static void free_process(void *node)
{
	struct process_mappings *process = node;

	free(process->changes.at);
	free(process);
}

void address_spaces_free(struct address_spaces *spaces)
{
	tdestroy(spaces->processes, free_process);
	free(spaces->gaps.at);
}
