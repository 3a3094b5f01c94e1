/* SPDX-License-Identifier: MIT */
/* The state of the text form's writer, which its files share. */
#ifndef CONVERT_TEXTFORM_WRITER_H
#define CONVERT_TEXTFORM_WRITER_H

#include "convert/textform/emit.h"
#include "convert/textform/syntax.h"
#include "lib/model/replay.h"

/* How a field is written. */
struct field_style {
	enum field_encoding encoding;
	u64 last;
};

/* How a record is written. */
struct record_style {
	struct text name;
	u64 written;
	struct field_style fields[MAX_FIELDS];
};

struct textform_writer {
	struct model *model;
	struct symbols *symbols;
	const struct log *log;
	const struct dictionary *dictionary;
	struct replay *replay; /* keeps step with the records, for their names */
	struct text out;
	struct text annotation;
	int fd;
	int error;

	/* Only what the log has is declared. */
	struct record_style *styles[RECORD_IDS];
	unsigned long sections; /* a bit for each of syntax_sections */
	bool later_origins[UINT8_MAX + 1];

	struct log_entry entry;
};

/* The section of an origin that this release has no name for. */
#define LATER_SECTION "origin%d"

/* header.c */
struct record_style *textform_style_new(const struct dictionary *dictionary,
					u8 id);
void textform_write_header(struct textform_writer *writer);

#endif
