/* SPDX-License-Identifier: MIT */
/*
 * A decimal number and its unit: the syntax that sizes and times share.
 * librtmon includes this, so it uses no heap, locale or floating point.
 */
#ifndef BASE_QUANTITY_H
#define BASE_QUANTITY_H

#include <errno.h>
#include <string.h>

#include "lib/base/base.h"

#define DECIMAL_DIGITS "0123456789"

/* The parts of "1,024.5 KiB".  They point into the text. */
struct quantity {
	const char *whole; /* digits, and the commas between their groups */
	const char *fraction;
	const char *unit;
	size_t whole_size;
	size_t fraction_size;
	size_t unit_size;
};

/*
 * Commas count only between groups of three digits, as rtmon prints them, so
 * that the decimal comma of "1,5" or "0,250" is never taken for one.
 */
static inline size_t quantity_whole_size(const char *text)
{
	size_t size = strspn(text, DECIMAL_DIGITS);

	if (!size || size > 3 || *text == '0')
		return size;
	while (text[size] == ',' &&
	       strspn(text + size + 1, DECIMAL_DIGITS) == 3)
		size += strlen(",000");
	return size;
}

/* Returns false unless @text is a number and at most one word after it. */
static inline bool quantity_split(const char *text, struct quantity *parts)
{
	parts->whole = text + strspn(text, " ");
	parts->whole_size = quantity_whole_size(parts->whole);
	text = parts->whole + parts->whole_size;
	parts->fraction = text + (*text == '.');
	parts->fraction_size = strspn(parts->fraction, DECIMAL_DIGITS);
	text = parts->fraction + parts->fraction_size;
	parts->unit = text + strspn(text, " ");
	parts->unit_size = strcspn(parts->unit, " ");
	text = parts->unit + parts->unit_size;
	return (parts->whole_size || parts->fraction_size) &&
	       !text[strspn(text, " ")];
}

/* @name is in lower case; the text may have ASCII letters in either. */
static inline bool quantity_unit_is(const struct quantity *parts,
				    const char *name)
{
	if (strlen(name) != parts->unit_size)
		return false;
	for (const char *typed = parts->unit; *name; name++, typed++) {
		bool is_upper = *typed >= 'A' && *typed <= 'Z';

		if (*typed + (is_upper ? 'a' - 'A' : 0) != *name)
			return false;
	}
	return true;
}

/*
 * Gives the number times @scale, exactly but rounded down, or returns -ERANGE
 * if that is over @most.  Ten times @scale must fit in 64 bits.
 */
static inline int quantity_value(const struct quantity *parts, u64 scale,
				 u64 most, u64 *value)
{
	u64 whole = 0, fraction = 0;

	for (size_t i = 0; i < parts->whole_size; i++) {
		if (parts->whole[i] == ',')
			continue;
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, parts->whole[i] - '0',
					   &whole))
			return -ERANGE;
	}
	for (size_t i = parts->fraction_size; i--;)
		fraction = (fraction + (parts->fraction[i] - '0') * scale) / 10;
	if (__builtin_mul_overflow(whole, scale, &whole) ||
	    __builtin_add_overflow(whole, fraction, &whole) || whole > most)
		return -ERANGE;
	*value = whole;
	return 0;
}

#endif
