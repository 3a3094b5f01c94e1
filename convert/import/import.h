/* SPDX-License-Identifier: MIT */
/* Turns a trace of another form into a log, which is then read like any other. */
#ifndef CONVERT_IMPORT_IMPORT_H
#define CONVERT_IMPORT_IMPORT_H

#include "convert/import/feed.h"
#include "viewer/text/text.h"

struct import {
	const char *path; /* for messages */
	const char *file; /* to open again; NULL for a pipe */
	const char *arch; /* as the user gave it, or NULL */
	const char *host; /* the same */
	struct feed feed;
	char *first_line; /* of a text format; good until the next line is read */
	int log; /* an empty file to write the log to */
	bool flawed; /* some of the input could not be read */
	u64 bad_lines;

	/* Private. */
	u64 last_bad_line;
	struct text first_bad_line;
	s64 progress_due_ns;
	bool shows_progress;
};

/* Returns the ABI_* of an architecture as uname -m prints it, or UNKNOWN_8. */
u8 abi_of_arch(const char *arch);

/* Returns the descriptor of a temporary file, or a negative errno. */
int import_scratch(struct error *err);
/* Says that a temporary file could not be written, and returns @code. */
int import_scratch_failed(int code, struct error *err);
/* The same of a copy of @path, if @code says that there was no room for it. */
void blame_scratch_if_full(const char *path, int code, struct error *err);

/* Warns on standard error.  The words follow the path, and may be anyone's. */
void import_warn(struct import *import, const char *format, ...) __printf(2, 3);
/* The same, of input that could not be read: `rtview check` then fails. */
#define import_flaw(import, ...) \
	((import)->flawed = true, import_warn(import, __VA_ARGS__))

/* So far, with the flaws that only import_finish() will speak of. */
static inline bool import_is_flawed(const struct import *import)
{
	return import->flawed || import->bad_lines ||
	       import->feed.trouble.text[0];
}

/* The next line that is whole and not blank, with progress shown; or NULL. */
char *import_line(struct import *import);
/* Counts the feed's last line as unreadable.  @why may be NULL. */
void import_bad_line(struct import *import, const char *line, const char *why);

/* Shows on a terminal how far a slow import is; @whole is 0 if not known. */
void import_progress(struct import *import, u64 done, u64 whole);
void import_hide_progress(struct import *import);

/* Says what was left unread.  Returns @result, unless the feed was refused. */
int import_finish(struct import *import, int result, struct error *err);

#endif
