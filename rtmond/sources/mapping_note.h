/* SPDX-License-Identifier: MIT */
/* MAPPING notes: which file's code a process has at which address. */
#ifndef RTMOND_SOURCES_MAPPING_NOTE_H
#define RTMOND_SOURCES_MAPPING_NOTE_H

#include "lib/log/build_id.h"
#include "lib/log/run.h"

struct mapping {
	u32 pid;
	u64 start;
	u64 size;
	u64 offset;
	u64 inode; /* tells the file from a later one at the same path */
	const char *path; /* as the process sees it */
	struct build_id build_id;
};

/* Adds a note, with the file's own build id if @mapping has none. */
void mapping_note_add(struct run_builder *notes, u64 clock,
		      const struct mapping *mapping);

/*
 * Adds a note for each executable mapping that @pid has now.  Returns how many,
 * or a negative errno if the process is gone or is not ours to look at.
 */
int mapping_notes_from_proc(struct run_builder *notes, u64 clock, u32 pid);

#endif
