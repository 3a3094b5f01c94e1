/* SPDX-License-Identifier: MIT */
/* Colours by their purpose, and what stands in for them on lesser terminals. */
#ifndef UI_THEME_H
#define UI_THEME_H

#include <wchar.h>

#include "lib/base/base.h"

#define TASK_INKS 8

enum ink {
	INK_PLAIN,
	INK_FAINT,
	INK_ACCENT,
	INK_ALARM,
	INK_RUNNING,
	INK_READY,
	INK_IO,
	INK_KERNEL,
	INK_INTERRUPT,
	INK_SIGNAL,
	INK_USER,
	INK_TASK, /* the first of TASK_INKS, which tell neighbours apart */
	INK_COUNT = INK_TASK + TASK_INKS
};

enum emphasis {
	BOLD = 1,
	REVERSE = 2,
	UNDERLINE = 4,
};

struct tile_style {
	u8 ink;
	u8 emphasis;
};

#define STYLE(ink, emphasis) ((struct tile_style){ ink, emphasis })
#define PLAIN STYLE(INK_PLAIN, 0)
#define FAINT STYLE(INK_FAINT, 0)
#define STRONG STYLE(INK_PLAIN, BOLD)
#define HEADING STYLE(INK_ACCENT, BOLD)

/* Returns the number of @ink among a terminal's @colours, or -1 for its text colour. */
int theme_colour(enum ink ink, int colours);

/* Returns the ASCII character that stands for @glyph, or '?'. */
wchar_t theme_ascii(wchar_t glyph);

#endif
