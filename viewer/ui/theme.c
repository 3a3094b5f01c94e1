// SPDX-License-Identifier: MIT
#include "viewer/ui/theme.h"

enum { OWN = -1, RED = 1, GREEN, YELLOW, BLUE, MAGENTA, CYAN };

/*
 * The background is always the terminal's own, and these are middle tones that
 * read on both white and black, so there is no theme to detect or to choose.
 */
static const struct {
	short of_256;
	short of_8;
} palette[INK_COUNT] = {
	[INK_PLAIN] = { OWN, OWN },	   [INK_FAINT] = { 244, OWN },
	[INK_ACCENT] = { 32, CYAN },	   [INK_ALARM] = { 196, RED },
	[INK_RUNNING] = { 35, GREEN },	   [INK_READY] = { 172, YELLOW },
	[INK_IO] = { 33, BLUE },	   [INK_KERNEL] = { 103, BLUE },
	[INK_INTERRUPT] = { 167, RED },	   [INK_SIGNAL] = { 170, MAGENTA },
	[INK_USER] = { 37, CYAN },	   [INK_TASK] = { 35, GREEN },
	[INK_TASK + 1] = { 68, CYAN },	   [INK_TASK + 2] = { 106, GREEN },
	[INK_TASK + 3] = { 134, MAGENTA }, [INK_TASK + 4] = { 31, CYAN },
	[INK_TASK + 5] = { 71, GREEN },	   [INK_TASK + 6] = { 99, MAGENTA },
	[INK_TASK + 7] = { 73, CYAN },
};

int theme_colour(enum ink ink, int colours)
{
	return colours >= 256 ? palette[ink].of_256 : palette[ink].of_8;
}

/* No state shares its character with another. */
static const struct {
	const wchar_t *glyphs;
	char ascii;
} stand_ins[] = {
	{ L"█", '#' }, { L"▆▇", 'O' }, { L"▃▄▅", 'o' }, { L"▁▂", ',' },
	{ L"·", '.' }, { L"░", ':' },  { L"▓", '%' },	{ L"▒", ';' },
	{ L"≈", '&' }, { L"▚", '@' },  { L"─–", '-' },	{ L"…", '~' },
	{ L"┅", '"' }, { L"╱", '/' },  { L"╳", 'X' },	{ L"│┊┆▏▐├┤", '|' },
	{ L"━", '=' }, { L"▲", 'A' },  { L"←", '<' },	{ L"→", '>' },
	{ L"▸", '+' }, { L"▾", '-' },  { L"↑", '^' },	{ L"↓▼", 'v' },
	{ L"µ", 'u' }, { L"•", '*' },  { L"▞", '$' },	{ L"┈", '`' },
};

wchar_t theme_ascii(wchar_t glyph)
{
	if (glyph < 0x80)
		return glyph;
	for (size_t i = 0; i < ARRAY_SIZE(stand_ins); i++)
		if (wcschr(stand_ins[i].glyphs, glyph))
			return stand_ins[i].ascii;
	return '?';
}
