/* SPDX-License-Identifier: MIT */
/* Appends protocol buffers' fields to a text. */
#ifndef CONVERT_EXPORT_PERFETTO_PROTOBUF_H
#define CONVERT_EXPORT_PERFETTO_PROTOBUF_H

#include "viewer/text/text.h"

#define VARINT_LIMIT 10

enum wire_type { WIRE_VARINT = 0, WIRE_LENGTH = 2 };

static inline size_t varint_encode(char *to, u64 number)
{
	size_t size = 0;

	for (; number > 0x7f; number >>= 7)
		to[size++] = (char)(number | 0x80);
	to[size++] = (char)number;
	return size;
}

static inline void pb_varint(struct text *out, u64 number)
{
	array_reserve(out, VARINT_LIMIT);
	out->count += varint_encode(out->at + out->count, number);
}

/* A negative number must come sign-extended to 64 bits. */
static inline void pb_number(struct text *out, u32 field, u64 number)
{
	pb_varint(out, field << 3 | WIRE_VARINT);
	pb_varint(out, number);
}

/* Starts a message or a string.  Returns what pb_close() takes. */
static inline size_t pb_open(struct text *out, u32 field)
{
	pb_varint(out, field << 3 | WIRE_LENGTH);
	text_char(out, 0);
	return out->count;
}

/* Most lengths fit the one byte that was left for them. */
static inline void pb_close(struct text *out, size_t start)
{
	size_t size = out->count - start;
	char length[VARINT_LIMIT];
	size_t more = varint_encode(length, size) - 1;

	if (more) {
		array_reserve(out, more);
		memmove(out->at + start + more, out->at + start, size);
		out->count += more;
	}
	memcpy(out->at + start - 1, length, more + 1);
}

/* @string may be untrusted: it is made valid UTF-8, and safe to print. */
static inline void pb_string(struct text *out, u32 field, const char *string)
{
	size_t start = pb_open(out, field);

	text_untrusted(out, string, SIZE_MAX);
	pb_close(out, start);
}

#endif
