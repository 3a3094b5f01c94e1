/* SPDX-License-Identifier: MIT */
/*
 * What becomes of a log's file while it is open.  Growth, a new name and removal
 * take nothing away.  Once it is truncated or overwritten the log has "changed":
 * what is read from then on is not the log, and must not be shown.
 */
#ifndef LOG_CHANGE_H
#define LOG_CHANGE_H

#include <sys/stat.h>

#include "lib/log/reader.h"

/* Has @fn called as soon as any log is found to have changed.  It may be NULL. */
void log_on_change(void (*fn)(void));

/* Whether reading has come upon a change.  This is cheap. */
bool log_has_changed(const struct log *log);
/* The same, after a look at the file's end. */
bool log_look_for_change(const struct log *log);

/* The file, as it was when it was opened. */
const struct stat *log_file_status(const struct log *log);
/* Where the file is now, to be freed; NULL if it has no name. */
char *log_file_path(const struct log *log);
/* rtmond holds a lock on a log for as long as it records to it. */
bool log_file_is_locked(const struct log *log);

struct chunk_numbers {
	ARRAY(u32) list;
};

/* For an index, which keeps what one reading of the whole log has found. */
void log_list_damage(const struct log *log, struct chunk_numbers *damaged);
/* Takes all other chunks as sound, so that a failure to read one is a change. */
void log_presume_damage(const struct log *log,
			const struct chunk_numbers *damaged);

/* For the reader: whether a chunk that cannot be read shows a change. */
bool change_explains_failure(const struct log *log, bool was_sound);

#endif
