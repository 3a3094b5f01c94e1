// SPDX-License-Identifier: MIT
/* Finds a log's chunks: from its index if that is whole, else one by one. */
#include <unistd.h>

#include "lib/log/change.h"
#include "lib/log/log.h"

#define HEADER_SIZE sizeof(struct chunk_header)
#define SEARCH_WINDOW 16384

struct listed {
	u64 offset;
	struct chunk_header header;
};

struct listing {
	ARRAY(struct listed) chunks; /* last first */
	struct listed last_index;
	struct chunk_header index[INDEX_ENTRIES];
};

static bool read_header(const struct log *log, u64 offset,
			struct chunk_header *header)
{
	return pread(log->fd, header, HEADER_SIZE, (off_t)offset) ==
		       HEADER_SIZE &&
	       chunk_header_is_sound(header);
}

/*
 * Lists the chunks of the index that runs from *@start to *@end, and moves both
 * to the index before it.  Chunks must tile the file, or the index is wrong.
 */
static bool list_index(struct log *log, struct listing *listing, u64 *start,
		       u64 *end)
{
	struct chunk_header header;
	u64 offset = *start;

	if (!read_header(log, offset, &header) || header.type != CHUNK_INDEX ||
	    offset + HEADER_SIZE + header.size != *end ||
	    header.raw_size > sizeof(listing->index) ||
	    !load_payload(log, &log->loader, offset, &header, listing->index))
		return false;

	if (!listing->last_index.offset)
		listing->last_index = (struct listed){ offset, header };
	for (size_t i = header.raw_size / HEADER_SIZE; i--;) {
		const struct chunk_header *entry = &listing->index[i];

		if (!chunk_header_is_sound(entry) ||
		    offset < HEADER_SIZE + entry->size)
			return false;
		offset -= HEADER_SIZE + entry->size;
		*array_push(&listing->chunks) =
			(struct listed){ offset, *entry };
	}
	*start = header.first;
	*end = offset;
	return true;
}

static bool list_all(struct log *log, struct listing *listing)
{
	u64 start, end = log->file_size - HEADER_SIZE;
	struct chunk_header header;

	if (!read_header(log, end, &header) || header.type != CHUNK_END)
		return false;
	for (start = header.first; start;)
		if (!list_index(log, listing, &start, &end))
			return false;
	return end == sizeof(struct file_header);
}

static int take_index(struct log *log, struct error *err)
{
	struct listing *listing = new_zeroed(struct listing, 1);
	int ret = 0;

	if (list_all(log, listing)) {
		for (size_t i = listing->chunks.count; !ret && i--;)
			ret = chunk_table_add(log, listing->chunks.at[i].offset,
					      &listing->chunks.at[i].header,
					      err);
		log->scanned = log->file_size;
		log->ended = true;
		log->last_offset = listing->last_index.offset;
		log->last_header = listing->last_index.header;
	}
	free(listing->chunks.at);
	free(listing);
	return ret;
}

/* The offset of the first sound header from @offset on, or the file's size. */
static u64 find_header(const struct log *log, u64 offset)
{
	char window[SEARCH_WINDOW + HEADER_SIZE];

	for (; offset < log->file_size; offset += SEARCH_WINDOW) {
		ssize_t size =
			pread(log->fd, window, sizeof(window), (off_t)offset);

		for (ssize_t at = 0; at + (ssize_t)HEADER_SIZE <= size; at++)
			if (window[at] == CHUNK_MAGIC[0] &&
			    chunk_header_is_sound((void *)window + at))
				return MIN(offset + at, log->file_size);
	}
	return log->file_size;
}

static int scan_on(struct log *log, struct error *err)
{
	struct chunk_header header;
	int ret = 0;

	if (log->scanned == sizeof(struct file_header))
		ret = take_index(log, err);

	while (!ret && !log->ended &&
	       log->scanned + HEADER_SIZE <= log->file_size) {
		u64 offset = log->scanned;

		if (!read_header(log, offset, &header)) {
			chunk_table_add_unreadable(log, offset);
			log->scanned = find_header(log, offset + 1);
			continue;
		}
		if (offset + HEADER_SIZE + header.size > log->file_size)
			break;
		log->scanned += HEADER_SIZE + header.size;
		log->ended = header.type == CHUNK_END;
		if (!log->ended) {
			log->last_offset = offset;
			log->last_header = header;
		}
		ret = chunk_table_add(log, offset, &header, err);
		/* Say so, if there is more than was read: logs joined by cat. */
		if (log->ended && log->scanned < log->file_size)
			log_add_damage(log, log->scanned);
	}
	return ret;
}

/* Another log's bytes must pass neither for growth nor for damage. */
int scan_chunks(struct log *log, struct error *err)
{
	int ret;

	if (!log->following)
		fstat(log->fd, &log->opened);
	else if (log_look_for_change(log))
		return 0;
	ret = scan_on(log, err);
	log_look_for_change(log);
	return ret;
}
