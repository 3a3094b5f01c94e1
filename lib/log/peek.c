// SPDX-License-Identifier: MIT
#include "lib/log/peek.h"

#include <unistd.h>

#include "lib/log/format.h"
#include "lib/log/run.h"

bool log_peek_magic(int fd)
{
	struct file_header header;

	return pread(fd, header.magic, sizeof(header.magic), 0) ==
		       sizeof(header.magic) &&
	       !memcmp(header.magic, FILE_MAGIC, sizeof(header.magic));
}

static void add_facts(struct facts *facts, char *strings, size_t size)
{
	for (char *next = strings; next < strings + size;) {
		char *value = next;
		const char *key;

		next += strlen(next) + 1;
		key = strsep(&value, "=");
		if (value && fact_key_is_valid(key))
			facts_add(facts, key, value);
	}
}

void log_peek_facts(int fd, struct facts *facts)
{
	off_t offset = sizeof(struct file_header);
	struct chunk_header header;
	char *strings;

	if (!log_peek_magic(fd) ||
	    pread(fd, &header, sizeof(header), offset) != sizeof(header) ||
	    header.header_sum != chunk_header_checksum(&header) ||
	    header.type != CHUNK_PREAMBLE || header.size > RUN_SIZE_LIMIT)
		return;
	strings = new_zeroed(char, header.size + 1);
	offset += sizeof(header);
	if (pread(fd, strings, header.size, offset) == header.size &&
	    chunk_checksum(strings, header.size) == header.payload_sum)
		add_facts(facts, strings, header.size);
	free(strings);
}
