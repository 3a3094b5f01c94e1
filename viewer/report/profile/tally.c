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

static int compare_spots(const void *a, const void *b)
{
	const struct location *left = &((const struct spot *)a)->where;
	const struct location *right = &((const struct spot *)b)->where;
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
		if (left->spots[i] != right->spots[i])
			order = compare_spots(left->spots[i], right->spots[i]);
	return order ?: COMPARE(left->count, right->count);
}

static struct spot *find_spot(struct tally *tally, struct location where)
{
	struct spot key = { .where = where }, **node;

	key.where.offset = 0;
	if (!tally->by_line || where.file)
		key.where.address = 0;
	node = must(tsearch(&key, &tally->spot_tree, compare_spots));
	if (*node == &key) {
		*node = new_zeroed(struct spot, 1);
		**node = key;
		*array_push(&tally->spots) = *node;
	}
	return *node;
}

static struct call_path *find_path(struct tally *tally,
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
	path->spots = new_zeroed(struct spot *, key->count);
	memcpy(path->spots, key->spots, key->count * sizeof(struct spot *));
	*array_push(&tally->paths) = *node = path;
	return path;
}

void tally_add(struct tally *tally, const char *thread,
	       const struct location *frames, size_t count)
{
	struct spot *spots[MAX_STACK_FRAMES];
	struct call_path key = { thread, .count = count, .spots = spots };

	tally->samples++;
	for (size_t i = 0; i < count; i++) {
		struct spot *spot = find_spot(tally, frames[i]);

		spot->self += !i;
		spot->total += spot->last_sample != tally->samples;
		spot->last_sample = tally->samples;
		spots[count - 1 - i] = spot;
	}
	find_path(tally, &key)->samples++;
}

static int rank_spots(const void *a, const void *b)
{
	const struct spot *left = *(struct spot *const *)a;
	const struct spot *right = *(struct spot *const *)b;
	int order = COMPARE(right->self, left->self);

	order = order ?: COMPARE(right->total, left->total);
	return order ?: compare_spots(left, right);
}

static int rank_paths(const void *a, const void *b)
{
	const struct call_path *left = *(struct call_path *const *)a;
	const struct call_path *right = *(struct call_path *const *)b;

	return COMPARE(right->samples, left->samples) ?:
		       compare_paths(left, right);
}

void tally_sort(struct tally *tally)
{
	array_sort(&tally->spots, rank_spots);
	array_sort(&tally->paths, rank_paths);
}

static void free_path(void *node)
{
	struct call_path *path = node;

	free((char *)path->thread);
	free(path->spots);
	free(path);
}

void tally_free(struct tally *tally)
{
	tdestroy(tally->spot_tree, free);
	tdestroy(tally->path_tree, free_path);
	free(tally->spots.at);
	free(tally->paths.at);
}
