// SPDX-License-Identifier: MIT
#include "viewer/ui/canvas.h"

#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <string.h>

#include "lib/base/alloc.h"

#define REPLACEMENT L'\uFFFD'

bool canvas_set_locale(void)
{
	setlocale(LC_CTYPE, "");
	if (!strcmp(nl_langinfo(CODESET), "UTF-8"))
		return true;
	setlocale(LC_CTYPE, "C.UTF-8");
	return false;
}

void canvas_reset(struct canvas *canvas, int width, int height)
{
	size_t count = (size_t)width * height;

	canvas->tiles = must(
		reallocarray(canvas->tiles, count + 1, sizeof(struct tile)));
	canvas->width = width;
	canvas->height = height;
	for (size_t i = 0; i < count; i++)
		canvas->tiles[i] = (struct tile){ .glyph = L' ' };
}

void canvas_free(struct canvas *canvas)
{
	free(canvas->tiles);
}

void canvas_print(const struct canvas *canvas, FILE *out)
{
	for (int y = 0; y < canvas->height; y++) {
		const struct tile *line = canvas_tile(canvas, 0, y);
		int end = canvas->width;

		while (end && line[end - 1].glyph == L' ')
			end--;
		for (int x = 0; x < end; x++)
			if (line[x].glyph != TILE_CONTINUED)
				fprintf(out, "%lc", (wint_t)line[x].glyph);
		fputc('\n', out);
	}
}

/* Steps over one character of at most @room bytes; the result is printable. */
static wchar_t next_glyph(const char **text, size_t room)
{
	mbstate_t state = { 0 };
	wchar_t glyph;
	size_t size = mbrtowc(&glyph, *text, room, &state);

	if (size == 0 || size > room) {
		++*text;
		return REPLACEMENT;
	}
	*text += size;
	return wcwidth(glyph) > 0 ? glyph : REPLACEMENT;
}

/* Nearly all of the screen is ASCII, lines and blocks, which are narrow. */
static int glyph_columns(wchar_t glyph)
{
	if (likely(glyph <= L'·' || (glyph >= L'─' && glyph <= L'◇')))
		return 1;
	return wcwidth(glyph) == 2 ? 2 : 1;
}

static int columns_between(const char *text, const char *end)
{
	int columns = 0;

	while (text < end)
		columns += glyph_columns(next_glyph(&text, end - text));
	return columns;
}

int canvas_columns(const char *text)
{
	return columns_between(text, text + strlen(text));
}

wchar_t canvas_first_glyph(const char *text)
{
	return next_glyph(&text, strlen(text));
}

struct pen pen_in(struct canvas *canvas, struct rect clip)
{
	clip.width = MIN(clip.width, canvas->width - clip.x);
	clip.height = MIN(clip.height, canvas->height - clip.y);
	return (struct pen){ .canvas = canvas, .clip = clip };
}

struct pen pen_span(const struct pen *pen, int x, int width)
{
	struct pen span = *pen;

	span.clip.x += x;
	span.clip.width = MIN(width, pen->clip.width - x);
	span.x = 0;
	return span;
}

struct tile *pen_tile(const struct pen *pen, int x)
{
	int y = pen->clip.y + pen->y;

	x += pen->clip.x;
	if (x < 0 || y < 0 || !rect_contains(pen->clip, x, y))
		return NULL;
	return canvas_tile(pen->canvas, x, y);
}

/* Writing over half of a wide character blanks the other half. */
static void put_tile(struct pen *pen, wchar_t glyph)
{
	struct tile *tile = pen_tile(pen, pen->x++);

	if (!tile)
		return;
	if (tile->glyph == TILE_CONTINUED)
		tile[-1].glyph = L' ';
	else if (glyph_columns(tile->glyph) == 2)
		tile[1].glyph = L' ';
	*tile = (struct tile){ glyph, pen->style };
}

void pen_glyph(struct pen *pen, wchar_t glyph)
{
	struct tile *first, *second;

	if (glyph_columns(glyph) == 1) {
		put_tile(pen, pen->canvas->ascii ? theme_ascii(glyph) : glyph);
		return;
	}
	first = pen_tile(pen, pen->x);
	second = pen_tile(pen, pen->x + 1);
	put_tile(pen, L'?');
	put_tile(pen, L'?');
	if (first && second && !pen->canvas->ascii) {
		first->glyph = glyph;
		second->glyph = TILE_CONTINUED;
	}
}

static void put_between(struct pen *pen, const char *text, const char *end)
{
	while (text < end)
		pen_glyph(pen, next_glyph(&text, end - text));
}

void pen_text(struct pen *pen, const char *text)
{
	put_between(pen, text, text + strlen(text));
}

static void __printf(2, 0)
	pen_vprintf(struct pen *pen, const char *format, va_list args)
{
	char text[2048];

	vsnprintf(text, sizeof(text), format, args);
	pen_text(pen, text);
}

void pen_printf(struct pen *pen, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	pen_vprintf(pen, format, args);
	va_end(args);
}

void pen_styled(struct pen *pen, struct tile_style style, const char *format,
		...)
{
	struct tile_style before = pen->style;
	va_list args;

	pen->style = style;
	va_start(args, format);
	pen_vprintf(pen, format, args);
	va_end(args);
	pen->style = before;
}

bool pen_phrase(struct pen *pen, const char *format, ...)
{
	va_list args;
	char *text;
	bool fits;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	text = must(text);
	fits = pen->x + canvas_columns(text) <= pen->clip.width;
	if (fits)
		pen_text(pen, text);
	free(text);
	return fits;
}

void pen_fit(struct pen *pen, const char *text, int width)
{
	struct pen span = pen_span(pen, pen->x, width);

	pen_text(&span, text);
	if (span.x > width) {
		span.x = width - 1;
		pen_glyph(&span, L'…');
	}
	pen_fill(&span, L' ', width);
	pen->x += width;
}

void pen_wrap(struct pen *pen, const char *text)
{
	int margin = pen->x;

	while (*text) {
		const char *end = strchrnul(text + strspn(text, " "), ' ');

		if (pen->x > margin &&
		    pen->x + columns_between(text, end) > pen->clip.width) {
			text += strspn(text, " ");
			pen->x = margin;
			pen->y++;
		}
		/* A word longer than the line, such as a path, is split. */
		while (text < end) {
			if (pen->x >= pen->clip.width && pen->x > margin) {
				pen->x = margin;
				pen->y++;
			}
			pen_glyph(pen, next_glyph(&text, end - text));
		}
	}
}

void pen_fill(struct pen *pen, wchar_t glyph, int x)
{
	while (pen->x < x)
		pen_glyph(pen, glyph);
}

void pen_newline(struct pen *pen)
{
	pen->x = 0;
	pen->y++;
}

void pen_clear(const struct pen *pen)
{
	struct pen eraser = { .canvas = pen->canvas, .clip = pen->clip };

	for (; eraser.y < eraser.clip.height; pen_newline(&eraser))
		pen_fill(&eraser, L' ', eraser.clip.width);
}
