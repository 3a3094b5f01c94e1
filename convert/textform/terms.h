/* SPDX-License-Identifier: MIT */
/* What the writer and the reader of the text form agree on. */
#ifndef CONVERT_TEXTFORM_TERMS_H
#define CONVERT_TEXTFORM_TERMS_H

#include "lib/log/rewrite/entry.h"

struct section {
	const char *name; /* NULL ends a list */
	u8 origin; /* ORIGIN_NOTES for a cached one */
	const char *about;
};

/* Those that a file need not declare. */
extern const struct section usual_sections[];

/* NULL for an origin of a later release. */
const struct section *section_of(u8 origin, u8 id);

enum encoding { BY_DEFAULT, BY_PLAIN, BY_DELTA, BY_STRIDE, ENCODING_COUNT };

extern const char *const encoding_names[ENCODING_COUNT];

struct flag_word {
	u8 flag;
	const char *word; /* NULL ends the list */
};

extern const struct flag_word flag_words[];

/* Whether all its bits set is written as "?". */
bool field_may_be_unknown(const struct field_def *field);

/* What a field holds when a line leaves it out, unless %encode says otherwise. */
u64 field_usual_value(const struct field_def *field);

/* If a timed line's columns stand for @field, sets @number to what they say. */
bool field_in_columns(const struct dictionary *dictionary,
		      const struct log_entry *entry,
		      const struct field_def *field, u64 *number);

static inline u64 field_mask(const struct field_def *field)
{
	return UINT64_MAX >> (64 - 8 * field->type->size);
}

/* It is written as the kernel counts, and stored as RECORD_PRIO() of that. */
static inline bool field_is_prio(const struct field_def *field)
{
	return field->meaning == MEANS_PRIO && field->type->size == 1;
}

#endif
