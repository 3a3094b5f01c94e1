// SPDX-License-Identifier: MIT
/* Which tracks make up which rows. */
#include "lib/model/catalog.h"

static const struct {
	enum row_kind row;
	enum track_kind track;
} one_to_one[] = {
	{ ROW_CPU, TRACK_CPU },		{ ROW_TASK, TRACK_TASK },
	{ ROW_SYSCALL, TRACK_SYSCALL }, { ROW_HANDLER, TRACK_HANDLER },
	{ ROW_SPAN, TRACK_SPAN },	{ ROW_COUNTER, TRACK_COUNTER },
	{ ROW_FRAMES, TRACK_FRAMES },
};

const char *activity_name(enum activity activity)
{
	static const char *const names[ACT_COUNT] = {
		[ACT_NONE] = "none",	       [ACT_UNKNOWN] = "unknown",
		[ACT_LOST] = "lost",	       [ACT_IDLE] = "idle",
		[ACT_RUNNING] = "running",     [ACT_KERNEL] = "kernel thread",
		[ACT_INTERRUPT] = "interrupt", [ACT_READY] = "ready",
		[ACT_BLOCKED] = "blocked",     [ACT_IO] = "blocked on I/O",
		[ACT_STOPPED] = "stopped",
	};

	return names[activity];
}

static void add_row(struct model *model, enum row_kind kind, u32 id, u32 sub)
{
	u64 key = triple_key(kind, id, sub);

	if (map_get(&model->row_numbers, key) != MAP_NONE)
		return;
	map_put(&model->row_numbers, key, model->rows.count);
	*array_push(&model->rows) = (struct row){ kind, id, sub };
}

/* An interrupt that the log does not describe is "any other". */
static u8 level_of(const struct model *model, u32 label)
{
	u8 level = model_label(model, label)->level;

	return level == UNKNOWN_8 ? LEVEL_OTHER : level;
}

void catalog_add_rows(struct model *model, const struct track *track)
{
	for (size_t i = 0; i < ARRAY_SIZE(one_to_one); i++)
		if (one_to_one[i].track == track->kind)
			add_row(model, one_to_one[i].row, track->id,
				track->sub);
	if (track->kind == TRACK_IRQ) {
		add_row(model, ROW_INTERRUPTS, track->id, 0);
		add_row(model, ROW_LEVEL, track->id,
			level_of(model, track->sub));
		add_row(model, ROW_IRQ, track->sub, 0);
	}
}

u32 model_row_count(const struct model *model)
{
	return model->rows.count;
}

struct row model_row(const struct model *model, u32 number)
{
	return model->rows.at[number];
}

u32 row_own_track(const struct model *model, struct row row)
{
	for (size_t i = 0; i < ARRAY_SIZE(one_to_one); i++)
		if (one_to_one[i].row == row.kind)
			return model_find_track(model, one_to_one[i].track,
						row.id, row.sub);
	return NO_TRACK;
}

bool row_has_track(const struct model *model, struct row row, u32 number)
{
	const struct track *track = &model->tracks.at[number];
	bool irq = track->kind == TRACK_IRQ;

	switch (row.kind) {
	case ROW_ALL:
		return track->kind == TRACK_CPU || track->kind == TRACK_NO_CPU;
	case ROW_INTERRUPTS:
		return irq && track->id == row.id;
	case ROW_LEVEL:
		return irq && track->id == row.id &&
		       level_of(model, track->sub) == row.sub;
	case ROW_IRQ:
		return irq && track->sub == row.id;
	default:
		return track->id == row.id &&
		       row_own_track(model, row) == number;
	}
}

bool row_has_event(const struct model *model, struct row row,
		   const struct event *event)
{
	u32 tracks[EVENT_TRACKS];
	unsigned int count = event_tracks(model, event, tracks);

	for (unsigned int i = 0; i < count; i++)
		if (row_has_track(model, row, tracks[i]))
			return true;
	return false;
}
