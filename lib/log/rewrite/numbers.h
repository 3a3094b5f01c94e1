/* SPDX-License-Identifier: MIT */
/* The numbers by which records refer to notes.  Each log has its own. */
#ifndef LOG_REWRITE_NUMBERS_H
#define LOG_REWRITE_NUMBERS_H

#include "lib/log/reader.h"

enum numbering {
	NUMBERING_LABELS,
	NUMBERING_SAMPLERS,
	NUMBERING_OBJECTS,
	NUMBERING_STACKS, /* with their copies and blocks */
};

typedef u32 renumber_fn(enum numbering numbering, u32 number, void *arg);

/* Replaces each number that @record has or refers to with what @fn gives. */
void record_renumber(void *record, const struct dictionary *dictionary,
		     renumber_fn *fn, void *arg);

static inline bool record_is_stack_note(u8 id)
{
	return id == EV_STACK || id == EV_STACK_COPY || id == EV_STACK_BLOCK;
}

/* The notes that several logs have between them.  All zeros is an empty one. */
struct joint_numbers {
	ARRAY(struct joint_note) notes[NUMBERING_STACKS];
	u64 next_stack;
	u32 logs;
	const char *exhausted; /* what there are too many of, or NULL */
};

/* Maps one log's own numbers to those of the merged log. */
struct own_numbers {
	struct joint_numbers *joint;
	ARRAY(u32) of[NUMBERING_STACKS]; /* merged numbers plus one, or 0 */
	u64 first_stack;
	u64 stacks;
	u32 log;
};

/* Adds @log's notes to @joint, and fills @own.  Equal notes share a number. */
void numbers_join(struct joint_numbers *joint, struct own_numbers *own,
		  const struct log *log);
/* A callback for record_renumber(), whose argument is a struct own_numbers. */
renumber_fn numbers_translate;
/* Whether numbers_join() takes notes with this @id, so that they need no copy. */
bool numbers_hold(u8 id);

typedef void joint_note_fn(const void *note, size_t size, void *arg);

void numbers_for_each_note(const struct joint_numbers *joint, joint_note_fn *fn,
			   void *arg);
void own_numbers_free(struct own_numbers *own);
void joint_numbers_free(struct joint_numbers *joint);

#endif
