// SPDX-License-Identifier: MIT
#include "convert/textform/scan.h"

#include <ctype.h>
#include <errno.h>

#include "lib/base/times.h"
#include "lib/log/clocks.h"
#include "convert/textform/syntax.h"
#include "viewer/text/field.h"

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

char *scan_word(char **rest)
{
	char *at = *rest, *word;
	bool quoted = false;

	while (is_blank(*at))
		at++;
	if (!*at || *at == '#')
		return NULL;
	for (word = at; *at && (quoted || !is_blank(*at)); at++) {
		if (*at == '"')
			quoted = !quoted;
		else if (*at == '\\' && at[1])
			at++;
	}
	*rest = at + !!*at;
	*at = '\0';
	return word;
}

void scan_annotation(char *word)
{
	char *open = strchr(word, '('),
	     *close = open ? strchr(open, ')') : NULL;

	if (close && !close[1])
		*open = '\0';
}

/* The base is not left to strtoull(), which would read 010 as eight. */
bool scan_unsigned(const char *word, u64 limit, u64 *number)
{
	char *end;

	if (!isdigit((u8)*word))
		return false;
	errno = 0;
	*number = strtoull(word, &end, word[1] == 'x' ? 16 : 10);
	return !errno && !*end && *number <= limit;
}

static bool scan_signed(const char *word, s64 *number)
{
	bool negative = *word == '-';
	u64 size;

	if (!scan_unsigned(word + negative, (u64)INT64_MAX + negative, &size))
		return false;
	*number = (s64)(negative ? -size : size);
	return true;
}

bool scan_time(const char *word, s64 *ns)
{
	return time_parse_seconds(word, ns) && *ns <= TIME_LIMIT_NS;
}

static int scan_hex_byte(const char *at)
{
	if (!isxdigit((u8)at[0]) || !isxdigit((u8)at[1]))
		return -1;
	return (int)strtol((char[]){ at[0], at[1], '\0' }, NULL, 16);
}

/* Moves *@from past one quoted string, and *@to past its bytes. */
static bool unquote(char **from, char **to)
{
	char *at = *from;

	if (*at++ != '"')
		return false;
	for (int byte; *at != '"'; at++) {
		byte = (u8)*at;
		if (byte == '\\' && at[1] == 'x') {
			byte = scan_hex_byte(at + 2);
			at += byte < 0 ? 0 : 3;
		} else if (byte == '\\') {
			byte = at[1] == '"' || at[1] == '\\' ? *++at : -1;
		}
		if (byte < 0 || !*at)
			return false;
		*(*to)++ = (char)byte;
	}
	*from = at + 1;
	return true;
}

/* These decode @word in place, and return its size in bytes, or -1. */
static ssize_t decode_text(char *word)
{
	char *from = word, *to = word;

	if (*word != '"')
		return strpbrk(word, "\"\\") ? -1 : (ssize_t)strlen(word);
	return unquote(&from, &to) && !*from ? to - word : -1;
}

static ssize_t decode_pairs(char *word)
{
	char *from = word, *to = word;

	for (size_t count = 1; unquote(&from, &to); count++) {
		if (count == 1 && !*from)
			return to - word;
		*to++ = '\0';
		if (count % 2 == 0 && !*from)
			return to - word;
		if (*from++ != (count % 2 ? ':' : ','))
			break;
	}
	return -1;
}

static ssize_t decode_hex(char *word)
{
	size_t size = 0;

	for (const char *at = word; *at; at += 2) {
		int byte = scan_hex_byte(at);

		if (byte < 0)
			return -1;
		word[size++] = (char)byte;
	}
	return (ssize_t)size;
}

bool scan_string(char *word)
{
	ssize_t size = decode_text(word);

	if (size < 0)
		return false;
	word[size] = '\0';
	return strlen(word) == size;
}

bool scan_field_holds(const struct field_def *field, u64 number)
{
	u64 mask = field_mask(field);

	if (field_is_time(field))
		return number <= TIME_LIMIT_NS;
	return number + (field->type->is_signed ? mask / 2 + 1 : 0) <= mask;
}

bool scan_step(const struct field_def *field, const char *word, s64 *step)
{
	if (field_is_time(field))
		return scan_time(word, step);
	return scan_signed(word, step);
}

static bool scan_name(const struct enum_value *value, char *word, u64 *number)
{
	if (!scan_string(word))
		return false;
	for (; value->name; value++) {
		*number = value->number;
		if (!strcmp(value->name, word))
			return true;
	}
	return false;
}

static bool scan_bare_number(const struct field_def *field, char *word,
			     u64 *number)
{
	const struct enum_value *names = enum_values(field->meaning);

	if (field_is_time(field))
		return scan_time(word, (s64 *)number);
	if (names && !isdigit((u8)*word) && *word != '-')
		return scan_name(names, word, number);
	if (!field->type->is_signed && !field_is_prio(field))
		return scan_unsigned(word, UINT64_MAX, number);
	if (!scan_signed(word, (s64 *)number))
		return false;
	if (field_is_prio(field))
		*number = RECORD_PRIO(*number);
	return true;
}

static bool scan_number(const struct field_def *field, char *word, u64 *number)
{
	scan_annotation(word);
	if (!strcmp(word, "?")) {
		*number = UINT64_MAX;
		return syntax_may_be_unknown(field);
	}
	return scan_bare_number(field, word, number) &&
	       scan_field_holds(field, *number);
}

static size_t most_elements(const struct field_def *field)
{
	return field->type->count ?: UINT16_MAX / field->type->size;
}

/* These return how many elements they have stored, or -1. */
static ssize_t store_bytes(const struct field_def *field, char *word,
			   void *record)
{
	ssize_t size = field->meaning == MEANS_TEXT  ? decode_text(word) :
		       field->meaning == MEANS_PAIRS ? decode_pairs(word) :
						       decode_hex(word);

	if (size < 0 || size > most_elements(field))
		return -1;
	memcpy(record + field->offset, word, size);
	return size;
}

static ssize_t store_list(const struct field_def *field, char *word,
			  void *record)
{
	size_t count = 0;
	u64 number;

	for (char *rest = *word ? word : NULL; rest; count++) {
		if (count == most_elements(field) ||
		    !scan_number(field, strsep(&rest, ","), &number))
			return -1;
		field_store(field, record, count, number);
	}
	return (ssize_t)count;
}

bool scan_value(const struct field_def *field, char *word, void *record)
{
	ssize_t count;
	u64 number;
	u16 size;

	if (field->type->count == 1) {
		if (!scan_number(field, word, &number))
			return false;
		field_store(field, record, 0, number);
		return true;
	}
	count = (field_is_string(field) ? store_bytes : store_list)(field, word,
								    record);
	size = count * field->type->size;
	if (count >= 0 && !field->type->count)
		memcpy(record + field->offset - sizeof(size), &size,
		       sizeof(size));
	return count >= 0;
}
