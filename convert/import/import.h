/* SPDX-License-Identifier: MIT */
/* Turns a trace of another form into a log, which is then read like any other. */
#ifndef CONVERT_IMPORT_IMPORT_H
#define CONVERT_IMPORT_IMPORT_H

#include "convert/import/byte_reader.h"
#include "viewer/text/text.h"

struct import {
	const char *path; /* for messages */
	const char *file; /* to open again; NULL for a pipe */
	const char *arch; /* as the user gave it, or NULL */
	const char *host; /* as the user gave it, or NULL */
	struct byte_reader in;
	char *first_line; /* of a text format; good until the next line is read */
	int log; /* an empty file to write the log to */
	bool flawed; /* some of the input could not be read */
	u64 bad_lines;
	bool between_traces; /* the text here is something else, so no line is bad */

	/* Private. */
	u64 last_bad_line;
	struct text first_bad_line;
	s64 progress_due_ns;
	bool shows_progress;
};

/* Returns the ABI_* of an architecture as uname -m prints it, or UNKNOWN_8. */
u8 import_abi_of_arch(const char *arch);

/* Returns the descriptor of a temporary file, or a negative errno. */
int import_scratch(struct error *err);
/* Says that a temporary file could not be written, and returns @code. */
int import_scratch_failed(int code, struct error *err);
/* If @code means a lack of room, says in @err that @path could not be copied. */
void import_explain_full_scratch(const char *path, int code, struct error *err);

/* Warns on standard error.  The words follow the path, and may be untrusted. */
void import_warn(struct import *import, const char *format, ...) __printf(2, 3);
/* Warns of input that could not be read, so that `rtview check` then fails. */
#define import_flaw(import, ...) \
	((import)->flawed = true, import_warn(import, __VA_ARGS__))

/*
 * Whether there is a flaw so far, even one that only import_finish() will
 * report.
 */
static inline bool import_is_flawed(const struct import *import)
{
	return import->flawed || import->bad_lines ||
	       import->in.failure.text[0];
}

/*
 * Returns the next line that is whole and not blank, or NULL.  It shows
 * progress.
 */
char *import_line(struct import *import);
/* Counts the line that was read last as unreadable.  @why may be NULL. */
void import_bad_line(struct import *import, const char *line, const char *why);

/* Shows on a terminal how far a slow import is; @whole is 0 if not known. */
void import_progress(struct import *import, u64 done, u64 whole);
void import_hide_progress(struct import *import);

/*
 * Says what was left unread.  Returns @result, unless the input was past a
 * limit.
 */
int import_finish(struct import *import, int result, struct error *err);

#endif
