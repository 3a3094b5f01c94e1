// SPDX-License-Identifier: MIT
/* Lists the tracks that a row is made of. */
#include "viewer/index/internal.h"

static void add_source(struct row_sources *sources, u32 track, u32 row,
		       bool losses_only)
{
	if (track != NO_TRACK)
		*array_push(&sources->all) =
			(struct row_source){ .track = track,
					     .row = row,
					     .losses_only = losses_only,
					     .state.who = NO_WHO };
}

void row_sources_add(struct row_sources *sources, const struct model *model,
		     struct row row, u32 number)
{
	if (row.kind == ROW_ALL) {
		add_source(sources, 0, number, false);
		for (int cpu = 0; cpu < MAX_CPUS; cpu++)
			add_source(sources, model->cpu_tracks[cpu] ?: NO_TRACK,
				   number, false);
	} else if (row.kind == ROW_INTERRUPTS || row.kind == ROW_LEVEL ||
		   row.kind == ROW_IRQ) {
		const u32 *tracks = model->irq_tracks.at;

		for (size_t i = 0; i < model->irq_tracks.count; i++)
			if (row_has_track(model, row, tracks[i]))
				add_source(sources, tracks[i], number, false);
		if (row.kind != ROW_IRQ)
			add_source(sources,
				   model_find_track(model, TRACK_CPU, row.id,
						    0),
				   number, true);
	} else {
		add_source(sources, row_own_track(model, row), number, false);
	}
}
