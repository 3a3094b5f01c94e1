/* SPDX-License-Identifier: MIT */
/* Sizes as people type them and as rtmon prints them.  librtmon includes this. */
#ifndef BASE_SIZES_H
#define BASE_SIZES_H

#include "lib/base/quantity.h"

/*
 * Reads "4096", "64m", "64MB", "1G" or "1.5 MiB"; every unit is a power of 1024.
 * Returns 0, -EINVAL if @text is no size, or -ERANGE if it is over INT64_MAX.
 * It leaves errno alone, and is safe in a signal handler.
 */
static inline int size_parse(const char *text, u64 *bytes)
{
	static const char units[][4][6] = {
		{ "", "b", "byte", "bytes" }, { "k", "kb", "ki", "kib" },
		{ "m", "mb", "mi", "mib" },   { "g", "gb", "gi", "gib" },
		{ "t", "tb", "ti", "tib" },
	};
	struct quantity parts;

	if (!quantity_split(text, &parts))
		return -EINVAL;
	for (size_t power = 0; power < ARRAY_SIZE(units); power++)
		for (size_t i = 0; i < ARRAY_SIZE(units[power]); i++)
			if (quantity_unit_is(&parts, units[power][i]))
				return quantity_value(&parts,
						      1ULL << 10 * power,
						      INT64_MAX, bytes);
	return -EINVAL;
}

#endif
