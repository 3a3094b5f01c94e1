// SPDX-License-Identifier: MIT
#include "viewer/ui/format.h"

#include <stdio.h>

struct short_text format_from_text(struct text *text)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%s", text_string(text));
	text_free(text);
	return result;
}

struct short_text format_duration(s64 ns)
{
	struct text text = { 0 };

	text_duration(&text, ns);
	return format_from_text(&text);
}

struct short_text format_seconds(s64 ns, int decimals)
{
	struct text text = { 0 };

	text_seconds(&text, ns, decimals);
	return format_from_text(&text);
}

struct short_text format_grouped(u64 number)
{
	struct text text = { 0 };

	text_grouped(&text, number);
	return format_from_text(&text);
}

int format_decimals(s64 step_ns)
{
	int decimals = 9;

	for (; step_ns >= 10 && decimals; step_ns /= 10)
		decimals--;
	return decimals;
}
