// SPDX-License-Identifier: MIT
#include "viewer/report/profile/tally.h"

#include <search.h>

#include "lib/base/sorted.h"

static int compare_strings(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : COMPARE(!a, !b);
}

static int compare_entries(const void *a, const void *b)
{
	const struct location *left = &((const struct profile_entry *)a)->where;
	const struct location *right =
		&((const struct profile_entry *)b)->where;
	int order = compare_strings(left->function, right->function);

	order = order ?: compare_strings(left->object, right->object);
	order = order ?: compare_strings(left->file, right->file);
	order = order ?: COMPARE(left->line, right->line);
	return order ?: COMPARE(left->address, right->address);
}

static int compare_paths(const void *a, const void *b)
{
	const struct call_path *left = a, *right = b;
	int order = compare_strings(left->thread, right->thread);

	for (size_t i = 0; !order && i < MIN(left->count, right->count); i++)
		if (left->entries[i] != right->entries[i])
			order = compare_entries(left->entries[i],
						right->entries[i]);
	return order ?: COMPARE(left->count, right->count);
}

static struct profile_entry *find_entry(struct sample_tally *tally,
					struct location where)
{
	struct profile_entry key = { .where = where }, **node;

	key.where.offset = 0;
	if (!tally->by_line || where.file)
		key.where.address = 0;
	node = must(tsearch(&key, &tally->entry_tree, compare_entries));
	if (*node == &key) {
		*node = new_zeroed(struct profile_entry, 1);
		**node = key;
		*array_push(&tally->entries) = *node;
	}
	return *node;
}

static struct call_path *find_path(struct sample_tally *tally,
				   const struct call_path *key)
{
	struct call_path **node =
		must(tsearch(key, &tally->path_tree, compare_paths));
	struct call_path *path;

	if (*node != key)
		return *node;
	path = new_zeroed(struct call_path, 1);
	path->thread = key->thread ? must(strdup(key->thread)) : NULL;
	path->count = key->count;
	path->entries = new_zeroed(struct profile_entry *, key->count);
	memcpy(path->entries, key->entries,
	       key->count * sizeof(struct profile_entry *));
	*array_push(&tally->paths) = *node = path;
	return path;
}

void tally_add(struct sample_tally *tally, const char *thread,
	       const struct location *frames, size_t count)
{
	struct profile_entry *entries[MAX_STACK_FRAMES];
	struct call_path key = { thread, .count = count, .entries = entries };

	tally->samples++;
	for (size_t i = 0; i < count; i++) {
		struct profile_entry *entry = find_entry(tally, frames[i]);

		entry->self += !i;
		entry->total += entry->last_sample != tally->samples;
		entry->last_sample = tally->samples;
		entries[count - 1 - i] = entry;
	}
	find_path(tally, &key)->samples++;
}

static int rank_entries(const void *a, const void *b)
{
	const struct profile_entry *left = *(struct profile_entry *const *)a;
	const struct profile_entry *right = *(struct profile_entry *const *)b;
	int order = COMPARE(right->self, left->self);

	order = order ?: COMPARE(right->total, left->total);
	return order ?: compare_entries(left, right);
}

static int rank_paths(const void *a, const void *b)
{
	const struct call_path *left = *(struct call_path *const *)a;
	const struct call_path *right = *(struct call_path *const *)b;

	return COMPARE(right->samples, left->samples) ?:
		       compare_paths(left, right);
}

void tally_sort(struct sample_tally *tally)
{
	array_sort(&tally->entries, rank_entries);
	array_sort(&tally->paths, rank_paths);
}

static void free_path(void *node)
{
	struct call_path *path = node;

	free((char *)path->thread);
	free(path->entries);
	free(path);
}

void tally_free(struct sample_tally *tally)
{
	tdestroy(tally->entry_tree, free);
	tdestroy(tally->path_tree, free_path);
	free(tally->entries.at);
	free(tally->paths.at);
}
