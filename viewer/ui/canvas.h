/* SPDX-License-Identifier: MIT */
/*
 * A canvas is the screen as a grid of characters, which ncurses shows or stdout
 * receives.  Nothing but a printable character can get into it.
 */
#ifndef UI_CANVAS_H
#define UI_CANVAS_H

#include <stdio.h>
#include <wchar.h>

#include "viewer/ui/theme.h"

/* This glyph stands in the second column of a wide character. */
#define TILE_CONTINUED L'\0'

struct tile {
	wchar_t glyph;
	struct tile_style style;
};

struct canvas {
	int width;
	int height;
	bool ascii;
	struct tile *tiles;
};

struct rect {
	int x, y;
	int width, height;
};

/*
 * A pen writes within @clip.  @x and @y count from its corner, and may be
 * outside it.
 */
struct pen {
	struct canvas *canvas;
	struct rect clip;
	int x, y;
	struct tile_style style;
};

/*
 * Sets a UTF-8 locale, which all drawing needs, and returns whether the user's
 * own is one.
 */
bool canvas_set_locale(void);

/* Makes the canvas blank, at this size. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);
void canvas_print(const struct canvas *canvas, FILE *out);

static inline struct tile *canvas_tile(const struct canvas *canvas, int x,
				       int y)
{
	return &canvas->tiles[y * canvas->width + x];
}

static inline bool rect_contains(struct rect rect, int x, int y)
{
	return x >= rect.x && x < rect.x + rect.width && y >= rect.y &&
	       y < rect.y + rect.height;
}

struct pen pen_in(struct canvas *canvas, struct rect clip);
/* Returns a pen for @width columns of the line that @pen is on, from column @x. */
struct pen pen_span(const struct pen *pen, int x, int width);

/* Returns NULL outside the clip. */
struct tile *pen_tile(const struct pen *pen, int x);

void pen_glyph(struct pen *pen, wchar_t glyph);
void pen_text(struct pen *pen, const char *text);
void pen_printf(struct pen *pen, const char *format, ...) __printf(2, 3);
/* As pen_printf(), in a style for this text alone. */
void pen_styled(struct pen *pen, struct tile_style style, const char *format,
		...) __printf(3, 4);
/* As pen_printf(), but draws nothing and returns false unless all of it fits. */
bool pen_phrase(struct pen *pen, const char *format, ...) __printf(2, 3);
/* Takes exactly @width columns: pads, or cuts with an ellipsis. */
void pen_fit(struct pen *pen, const char *text, int width);
/* Breaks @text at spaces, and starts each further line at the pen's first column. */
void pen_wrap(struct pen *pen, const char *text);
/* Repeats @glyph up to column @x. */
void pen_fill(struct pen *pen, wchar_t glyph, int x);
void pen_newline(struct pen *pen);
/* Blanks all of the clip. */
void pen_clear(const struct pen *pen);

int canvas_columns(const char *text);
wchar_t canvas_first_glyph(const char *text);

#endif
