/* SPDX-License-Identifier: MIT */
/* Formats times and counts, as arguments for printf. */
#ifndef UI_FORMAT_H
#define UI_FORMAT_H

#include "viewer/text/describe.h"

struct short_text {
	char text[40];
};

/* Returns the start of @text, and frees @text. */
struct short_text format_from_text(struct text *text);
struct short_text format_duration(s64 ns);
struct short_text format_seconds(s64 ns, int decimals);
struct short_text format_grouped(u64 number);

/* Each string lasts to the end of the expression that it is in. */
#define DURATION(ns) (format_duration(ns).text)
#define SECONDS(ns, decimals) (format_seconds(ns, decimals).text)
#define GROUPED(number) (format_grouped(number).text)

/* Returns how many decimals of a second it takes to tell times @step_ns apart. */
int format_decimals(s64 step_ns);

#endif
