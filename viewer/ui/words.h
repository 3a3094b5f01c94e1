/* SPDX-License-Identifier: MIT */
/* Short names and figures, as arguments for printf. */
#ifndef UI_WORDS_H
#define UI_WORDS_H

#include "viewer/text/describe.h"
#include "viewer/ui/canvas.h"

struct word {
	char text[40];
};

/* Frees @text. */
struct word word_from(struct text *text);
struct word duration_word(s64 ns);
struct word seconds_word(s64 ns, int decimals);
struct word grouped_word(u64 number);

/* Each lasts to the end of the expression that it is in. */
#define DURATION(ns) (duration_word(ns).text)
#define SECONDS(ns, decimals) (seconds_word(ns, decimals).text)
#define GROUPED(number) (grouped_word(number).text)

/* How many decimals of a second it takes to tell times @step_ns apart. */
int decimals_for(s64 step_ns);

/* An event's short name: "sigsend". */
const char *kind_tag(const struct dictionary *dictionary, u8 id);
wchar_t kind_glyph(const struct dictionary *dictionary, u8 id, bool ascii);
enum ink kind_ink(const struct dictionary *dictionary, u8 id);
/* Signals and the program's own events. */
bool kind_is_notable(const struct dictionary *dictionary, u8 id);

#endif
