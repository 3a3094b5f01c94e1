/* SPDX-License-Identifier: MIT */
/* A cut in the making, as its parts share it. */
#ifndef CONVERT_CUT_CUTTER_H
#define CONVERT_CUT_CUTTER_H

#include "lib/base/map.h"
#include "lib/log/rewrite/live_tasks.h"
#include "lib/log/rewrite/record_writer.h"
#include "lib/model/replay.h"

struct cutter {
	struct model *model;
	const struct log *log;
	struct replay *replay;
	s64 from_ns;
	s64 to_ns;
	struct record_writer *writer;

	/* What came before the interval. */
	ARRAY(struct early_note) early_notes;
	size_t early_notes_taken;
	struct live_tasks live_tasks;
	cpu_set_t lost;

	/* What the interval refers to. */
	struct map stacks;
	struct map pids;
	struct map tasks_written;
	struct map tids_noted;

	struct log_entry entry;
};

/* Writes cutter->entry, which has the whole log's times. */
static inline void cutter_add(struct cutter *cutter)
{
	entry_shift(&cutter->entry, log_dictionary(cutter->log),
		    -cutter->from_ns);
	record_writer_add(cutter->writer, &cutter->entry);
}

/* state.c: writes the state at the start.  Returns the first event not before it. */
const struct event *cutter_write_start(struct cutter *cutter);
/* Tells of @task if it was gone by the start, since it is referred to. */
void cutter_write_if_gone(struct cutter *cutter, u32 task);

/* notes.c */
void cutter_gather_early_notes(struct cutter *cutter);
/* Brings the live tasks up to @ns. */
void cutter_take_early_notes(struct cutter *cutter, s64 ns);
void cutter_want_stack(struct cutter *cutter, const struct log_record *record);
void cutter_write_notes(struct cutter *cutter);

#endif
