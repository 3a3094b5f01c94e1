/* SPDX-License-Identifier: MIT */
/* The text form's writer, as its parts share it. */
#ifndef CONVERT_TEXTFORM_WRITER_H
#define CONVERT_TEXTFORM_WRITER_H

#include "convert/textform/spell.h"
#include "convert/textform/terms.h"
#include "lib/model/replay.h"

/* How a field is written. */
struct habit {
	enum encoding encoding;
	u64 last;
};

/* How a record is written. */
struct style {
	struct text name;
	u64 written;
	struct habit fields[MAX_FIELDS];
};

struct text_writer {
	struct model *model;
	struct symbols *symbols;
	const struct log *log;
	const struct dictionary *dictionary;
	struct replay *replay; /* keeps step with the records, for their names */
	struct text out;
	struct text gloss;
	int fd;
	int error;

	/* Only what the log has is declared. */
	struct style *styles[RECORD_IDS];
	unsigned long sections; /* a bit for each of usual_sections */
	bool later_origins[UINT8_MAX + 1];

	struct log_entry entry;
};

/* The section of an origin that this release has no name for. */
#define LATER_SECTION "origin%d"

/* header.c */
struct style *style_new(const struct dictionary *dictionary, u8 id);
void form_write_header(struct text_writer *writer);

#endif
