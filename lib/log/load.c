// SPDX-License-Identifier: MIT
/* Reads one chunk's payload: checked, and decompressed. */
#include <sys/uio.h>

#include "lib/log/change.h"
#include "lib/log/log.h"
#include "lib/log/planes.h"

bool chunk_header_is_sound(const struct chunk_header *header)
{
	return !memcmp(header->magic, CHUNK_MAGIC, sizeof(header->magic)) &&
	       header->header_sum == chunk_header_checksum(header) &&
	       header->size <= RUN_SIZE_LIMIT &&
	       header->raw_size <= RUN_SIZE_LIMIT;
}

/* The header may be the index's copy, so the one in place is checked too. */
static bool read_stored(const struct log *log, u64 offset,
			const struct chunk_header *header, void *stored)
{
	struct chunk_header found;
	struct iovec parts[] = { { &found, sizeof(found) },
				 { stored, header->size } };

	return preadv(log->fd, parts, 2, (off_t)offset) ==
		       sizeof(found) + header->size &&
	       !memcmp(&found, header, sizeof(found)) &&
	       chunk_checksum(stored, header->size) == header->payload_sum;
}

static bool decompress(const struct log *log, struct loader *loader,
		       const struct chunk_header *header, void *payload)
{
	size_t size = planes_bound(header->raw_size);

	if (!loader->zstd)
		loader->zstd = must(ZSTD_createDCtx());
	if (header->encoding == ENCODING_ZSTD)
		return ZSTD_decompressDCtx(loader->zstd, payload,
					   header->raw_size, loader->stored.at,
					   header->size) == header->raw_size;

	array_reserve(&loader->planes, size);
	size = ZSTD_decompressDCtx(loader->zstd, loader->planes.at, size,
				   loader->stored.at, header->size);
	return !ZSTD_isError(size) &&
	       planes_join(&log->preamble.dictionary, loader->planes.at, size,
			   payload, header->raw_size);
}

bool load_payload(const struct log *log, struct loader *loader, u64 offset,
		  const struct chunk_header *header, void *payload)
{
	if (header->encoding == ENCODING_PLAIN)
		return header->size == header->raw_size &&
		       read_stored(log, offset, header, payload);

	array_reserve(&loader->stored, header->size);
	return header->encoding <= ENCODING_PLANES &&
	       read_stored(log, offset, header, loader->stored.at) &&
	       decompress(log, loader, header, payload);
}

void loader_free(struct loader *loader)
{
	ZSTD_freeDCtx(loader->zstd);
	free(loader->stored.at);
	free(loader->planes.at);
}

void log_add_damage(const struct log *log, u64 offset)
{
	struct damage *damage = log->damage;

	if (!damage->count++ || offset < damage->first_offset)
		damage->first_offset = offset;
}

bool load_chunk(const struct log *log, struct loader *loader,
		struct chunk *chunk, void *payload)
{
	if (load_payload(log, loader, chunk->offset, &chunk->header, payload)) {
		chunk->sound = true;
		return true;
	}
	if (!change_explains_failure(log, chunk->sound) &&
	    !atomic_exchange(&chunk->damaged, true))
		log_add_damage(log, chunk->offset);
	return false;
}
