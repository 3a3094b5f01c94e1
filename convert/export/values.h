/* SPDX-License-Identifier: MIT */
/* Any event's arguments as numbers and text, and what to call things. */
#ifndef CONVERT_EXPORT_VALUES_H
#define CONVERT_EXPORT_VALUES_H

#include "convert/export/walk.h"

enum value_type { VALUE_UNSIGNED, VALUE_SIGNED, VALUE_BOOL, VALUE_TEXT };

struct value {
	const char *name; /* anyone's text */
	unsigned int field; /* its place in the record; MAX_FIELDS for "symbol" */
	enum value_type type;
	u64 number; /* also of text that spells one */
	const char *text; /* anyone's */
};

/* Goes through the arguments that are known, as `rtview dump --json` has them. */
struct values {
	const struct model *model;
	struct symbols *symbols;
	const struct event *event;
	struct text *scratch; /* holds the value's text */
	struct value value;

	/* Private, and zero at first. */
	unsigned int next;
	const struct field_def *code;
};

bool values_next(struct values *values);

enum value_type value_type(const struct field_def *field);
/* NULL if there is none, or @name is NULL. */
const struct field_def *record_field(const struct record_def *def,
				     const char *name);

static inline const struct record_def *event_def(const struct model *model,
						 const struct event *event)
{
	return &model_dictionary(model)->records[event->record.id];
}

/* Letters, digits and underscores: any other byte becomes an underscore. */
void text_identifier(struct text *text, const char *name);

/* These are safe to print. */
void text_event_title(struct text *text, const struct model *model,
		      const struct event *event);
void text_slice_title(struct text *text, const struct model *model,
		      const struct slice *slice);
/* What the slices of a row are: "system calls". */
const char *slice_kind_name(enum track_kind kind);

/* The argument that says an edge of the slice is not where it was; or NULL. */
const char *slice_flag(const struct walk *walk, const struct slice *slice,
		       const struct event *event, bool opens);

#endif
