// SPDX-License-Identifier: MIT
#include "lib/log/change.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/log/log.h"

static void (*on_change)(void);

void log_on_change(void (*fn)(void))
{
	on_change = fn;
}

bool log_has_changed(const struct log *log)
{
	return log->damage->changed;
}

static bool note_if(const struct log *log, bool changed)
{
	if (changed && !atomic_exchange(&log->damage->changed, true) &&
	    on_change)
		on_change();
	return log_has_changed(log);
}

/* A header has its chunk's times and sums, so no other log has it there. */
static bool has_last_header(const struct log *log)
{
	struct chunk_header found;

	return !log->last_offset ||
	       (pread(log->fd, &found, sizeof(found),
		      (off_t)log->last_offset) == sizeof(found) &&
		!memcmp(&found, &log->last_header, sizeof(found)));
}

bool log_look_for_change(const struct log *log)
{
	/* A followed log's writer may take back a chunk that it could not finish. */
	u64 least = log->following && log->last_offset ?
			    log->last_offset + sizeof(log->last_header) +
				    log->last_header.size :
			    log->file_size;
	struct stat now;

	return note_if(log, fstat(log->fd, &now) < 0 || now.st_size < least ||
				    !has_last_header(log));
}

/* A file that has only grown has a new time too. */
static bool was_written_in_place(const struct log *log)
{
	const struct stat *then = &log->opened;
	struct stat now;

	return !fstat(log->fd, &now) && now.st_size == then->st_size &&
	       (now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

bool change_explains_failure(const struct log *log, bool was_sound)
{
	return note_if(log, was_sound || was_written_in_place(log)) ||
	       log_look_for_change(log);
}

const struct stat *log_file_status(const struct log *log)
{
	return &log->opened;
}

char *log_file_path(const struct log *log)
{
	char self[32], *path;
	struct stat found;

	snprintf(self, sizeof(self), "/proc/self/fd/%d", log->fd);
	path = realpath(self, NULL);
	if (path && !stat(path, &found) && found.st_dev == log->opened.st_dev &&
	    found.st_ino == log->opened.st_ino)
		return path;
	free(path);
	return NULL;
}

bool log_file_is_locked(const struct log *log)
{
	if (flock(log->fd, LOCK_SH | LOCK_NB) < 0)
		return errno == EWOULDBLOCK;
	flock(log->fd, LOCK_UN);
	return false;
}

void log_list_damage(const struct log *log, struct chunk_numbers *damaged)
{
	for (u32 number = 0; number < log->chunks.count; number++)
		if (log->chunks.at[number].damaged)
			*array_push(&damaged->list) = number;
}

void log_presume_damage(const struct log *log,
			const struct chunk_numbers *damaged)
{
	array_for_each(chunk, &log->chunks)
		chunk->sound = true;
	array_for_each(number, &damaged->list)
		if (*number < log->chunks.count)
			log->chunks.at[*number].sound = false;
}
