// SPDX-License-Identifier: MIT
#include "viewer/text/json.h"

#define FIRST_ASTRAL 0x10000

void json_hex(struct text *out, const char *key, u64 number)
{
	json_key(out, key);
	text_char(out, '"');
	text_hex(out, number);
	text_add(out, "\",");
}

/* More is escaped than JSON asks, since JSON reaches terminals too. */
static size_t add_unusual(struct text *out, const char *bytes, size_t size)
{
	u32 code;
	size_t length = utf8_decode(bytes, size, &code);

	if (!length)
		text_add(out, "\\ufffd");
	else if (code == '"' || code == '\\')
		text_printf(out, "\\%c", code);
	else if (!code_is_unsafe(code))
		text_bytes(out, bytes, length);
	else if (code < FIRST_ASTRAL)
		text_printf(out, "\\u%04x", code);
	else
		text_printf(out, "\\u%04x\\u%04x",
			    0xd800 + ((code - FIRST_ASTRAL) >> 10),
			    0xdc00 + (code & 0x3ff));
	return MAX(length, 1);
}

static size_t plain_length(const char *bytes, size_t size)
{
	size_t length = 0;

	while (length < size && bytes[length] >= ' ' && bytes[length] <= '~' &&
	       bytes[length] != '"' && bytes[length] != '\\')
		length++;
	return length;
}

void json_bytes(struct text *out, const char *key, const char *bytes,
		size_t size)
{
	if (!bytes) {
		json_null(out, key);
		return;
	}
	json_key(out, key);
	text_char(out, '"');
	for (size_t at = 0; at < size && bytes[at];) {
		size_t plain = plain_length(bytes + at, size - at);

		text_bytes(out, bytes + at, plain);
		at += plain ?: add_unusual(out, bytes + at, size - at);
	}
	text_add(out, "\",");
}
