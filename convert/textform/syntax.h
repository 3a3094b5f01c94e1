/* SPDX-License-Identifier: MIT */
/* What the writer and the reader of the text form agree on. */
#ifndef CONVERT_TEXTFORM_SYNTAX_H
#define CONVERT_TEXTFORM_SYNTAX_H

#include "lib/log/rewrite/entry.h"

struct textform_section {
	const char *name; /* NULL ends a list */
	u8 origin; /* ORIGIN_NOTES for a cached one */
	const char *about;
};

/* A file need not declare these sections. */
extern const struct textform_section syntax_sections[];

/* Returns NULL for an origin of a later release. */
const struct textform_section *syntax_section_of(u8 origin, u8 id);

enum field_encoding {
	BY_DEFAULT,
	BY_PLAIN,
	BY_DELTA,
	BY_STRIDE,
	ENCODING_COUNT
};

/* Whether a value is written as a difference from earlier ones. */
static inline bool syntax_is_relative(enum field_encoding encoding)
{
	return encoding == BY_DELTA || encoding == BY_STRIDE;
}

extern const char *const syntax_encodings[ENCODING_COUNT];

struct field_flag_word {
	u8 flag;
	const char *word; /* NULL ends the list */
};

extern const struct field_flag_word syntax_field_flags[];

/* Whether the field is written as "?" when all its bits are set. */
bool syntax_may_be_unknown(const struct field_def *field);

/* What a field holds when a line leaves it out, unless %encode says otherwise. */
u64 syntax_usual_value(const struct field_def *field);

/* If a timed line's columns stand for @field, sets @number to what they say. */
bool syntax_in_columns(const struct dictionary *dictionary,
		       const struct log_entry *entry,
		       const struct field_def *field, u64 *number);

static inline u64 field_mask(const struct field_def *field)
{
	return UINT64_MAX >> (64 - 8 * field->type->size);
}

/*
 * A priority is written as the kernel counts it, and stored as RECORD_PRIO() of
 * that.
 */
static inline bool field_is_prio(const struct field_def *field)
{
	return field->meaning == MEANS_PRIO && field->type->size == 1;
}

#endif
