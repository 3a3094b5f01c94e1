// SPDX-License-Identifier: MIT
/* The catalog of tracks, and of the strings that name spans and counters. */
#include <xxhash.h>

#include "lib/base/limit.h"
#include "lib/model/catalog.h"

/* A program that makes names from data must not exhaust the viewer's memory. */
#define STRING_LIMIT 65536
#define STRING_SIZE_LIMIT 255
#define TRACK_LIMIT (1 << 22)
#define OTHER_NAMES "(other names)"

static void enter_track(struct model *model, u32 number)
{
	const struct track *track = &model->tracks.at[number];

	map_put(&model->track_numbers,
		triple_key(track->kind, track->id, track->sub), number);
	if (track->kind == TRACK_CPU)
		model->cpu_tracks[track->id] = number;
}

u32 catalog_add_track(struct model *model, enum track_kind kind, u32 id,
		      u32 sub)
{
	struct track track = { kind, id, sub, NO_TRACK };
	u32 number = model->tracks.count;

	limit_enforce(number, TRACK_LIMIT, "tracks");
	if (kind == TRACK_IRQ)
		*array_push(&model->irq_tracks) = number;
	if (track_is_lane(kind)) {
		struct track *head =
			&model->tracks.at[model->tasks.at[id].track];

		track.next_lane = head->next_lane;
		head->next_lane = number;
	}
	*array_push(&model->tracks) = track;
	enter_track(model, number);
	catalog_add_rows(model, &track);
	return number;
}

u32 model_track_count(const struct model *model)
{
	return model->tracks.count;
}

const struct track *model_track(const struct model *model, u32 track)
{
	return &model->tracks.at[track];
}

u32 model_find_track(const struct model *model, enum track_kind kind, u32 id,
		     u32 sub)
{
	return map_get(&model->track_numbers, triple_key(kind, id, sub));
}

u32 catalog_string(struct model *model, const char *bytes, size_t size)
{
	size_t kept = strnlen(bytes, MIN(size, STRING_SIZE_LIMIT));
	u64 hash = XXH3_64bits(bytes, kept);
	u32 number = map_get(&model->string_numbers, hash);
	char *copy;

	if (number != MAP_NONE)
		return number;
	number = model->strings.count;
	if (number == STRING_LIMIT)
		return number;
	map_put(&model->string_numbers, hash, number);
	*array_push(&model->strings) = model->string_bytes.count;
	array_reserve(&model->string_bytes, kept + 1);
	copy = model->string_bytes.at + model->string_bytes.count;
	*(char *)mempcpy(copy, bytes, kept) = '\0';
	model->string_bytes.count += kept + 1;
	return number;
}

const char *model_string(const struct model *model, u32 string)
{
	if (string >= model->strings.count)
		return OTHER_NAMES;
	return model->string_bytes.at + model->strings.at[string];
}

void catalog_rebuild_maps(struct model *model)
{
	for (u32 i = 0; i < model->holders.count; i++)
		map_put(&model->last_holders, model->holders.at[i].tid, i);
	for (u32 i = 0; i < model->tracks.count; i++)
		enter_track(model, i);
	for (u32 i = 0; i < model->rows.count; i++) {
		struct row row = model->rows.at[i];

		map_put(&model->row_numbers,
			triple_key(row.kind, row.id, row.sub), i);
	}
	for (u32 i = 0; i < model->strings.count; i++) {
		const char *string = model_string(model, i);

		map_put(&model->string_numbers,
			XXH3_64bits(string, strlen(string)), i);
	}
}
