/* SPDX-License-Identifier: MIT */
/* The state of the text form's reader, which its files share. */
#ifndef CONVERT_TEXTFORM_READER_H
#define CONVERT_TEXTFORM_READER_H

#include "lib/base/map.h"
#include "lib/log/rewrite/record_writer.h"
#include "convert/import/import.h"
#include "convert/textform/scan.h"
#include "convert/textform/syntax.h"

/* How a field, or the time, is to be read. */
struct field_coding {
	enum field_encoding encoding;
	char *default_word; /* NULL for the usual value */
	s64 stride;
	u64 last;
	u64 last_generation; /* @last holds only while this is the reader's */
};

struct textform_reader {
	struct import *import;
	struct error why; /* why the current line cannot be read */
	u64 generation; /* goes up after each line that cannot be read */

	/* The header.  It ends, and the log begins, at the first record. */
	struct facts facts;
	size_t fact_bytes;
	ARRAY(struct rec_sync) clocks;
	s64 length_ns;
	ARRAY(struct textform_section) sections;
	struct dictionary dictionary;
	ARRAY(char *) type_lines; /* the dictionary points into them */
	bool declared[RECORD_IDS];
	struct map ids; /* by the hash of a name */
	struct record_writer *writer;

	struct field_coding time;
	struct field_coding codings[RECORD_IDS][MAX_FIELDS];
	enum { GOES_ON, ENDED, ENDED_CUT } ending;
	s64 latest_ns;
	bool out_of_order;
	struct log_entry entry;
	char words[BYTE_READER_LIMIT + 1]; /* the line at hand */
};

/* Each parser returns false, through this, if it cannot read its words. */
#define refuse(reader, ...) (error_set(&(reader)->why, 0, __VA_ARGS__), false)

/* types.c */
void textform_types_init(struct textform_reader *reader);
bool textform_parse_type(struct textform_reader *reader, char *rest);
/* @word is a record's name, or NAME/ID. */
bool textform_find_record(struct textform_reader *reader, char *word, u8 *id);
/*
 * Returns the first stored field of that name that is not among the bits of
 * @taken.
 */
const struct field_def *textform_find_field(struct textform_reader *reader,
					    u8 id, const char *name,
					    unsigned int taken);

/* metadata.c */
bool textform_parse_metadata(struct textform_reader *reader, char *rest);

/* line.c: fills reader->entry. */
bool textform_parse_record_line(struct textform_reader *reader, char *rest);

#endif
