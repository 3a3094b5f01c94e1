/* SPDX-License-Identifier: MIT */
/* The state of a cut, which the files of this directory share. */
#ifndef CONVERT_CUT_PRIVATE_H
#define CONVERT_CUT_PRIVATE_H

#include "lib/base/map.h"
#include "lib/log/rewrite/live_tasks.h"
#include "lib/log/rewrite/record_writer.h"
#include "lib/model/replay.h"

struct cut {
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

/* Writes cut->entry, after moving its times from the whole log's to the cut's. */
static inline void cut_add(struct cut *cut)
{
	entry_shift(&cut->entry, log_dictionary(cut->log), -cut->from_ns);
	record_writer_add(cut->writer, &cut->entry);
}

/* state.c: writes the state at the start.  Returns the first event not before it. */
const struct event *cut_write_start(struct cut *cut);
/*
 * Writes a note of @task, which the interval refers to, if it was gone by the
 * start.
 */
void cut_write_if_gone(struct cut *cut, u32 task);

/* notes.c */
void cut_gather_early_notes(struct cut *cut);
/* Brings the live tasks up to @ns. */
void cut_take_early_notes(struct cut *cut, s64 ns);
void cut_want_stack(struct cut *cut, const struct log_record *record);
void cut_write_notes(struct cut *cut);

#endif
