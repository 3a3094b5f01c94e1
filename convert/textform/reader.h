/* SPDX-License-Identifier: MIT */
/* The text form's reader, as its parts share it. */
#ifndef CONVERT_TEXTFORM_READER_H
#define CONVERT_TEXTFORM_READER_H

#include "lib/base/map.h"
#include "lib/log/rewrite/record_writer.h"
#include "convert/import/import.h"
#include "convert/textform/scan.h"
#include "convert/textform/terms.h"

/* How a field, or the time, is to be read. */
struct coding {
	enum encoding encoding;
	char *default_word; /* NULL for the usual value */
	s64 stride;
	u64 last;
	u64 last_era; /* @last holds only while this is the reader's */
};

struct text_reader {
	struct import *import;
	struct error why; /* the line at hand cannot be read */
	u64 era; /* one more after each line that could not be */

	/* The header.  It ends, and the log begins, at the first record. */
	struct facts facts;
	size_t fact_bytes;
	ARRAY(struct rec_sync) clocks;
	s64 length_ns;
	ARRAY(struct section) sections;
	struct dictionary dictionary;
	ARRAY(char *) type_lines; /* the dictionary points into them */
	bool declared[RECORD_IDS];
	struct map ids; /* by the hash of a name */
	struct record_writer *writer;

	struct coding time;
	struct coding codings[RECORD_IDS][MAX_FIELDS];
	enum { GOES_ON, ENDED, ENDED_CUT } ending;
	s64 latest_ns;
	bool out_of_order;
	struct log_entry entry;
	char words[FEED_LIMIT + 1]; /* the line at hand */
};

/* Each parser returns false, through this, if it cannot read its words. */
#define refuse(reader, ...) (error_set(&(reader)->why, 0, __VA_ARGS__), false)

/* types.c */
void form_types_init(struct text_reader *reader);
bool form_parse_type(struct text_reader *reader, char *rest);
/* @word is a record's name, or NAME/ID. */
bool form_find_record(struct text_reader *reader, char *word, u8 *id);
/* The first stored field of that name that is not among the bits of @taken. */
const struct field_def *form_find_field(struct text_reader *reader, u8 id,
					const char *name, unsigned int taken);

/* metadata.c */
bool form_parse_metadata(struct text_reader *reader, char *rest);

/* line.c: fills reader->entry. */
bool form_parse_record_line(struct text_reader *reader, char *rest);

#endif
