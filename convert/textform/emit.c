// SPDX-License-Identifier: MIT
#include "convert/textform/emit.h"

#include "convert/textform/syntax.h"
#include "viewer/text/field.h"

static void add_hex_byte(struct text *out, u8 byte)
{
	static const char digits[] = "0123456789abcdef";

	text_char(out, digits[byte >> 4]);
	text_char(out, digits[byte & 0xf]);
}

static void add_escape(struct text *out, u8 byte)
{
	text_add(out, "\\x");
	add_hex_byte(out, byte);
}

static void add_quoted(struct text *out, const char *bytes, size_t size)
{
	text_char(out, '"');
	for (size_t i = 0; i < size; i++) {
		u8 byte = bytes[i];

		if (byte == '"' || byte == '\\')
			text_char(out, '\\');
		if (byte < ' ' || byte > '~')
			add_escape(out, byte);
		else
			text_char(out, (char)byte);
	}
	text_char(out, '"');
}

void emit_time(struct text *out, s64 ns)
{
	text_seconds(out, ns, 9);
}

void emit_string(struct text *out, const char *string)
{
	add_quoted(out, string, strlen(string));
}

void emit_word(struct text *out, const char *word)
{
	if (dictionary_name_is_valid(word))
		text_add(out, word);
	else
		emit_string(out, word);
}

/* An annotation has no blank in it, so that each column stays one field for awk. */
void emit_annotation(struct text *out, const char *name)
{
	const size_t longest = UINT8_MAX;

	if (!name || !*name)
		return;
	text_char(out, '(');
	for (size_t i = 0; name[i] && i < longest; i++) {
		u8 byte = name[i];

		if (byte <= ' ' || byte > '~' || byte == '"' || byte == '\\' ||
		    byte == ')')
			add_escape(out, byte);
		else
			text_char(out, (char)byte);
	}
	text_char(out, ')');
}

static bool are_whole_pairs(const char *bytes, size_t size)
{
	size_t ends = 0;

	for (size_t i = 0; i < size; i++)
		ends += !bytes[i];
	return size && !bytes[size - 1] && ends % 2 == 0;
}

static void add_pairs(struct text *out, const char *bytes, size_t size)
{
	for (const char *at = bytes; at < bytes + size;) {
		const char *value = strchr(at, '\0') + 1;

		if (at > bytes)
			text_char(out, ',');
		emit_string(out, at);
		text_char(out, ':');
		emit_string(out, value);
		at = strchr(value, '\0') + 1;
	}
}

static void add_bytes(struct text *out, const struct field_def *field,
		      const char *bytes, size_t size)
{
	if (field->meaning == MEANS_PAIRS && are_whole_pairs(bytes, size)) {
		add_pairs(out, bytes, size);
	} else if (field->meaning == MEANS_TEXT && field->type->count) {
		/* What follows the NUL is left over from an earlier name. */
		add_quoted(out, bytes, strnlen(bytes, size));
	} else if (field->meaning == MEANS_TEXT ||
		   field->meaning == MEANS_PAIRS) {
		add_quoted(out, bytes, size);
	} else {
		for (size_t i = 0; i < size; i++)
			add_hex_byte(out, bytes[i]);
	}
}

static void add_number(struct text *out, const struct field_def *field,
		       u64 number)
{
	const char *name = enum_name(field->meaning, number);

	if (syntax_may_be_unknown(field) && !(~number & field_mask(field)))
		text_char(out, '?');
	else if (field_is_time(field))
		emit_time(out, (s64)number);
	else if (name)
		emit_word(out, name);
	else if (field->type->is_signed)
		text_signed(out, (s64)number);
	else if (field_is_prio(field))
		text_signed(out, (s64)number - RECORD_PRIO(0));
	else if (field_is_hex(field))
		text_hex(out, number);
	else
		text_unsigned(out, number);
}

void emit_value(struct text *out, const struct field_def *field,
		const void *record)
{
	unsigned int count = field_count(field, record);

	if (field_is_string(field)) {
		add_bytes(out, field, record + field->offset, count);
		return;
	}
	for (unsigned int i = 0; i < count; i++) {
		if (i)
			text_char(out, ',');
		add_number(out, field, field_number(field, record, i));
	}
}
