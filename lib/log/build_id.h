/* SPDX-License-Identifier: MIT */
/* A file's GNU build id, as notes hold it. */
#ifndef LOG_BUILD_ID_H
#define LOG_BUILD_ID_H

#include "lib/log/dictionary.h"

/* Unused bytes are zero, so memcmp() compares two. */
struct build_id {
	u8 size; /* 0 if unknown */
	u8 bytes[RECORD_BUILD_ID_SIZE];
};

/* Keeps the start of a longer one. */
static inline struct build_id build_id_of(const void *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, sizeof(id.bytes)) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

#endif
