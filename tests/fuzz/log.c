// SPDX-License-Identifier: MIT
/* A log.  Its sums are put right, or no change would get past them. */
#include "lib/base/alloc.h"
#include "lib/log/format.h"
#include "tests/fuzz/fuzz.h"

static void correct_sums(u8 *at, const u8 *end)
{
	while (end - at >= (ptrdiff_t)sizeof(struct chunk_header)) {
		struct chunk_header *header = (void *)at;

		at += sizeof(*header);
		if (header->size > end - at)
			return;
		if (header->encoding == ENCODING_PLAIN)
			header->raw_size = header->size;
		header->payload_sum = chunk_checksum(at, header->size);
		header->header_sum = chunk_header_checksum(header);
		at += header->size;
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u8 *log;

	if (size < sizeof(struct file_header) || *data != (u8)*FILE_MAGIC)
		return -1;
	log = memcpy(must(malloc(size)), data, size);
	correct_sums(log + sizeof(struct file_header), log + size);
	view_bytes(log, size);
	free(log);
	return 0;
}
