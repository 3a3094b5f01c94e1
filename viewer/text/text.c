// SPDX-License-Identifier: MIT
#include "viewer/text/text.h"

#include <stdarg.h>
#include <stdio.h>

#define MAX_DIGITS 20
#define PLAIN_AT_ONCE 64

/* Controls, and what is invisible or changes the direction of text. */
static const struct {
	u32 first;
	u32 last;
} unsafe[] = {
	{ 0x0000, 0x001f }, { 0x007f, 0x009f },	  { 0x00ad, 0x00ad },
	{ 0x061c, 0x061c }, { 0x180e, 0x180e },	  { 0x200b, 0x200f },
	{ 0x2028, 0x202e }, { 0x2060, 0x206f },	  { 0xfeff, 0xfeff },
	{ 0xfff9, 0xfffb }, { 0xe0000, 0xe007f },
};

static const u64 powers_of_ten[MAX_DIGITS] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
	10000000000000000000U,
};

const char *text_string(struct text *text)
{
	array_reserve(text, 1);
	text->at[text->count] = '\0';
	return text->at;
}

void text_free(struct text *text)
{
	free(text->at);
	*text = (struct text){ .ascii = text->ascii };
}

void text_printf(struct text *text, const char *format, ...)
{
	char *printed = NULL;
	va_list args;
	int size;

	va_start(args, format);
	size = vasprintf(&printed, format, args);
	va_end(args);
	text_bytes(text, must(size < 0 ? NULL : printed), size);
	free(printed);
}

size_t utf8_decode(const char *bytes, size_t size, u32 *code)
{
	static const u32 least[] = { [2] = 0x80, 0x800, 0x10000 };
	u8 lead = bytes[0];
	size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

	*code = lead;
	if (lead < 0x80)
		return 1;
	if (lead < 0xc0 || lead > 0xf7 || length > size)
		return 0;
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

bool code_is_unsafe(u32 code)
{
	for (size_t i = 0; i < ARRAY_SIZE(unsafe); i++)
		if (code >= unsafe[i].first && code <= unsafe[i].last)
			return true;
	return false;
}

static size_t add_unusual(struct text *text, const char *bytes, size_t size)
{
	u32 code;
	size_t length = utf8_decode(bytes, size, &code);

	if (length <= 1)
		text_printf(text, "\\x%02x", (u8)*bytes);
	else if (text->ascii || code_is_unsafe(code))
		text_printf(text, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
	else
		text_bytes(text, bytes, length);
	return MAX(length, 1);
}

/* Returns how many bytes were printable ASCII. */
static inline size_t add_plain(struct text *text, const char *bytes,
			       size_t size)
{
	size_t count = 0;
	char *to;

	array_reserve(text, size);
	to = text->at + text->count;
	for (; count < size && bytes[count] >= ' ' && bytes[count] <= '~';
	     count++)
		to[count] = bytes[count];
	text->count += count;
	return count;
}

void text_untrusted(struct text *text, const char *bytes, size_t size)
{
	for (size_t at = 0; at < size && bytes[at];) {
		size_t plain = add_plain(text, bytes + at,
					 MIN(size - at, PLAIN_AT_ONCE));

		at += plain ?: add_unusual(text, bytes + at, size - at);
	}
}

/* Not printf, which would take most of the time of a dump. */
static inline void add_digits(struct text *text, u64 number, unsigned int count)
{
	static const char pairs[] =
		"0001020304050607080910111213141516171819202122232425262728293031323334353637383940414243444546474849"
		"5051525354555657585960616263646566676869707172737475767778798081828384858687888990919293949596979899";
	char *digits;

	array_reserve(text, count);
	digits = text->at + text->count;
	text->count += count;
	for (; count >= 2; count -= 2) {
		u64 rest = number / 100;

		memcpy(digits + count - 2, pairs + 2 * (number - 100 * rest),
		       2);
		number = rest;
	}
	if (count)
		*digits = (char)('0' + number % 10);
}

void text_unsigned(struct text *text, u64 number)
{
	/* 1233 / 4096 is the logarithm of 2. */
	unsigned int count = (64 - __builtin_clzll(number | 1)) * 1233 >> 12;

	if (number < 10) {
		text_char(text, (char)('0' + number));
		return;
	}
	add_digits(text, number,
		   count + ((number | 1) >= powers_of_ten[count]));
}

static u64 add_sign(struct text *text, s64 number)
{
	if (number >= 0)
		return number;
	text_char(text, '-');
	return -(u64)number;
}

void text_signed(struct text *text, s64 number)
{
	text_unsigned(text, add_sign(text, number));
}

void text_hex(struct text *text, u64 number)
{
	unsigned int count = (67 - __builtin_clzll(number | 1)) / 4;
	char *digits;

	text_add(text, "0x");
	array_reserve(text, count);
	digits = text->at + text->count;
	text->count += count;
	for (; count--; number >>= 4)
		digits[count] = "0123456789abcdef"[number & 15];
}

void text_grouped(struct text *text, u64 number)
{
	u64 unit = 1;

	while (number / unit >= 1000)
		unit *= 1000;
	text_unsigned(text, number / unit);
	while (unit /= 1000) {
		text_char(text, ',');
		add_digits(text, number / unit % 1000, 3);
	}
}

void text_seconds(struct text *text, s64 ns, int decimals)
{
	u64 size = add_sign(text, ns);

	text_unsigned(text, size / NSEC_PER_SEC);
	if (decimals <= 0)
		return;
	text_char(text, '.');
	/* A dump has one of these for each event. */
	if (likely(decimals == 6)) {
		add_digits(text, size % NSEC_PER_SEC / NSEC_PER_USEC, 6);
		return;
	}
	add_digits(text, size % NSEC_PER_SEC, 9);
	text->count -= 9 - MIN(decimals, 9);
}

/* Three significant digits. */
void text_duration(struct text *text, s64 ns)
{
	static const char *const units[] = { " ns", " us", " ms", " s" };
	u64 digits = add_sign(text, ns);
	unsigned int dropped = 0, unit, decimals;

	for (; digits >= 1000 && dropped < 9; dropped++)
		digits = (digits + (digits < 10000 || dropped == 8 ? 5 : 0)) /
			 10;
	unit = (dropped + 2) / 3;
	decimals = 3 * unit - dropped;
	text_unsigned(text, digits / powers_of_ten[decimals]);
	if (decimals) {
		text_char(text, '.');
		add_digits(text, digits % powers_of_ten[decimals], decimals);
	}
	text_add(text, units[unit]);
}
